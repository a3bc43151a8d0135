// What every component must survive.
import path from "node:path";
import { describe, expect, it } from "vitest";
import {
  expectCleanRemoval,
  expectIntact,
  expectNewParentHarmless,
  expectSecondStackHarmless,
  SharedSite,
  type Site,
  type Subject,
} from "../../support/sites";
import { skipped } from "../../support/skip";
import { nameOf, type ResourceState, secret } from "../../support/stack";
import { askForPassword, expectNoTrace, knownHostsOf, sudoPassword } from "../../support/logins";
import { addGreeting, forceCommand } from "./logins";

type Scenarios = (shared: SharedSite, subject: Subject) => void;

// Each starts from the nodes that the one before has left, which saves an `up`. A move is the end of its site.
const inOrder: Scenarios[] = [
  greeting,
  drift,
  forcedCommand,
  protection,
  replacements,
  parentWithAlias,

  savedPlans,
  failedChanges,
  secondStack,
  renames,
  parentWithoutAlias,

  nameWithAlias,
];

export function describeLifecycle(subject: Subject): void {
  describe.skipIf(skipped(`the lifecycle of ${subject.title}`, ...subject.needs))(subject.title, () => {
    const shared = SharedSite.of(subject);
    for (const scenarios of inOrder) scenarios(shared, subject);
  });
}

async function expectChange(site: Site, { change }: Subject): Promise<void> {
  site.changes = change.args;
  await site.up();
  expect(await site.host("a").attempt(change.shownBy)).toMatchObject({ status: 0 });
  expect(await site.faults()).toEqual([]);
}

function greeting(shared: SharedSite): void {
  it("a login with a sudo password, known hosts and a greeting deploys, is inspected and removes", async () => {
    const site = await shared.fresh();
    const mend = await addGreeting(site.hosts);
    for (const host of site.hosts) await askForPassword(host);
    site.login = { user: "admin", sudoPassword: secret(sudoPassword), knownHosts: knownHostsOf(site.hosts) };
    const output = await site.up();
    expect(await site.faults()).toEqual([]);
    const status = await site.stack.podnet("status");
    expect(status.code, status.output).toBe(0);
    expectNoTrace(output, status.output, site.stack.stateText());
    await expectCleanRemoval(site);
    site.login = {};
    await mend();
  });
}

function drift(shared: SharedSite): void {
  it("podnet status names a host that has lost its files, and its command repairs that", async () => {
    const site = await shared.deployed();
    const healthy = await site.stack.podnet("status");
    expect(healthy.code, healthy.output).toBe(0);

    await site.host("b").run("cd /var/lib; rm -f kubenet/owner kubenet/view kubenet/*key podnet/*/owner");
    const { code, stdout } = await site.stack.podnet("status");
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^a +yes +healthy.*\nb +yes +unhealthy/m)]);
    const repair = await site.stack.paste(/^To repair: (.*)$/m.exec(stdout)?.[1] ?? "false");
    expect(repair.code, repair.output).toBe(0);
    expect(await site.stack.podnet("status")).toMatchObject({ code: 0 });
    expect(await site.faults()).toEqual([]);
  });
}

function forcedCommand(shared: SharedSite, subject: Subject): void {
  describe('a login with command="true"', () => {
    it("fails the deployment of a new node", async () => {
      const site = await shared.deployed(["a"]);
      const mend = await forceCommand(site.host("b"));
      await site.enlist("b");
      await site.configured.upFailure();
      await mend();
      await site.up();
      expect(await site.faults()).toEqual([]);
    });

    it("fails a change", async () => {
      const site = await shared.deployed();
      const mend = await forceCommand(site.host("a"));
      site.changes = subject.change.args;
      await site.configured.upFailure();
      await mend();
      await expectChange(site, subject);
    });
  });
}

function protection(shared: SharedSite, subject: Subject): void {
  it("protect lets a node be added and a setting change, and stops a removal and a destroy", async () => {
    const site = await shared.deployed(["a"]);
    site.options = { protect: true };
    await site.up();
    await site.enlist("b");
    await expectChange(site, subject);

    const before = await site.snapshot();
    site.drop("b");
    // With their previews, as users run them: the engine comes to the deletes only after all else.
    for (const command of ["up", "destroy"]) {
      const { code, output } = await site.configured.pulumi([command, "--yes"]);
      expect(code, output).not.toBe(0);
      expect(output).toMatch(/protected/);
    }
    site.nodes.set("b", site.host("b"));
    await expectIntact(site, before);
  });
}

