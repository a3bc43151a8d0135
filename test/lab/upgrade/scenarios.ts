// What must hold when a live deployment of each release meets the working tree.
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { repoPath } from "../../../tools/paths";
import { buildRelease, inHistory, type Release, releases } from "../../support/releases";
import {
  expectIntact,
  expectNewParentHarmless,
  expectSecondStackHarmless,
  type Site,
  type Subject,
} from "../../support/sites";
import { skipped } from "../../support/skip";

export interface UpgradeOptions<S> {
  /** Starts to watch a live site, and returns the check to make after the upgrade. */
  watch?: (site: S) => Promise<() => Promise<void>>;
  /** For a variant whose hosts are handled like those of another subject: only the upgrade with the same args. */
  variant?: boolean;
  /** For a component whose moves are refused by its claim on the cluster, which only the upgrade writes. */
  claimsCluster?: boolean;
}

export function describeUpgrades<S extends Site>(subject: Subject<S>, options: UpgradeOptions<S> = {}): void {
  for (const release of releases) {
    const title = `${subject.title}, upgraded from format ${release.format}`;

    describe.skipIf(skipped(title, ...subject.needs, inHistory(release)))(title, () => {
      withSameArgs(release, subject, options);
      if (!options.variant) withOtherChanges(release, subject, options.claimsCluster);
    });
  }
}

/** Deploys with the release. The next `up` is the upgrade. */
async function deployWith(release: Release, site: Site): Promise<void> {
  await site.stack.useLibrary(await buildRelease(release));
  for (const { name } of site.hosts) await site.enlist(name);
  await site.up();
  // On Debian 13, the mesh of format 1 leaves a reload pending.
  for (const host of site.hosts) await host.run("systemctl daemon-reload");
  expect(await site.faults()).toEqual([]);
  await site.stack.useLibrary(repoPath());
}

async function expectCleanDestroy(site: Site): Promise<void> {
  await site.configured.destroy();
  for (const { name } of site.hosts) expect(await site.leftoversOn(name), name).toEqual([]);
}

function withSameArgs<S extends Site>(release: Release, subject: Subject<S>, options: UpgradeOptions<S>): void {
  describe("with the same args", () => {
    let site: S;

    beforeAll(async () => {
      site = await subject.boot(["a", "b", "c"]);
      await deployWith(release, site);
    });
    afterAll(() => site.dispose());

    it("is healthy to podnet status before the upgrade", async () => {
      const { code, output } = await site.stack.podnet("status");
      expect([code, output]).toEqual([0, expect.stringMatching(/^a +yes +healthy/m)]);
    });

    it("deletes and replaces nothing that is live, and has an empty preview afterwards", async () => {
      const before = await site.snapshot();
      const check = await options.watch?.(site);
      await site.up();
      await check?.();
      await expectIntact(site, before);
      expect((await site.configured.preview()).changes).toEqual([]);
    });

    if (options.variant) return;

    it("cleans the host of a node that is then removed", async () => {
      const before = await site.snapshot();
      site.drop("c");
      await site.up();
      expect(await site.leftoversOn("c")).toEqual([]);
      await expectIntact(site, before);
    });

    it("is not harmed by a second stack", () => expectSecondStackHarmless(site, subject));
  });
}

function withOtherChanges(release: Release, subject: Subject, claimsCluster = false): void {
  async function released(hosts: readonly string[]): Promise<Site> {
    const site = await subject.boot(hosts);
    onTestFinished(() => site.dispose());
    await deployWith(release, site);
    return site;
  }

  it("keeps a node that the same up renames, and cleans one that it removes", async () => {
    const site = await released(["a", "b", "c"]);
    const before = await site.snapshot();
    await site.enlist("b", "renamed");
    site.drop("c");
    await site.up();
    await expectIntact(site, before);
    expect(await site.leftoversOn("c")).toEqual([]);
    await expectCleanDestroy(site);
  });

  const when = claimsCluster ? "the next up" : "the same up";
  it(`loses nothing to a second stack that comes first, or to a new parent in ${when}`, async () => {
    const site = await released(["a", "b"]);
    await expectSecondStackHarmless(site, subject);
    if (claimsCluster) await site.up();
    await expectNewParentHarmless(site);
    await expectCleanDestroy(site);
  });
}
