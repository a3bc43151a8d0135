// Pulumi takes a moved mesh or a renamed node for a new one, so the old steps know nothing of what the new ones did.
import { describe, expect, it } from "vitest";
import { expectCleanRemoval, expectIntact, mesh, SharedSite, type Site } from "../../support/sites";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("moves of a live mesh", ...mesh.needs))("a live mesh", () => {
  const shared = SharedSite.of(mesh);

  async function failAtVerify(site: Site): Promise<void> {
    const mend = await site.obstruct(site.host("b"));
    await site.configured.upFailure();
    await mend();
  }

  it("gets its settings and its preshared key back when a failed move is reverted", async () => {
    const site = await shared.deployed();
    const show = "wg show kube-wg0 preshared-keys; wg show kube-wg0 listen-port; ls /var/lib/kubenet";
    const settings = () => Promise.all(site.hosts.map((host) => host.run(show)));
    const before = await settings();
    site.options = { parent: true };
    site.changes = { listenPort: 4000 };
    await failAtVerify(site);
    expect(await settings()).not.toEqual(before);

    site.options = {};
    site.changes = {};
    await site.up();
    expect(await settings()).toEqual(before);
    expect(await site.faults()).toEqual([]);
  });

  it("has its plugins when a failed rename with a new cniBinDir is reverted, and leaves none on removal", async () => {
    const site = await shared.deployed();
    const before = await site.snapshot();
    await site.enlist("b", "renamed");
    site.changes = { cniBinDir: "/opt/other" };
    await failAtVerify(site);

    await site.enlist("b");
    site.changes = {};
    await site.up();
    await expectIntact(site, before);
    await expectCleanRemoval(site);
  });

  it("refuses in the preview a rename whose new steps are excluded", async () => {
    const site = await shared.deployed();
    await site.enlist("b", "renamed");
    const output = await site.configured.previewFailure({ args: ["--exclude", "**net/renamed**"] });
    expect(output).toContain("verify step of renamed is left out");
    await site.enlist("b");
  });

  it("warns in the preview of a node that is renamed as it goes offline, and of none that only goes offline", async () => {
    const site = await shared.deployed();
    const previewWith = (name: string) => {
      const [a, b] = site.hosts.map((host, position) => ({ host: host.address, index: position + 1 }));
      site.changes = { nodes: { a, [name]: { ...b, offline: true } } };
      return site.configured.previewText();
    };
    expect(await previewWith("renamed")).toContain("renamed is offline and has never been reached under this name");
    expect(await previewWith("b")).not.toContain("never been reached");
    site.changes = {};
  });

  it("changes no host that another mesh has taken over, and names that one", async () => {
    const site = await shared.deployed();
    const before = await site.snapshot();
    const heir = await site.addSecondStack({ adopt: true });
    await heir.up();

    site.drop("b");
    expect(await site.configured.upFailure()).toContain("has been taken over by the mesh podnet/staging/net");
    await site.configured.destroy();
    await site.enlist("b");
    await expectIntact(site, before);

    await heir.destroy();
    expect(await site.leftoversOn("a")).toEqual([]);
    await shared.discard();
  });
});