function replacements(shared: SharedSite): void {
  function replace(site: Site, isChosen: (resource: ResourceState) => boolean): Promise<string> {
    const commands = site.stack.state().filter(({ type }) => type.startsWith("command:"));
    const args = commands.filter(isChosen).flatMap(({ urn }) => ["--replace", urn]);
    expect(args).not.toEqual([]);
    return site.configured.up({ args });
  }

  describe("up --replace", () => {
    it("of a node's Commands keeps its host", async () => {
      const site = await shared.deployed();
      const before = await site.snapshot();
      await replace(site, ({ urn }) => nameOf(urn).split("/").includes("b"));
      await expectIntact(site, before);
    });

    it("of all Commands keeps every host, which a later removal cleans", async () => {
      // What a Command stands for outside the hosts may be made anew, under another random suffix, but must be there.
      const namesOf = (objects: object) => Object.keys(objects).map((name) => name.replace(/-[0-9a-f]{8}$/, ""));
      const site = await shared.deployed();
      const before = await site.snapshot();
      await replace(site, () => true);
      await expectIntact(site, { ...before, objects: {} });
      const names = namesOf(await site.objects());
      expect(namesOf(before.objects).filter((name) => !names.includes(name))).toEqual([]);
      await expectCleanRemoval(site);
    });
  });
}

function parentWithAlias(shared: SharedSite): void {
  const idsOf = (site: Site) => site.stack.state().flatMap(({ id }) => id ?? []);

  it("a new parent with an alias replaces nothing", async () => {
    const site = await shared.deployed(["a"]);
    const [before, ids] = [await site.snapshot(), idsOf(site)];
    site.options = { parent: true, aliases: true };
    await site.up();
    await expectIntact(site, before);
    expect(idsOf(site).sort()).toEqual(ids.sort());
    await shared.discard();
  });
}

function nameWithAlias(shared: SharedSite): void {
  it("a new name with an alias loses nothing, and a later removal cleans its host", async () => {
    const site = await shared.deployed();
    const before = await site.snapshot();
    site.options = { renamed: true };
    await site.up();
    // Multus's check is named after its component.
    const objects = Object.entries(before.objects).filter(([name]) => !name.includes("multus-check"));
    await expectIntact(site, { ...before, objects: Object.fromEntries(objects) });
    await expectCleanRemoval(site);
    await shared.discard();
  });
}

function savedPlans(shared: SharedSite): void {
  async function expectPlanToApply(site: Site): Promise<void> {
    const env = { PULUMI_EXPERIMENTAL: "true" };
    const plan = path.join(site.stack.dir, "plan.json");
    await site.configured.previewText({ args: ["--save-plan", plan], env });
    await site.stack.up({ args: ["--plan", plan], env });
    expect(await site.faults()).toEqual([]);
  }

  describe("a saved plan", () => {
    it("applies for a first deployment", async () => {
      await expectPlanToApply(await shared.fresh(["a"]));
    });

    it("applies for an added node", async () => {
      const site = await shared.deployed(["a"]);
      await site.enlist("b");
      await expectPlanToApply(site);
    });
  });
}

function failedChanges(shared: SharedSite, { failingChanges }: Subject): void {
  describe("a change that fails halfway and is reverted", () => {
    it.each(Object.entries(failingChanges))("converges where %s", async (_, changes) => {
      const site = await shared.deployed();
      site.changes = changes;
      await site.configured.upFailure();
      site.changes = {};
      await site.up();
      expect(await site.faults()).toEqual([]);
    });
  });
}

function secondStack(shared: SharedSite, subject: Subject): void {
  const outcome = subject.sharesHosts ? "shares them" : "is refused, naming the owner";

  it(`a second stack on the same hosts ${outcome}, and its destroy harms nothing`, async () => {
    await expectSecondStackHarmless(await shared.deployed(), subject);
  });
}

function renames(shared: SharedSite): void {
  it("a renamed node keeps its host, also if a later step fails and the rename is reverted", async () => {
    const site = await shared.deployed();
    const before = await site.snapshot();
    await site.enlist("b", "renamed");
    await site.up();
    await expectIntact(site, before);

    const mend = await site.obstruct(site.host("b"));
    await site.enlist("b", "mistaken");
    await site.configured.upFailure();
    await mend();
    await site.enlist("b", "renamed");
    await site.up();
    await expectIntact(site, before);
    await expectCleanRemoval(site);
  });
}

function parentWithoutAlias(shared: SharedSite): void {
  it("a new parent with no alias loses nothing, and a later removal cleans its host", async () => {
    const site = await shared.deployed();
    await expectNewParentHarmless(site);
    await expectCleanRemoval(site);
    await shared.discard();
  });
}
