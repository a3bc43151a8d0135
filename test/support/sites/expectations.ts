import { expect } from "vitest";
import type { Site, Snapshot, Subject } from "./site";

/** Every node works, and no host that is still a node, and no object, has been deleted or made anew. */
export async function expectIntact(site: Site, before: Snapshot): Promise<void> {
  expect(await site.faults()).toEqual([]);
  const now = await site.snapshot();
  expect(before.identities).toMatchObject(now.identities);
  const lost = Object.keys(before.objects).filter((name) => now.objects[name] !== before.objects[name]);
  expect(lost, "deleted or replaced").toEqual([]);
}

/** Removes host b's node. That host ends clean, and the others work. */
export async function expectCleanRemoval(site: Site): Promise<void> {
  site.drop("b");
  await site.up();
  expect(await site.leftoversOn("b")).toEqual([]);
  expect(await site.faults()).toEqual([]);
}

/** A second stack shares the hosts, or is refused with the owner's name. Neither it nor its destroy harms the first. */
export async function expectSecondStackHarmless(site: Site, { sharesHosts }: Subject): Promise<void> {
  const before = await site.snapshot();
  const second = await site.addSecondStack();
  if (sharesHosts) await second.up();
  else expect(await second.upFailure()).toContain(site.stack.name);
  await second.destroy();
  await expectIntact(site, before);
}

/** Gives the component a parent with no alias. Nothing is lost: `up` passes, or names aliases, which then cure it. */
export async function expectNewParentHarmless(site: Site): Promise<void> {
  const before = await site.snapshot();
  site.options = { parent: true };
  const { code, output } = await site.configured.startUp().done;
  await expectIntact(site, before);
  if (code === 0) return;

  expect(output).toContain("aliases");
  expect(Object.keys(before.objects), `Only objects are a reason to refuse:\n${output}`).not.toEqual([]);
  // Pulumi applies no alias to the children of a component that it has stored under the new name.
  site.options = {};
  await site.up();
  site.options = { parent: true, aliases: true };
  await site.up();
  await expectIntact(site, before);
}
