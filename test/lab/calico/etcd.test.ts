// Whose the objects in etcd are, and which etcd has them. The etcd is real, and calicoctl is the stand-in.
import { describe, expect, it } from "vitest";
import { everyPolicyFeature } from "../../support/calico/policies";
import { calicoOnEtcd, etcdAt, expectIntact, SharedSite } from "../../support/sites";
import { skipped } from "../../support/skip";

const pool = "/calico/IPPool/pods";

describe.skipIf(skipped("Calico's objects in etcd", ...calicoOnEtcd.needs))("Calico's objects in etcd", () => {
  const shared = SharedSite.of(calicoOnEtcd);

  it.each([
    ["the same host", "a"],
    ["another host", "b"],
  ])("are refused to a second stack on %s, which is told the owner and deletes nothing", async (_, node) => {
    const site = await shared.deployed(["a"]);
    // The cluster has a Node b, which the first stack does not list.
    await site.enlist("b");
    site.drop("b");
    const before = await site.snapshot();
    expect(before.objects).toHaveProperty([pool]);

    const second = await site.addSecondStack({ install: false, nodes: { [node]: { host: site.host(node).address } } });
    const { code, output } = await second.startUp().done;
    await second.destroy();
    await expectIntact(site, before);
    expect(code, output).not.toBe(0);
    expect(output).toContain(site.stack.name);
  });

  it("include policies, which come after their tiers and go before them, each in its namespace", async () => {
    const site = await shared.deployed(["a"]);
    const before = Object.keys((await site.snapshot()).objects);
    const added = async () => Object.keys((await site.snapshot()).objects).filter((key) => !before.includes(key));
    const { tiers, policies } = everyPolicyFeature;

    site.changes = { tiers, policies: { guard: policies.guard, db: policies.db, other: policies["public-db"] } };
    await site.up();
    expect(await added()).toEqual([
      "/calico/GlobalNetworkPolicy/security.guard",
      "/calico/NetworkPolicy/default/db",
      "/calico/NetworkPolicy/kube-public/db",
      "/calico/Tier/default",
      "/calico/Tier/security",
    ]);

    site.changes = {};
    await site.up();
    expect(await added()).toEqual(["/calico/Tier/default"]);
  });

  it("are written to an empty etcd that the endpoints move to, unless the move is refused", async () => {
    const site = await shared.fresh(["a"]);
    // An adopted pool would be missed in the new etcd, and stop the move by accident.
    const pools = { pods: { cidr: "10.233.64.0/19", encapsulation: "ipip" } };
    site.changes = { pools };
    await site.up();
    const before = await site.snapshot();
    const empty = await site.startAnotherEtcd();

    site.changes = { pools, ...etcdAt(empty.endpoint) };
    const { code, output } = await site.configured.startUp().done;
    if (code === 0) expect(await empty.objects()).toHaveProperty([pool]);
    else expect(output).toContain("etcd.endpoints");
    // Either way, the hosts lead to an etcd that has the pool, and the old one has lost nothing.
    // The ConfigMap holds the endpoints, and is replaced when they change.
    const objects = Object.entries(before.objects).filter(([name]) => !name.startsWith("configmaps/"));
    await expectIntact(site, { ...before, objects: Object.fromEntries(objects) });
  });
});
