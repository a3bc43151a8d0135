import { describe, expect, it } from "vitest";
import { multus, SharedSite } from "../../support/sites";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("handing Multus over", ...multus.needs))("a stack that has installed Multus", () => {
  const shared = SharedSite.of(multus);

  it("hands it over with retainOnDelete and then install: false, and deletes none of its objects", async () => {
    const site = await shared.deployed(["a"]);
    const before = await site.snapshot();
    site.options = { retainOnDelete: true };
    await site.up();
    site.changes = { install: false, version: undefined };
    await site.up();

    expect(before.objects).toHaveProperty(["daemonsets/kube-system/multus"]);
    expect(await site.snapshot()).toEqual(before);
    expect(await site.faults()).toEqual([]);
  });
});
