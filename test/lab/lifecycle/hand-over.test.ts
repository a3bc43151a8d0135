// The cure that is named when `install: false` is refused.
import { describe, expect, it } from "vitest";
import { calicoOnKubernetes, multus, SharedSite } from "../../support/sites";
import { skipped } from "../../support/skip";

const cases = [
  { subject: calicoOnKubernetes, agent: "calico-node", installOnly: { typha: undefined } },
  { subject: multus, agent: "multus", installOnly: { version: undefined } },
];

for (const { subject, agent, installOnly } of cases) {
  describe.skipIf(skipped(`handing over ${subject.title}`, ...subject.needs))(subject.title, () => {
    const shared = SharedSite.of(subject);

    it("is handed over with retainOnDelete and then install: false, and loses no object", async () => {
      const site = await shared.deployed(["a"]);
      const before = await site.snapshot();
      site.options = { retainOnDelete: true };
      await site.up();
      site.changes = { install: false, ...installOnly };
      await site.up();

      expect(before.objects).toHaveProperty([`daemonsets/kube-system/${agent}`]);
      expect(await site.snapshot()).toEqual(before);
      expect(await site.faults()).toEqual([]);
    });
  });
}
