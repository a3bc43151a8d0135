// One cluster with the compact CRDs, from the first `up` to `destroy`. Its pods are stand-ins that run no container.
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { type FakeKubelet, needsCluster } from "../../support/cluster";
import { skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";
import { ranges, Site, system, typhaPem } from "./support";

const password = "correct-horse-7";
const tor = { address: "192.0.2.250", asNumber: 4_200_000_001, password, filters: ["no-default"] };
const filters = {
  "no-default": { import: [{ action: "reject" as const, cidr: "0.0.0.0/0", match: "equal" as const }] },
};
const old = { cidr: "10.233.64.0/19", blockSize: 24, encapsulation: "ipip" as const };

describe.skipIf(skipped("Calico on a real API server", ...needsCluster))("Calico on a real API server", () => {
  let site: Site;
  let stack: TestStack;
  let kubelet: FakeKubelet;
  let args: CalicoNetworkArgs;
  const trying = (changes: object) => stack.configure({ calico: { ...args, ...changes } });
  const change = (changes: Partial<CalicoNetworkArgs>) => stack.configure({ calico: (args = { ...args, ...changes }) });
  const agentPods = () => site.cluster.list("pod", { ...system, selector: "k8s-app=calico-node" });

  beforeAll(async () => {
    site = await Site.create();
    stack = await site.addStack();
    await site.cluster.addFakeNode("rr1", {
      taints: [{ key: "node.kubernetes.io/network-unavailable", effect: "NoSchedule" }],
    });
    await site.cluster.addFakeNode("w1");
    ({ kubelet } = site.startStandIns());
    // As on a new cluster, no pod gets a network before calico-node has run.
    let hasNetwork = false;
    kubelet.stalls = ({ metadata, spec }) => {
      hasNetwork ||= metadata.labels["k8s-app"] === "calico-node";
      return !spec.hostNetwork && !hasNetwork;
    };
    args = {
      version: "3.31.7",
      ...ranges,
      pools: { old },
      underlayMtu: 1500,
      bgp: { asNumber: 64600, peers: { tor }, filters, advertise: { clusterIps: true } },
      nodes: {
        rr1: { routeReflectorClusterId: "244.0.0.1", labels: { rack: "a" } },
        w1: { asNumber: 64600, peers: { rack: { address: "192.0.2.251", asNumber: 65000 } } },
      },
      typha: { tls: { pem: await typhaPem(site.lab.folder) } },
    };
  });
  afterAll(() => site.dispose());

  it("installs, and waits until every node runs it", async () => {
    await change({}).up();

    expect((await site.agent()).status).toMatchObject({ desiredNumberScheduled: 2, numberReady: 2 });
    expect((await site.cluster.get("deployment", "calico-kube-controllers", system)).status.readyReplicas).toBe(1);
    expect(await site.specs("ippools")).toMatchObject({
      old: { ipipMode: "Always", vxlanMode: "Never", natOutgoing: true },
    });
    expect((await site.specs("bgpconfigurations")).default).toMatchObject({
      asNumber: 64600,
      nodeToNodeMeshEnabled: false,
      serviceClusterIPs: [{ cidr: ranges.serviceCidr }],
      serviceLoadBalancerAggregation: "Enabled",
    });
    const peers = await site.specs("bgppeers");
    expect(Object.keys(peers)).toEqual(["peer-to-rrs", "rr-mesh", "tor", "w1-rack"]);
    expect(peers).toMatchObject({ tor: { asNumber: 4_200_000_001 }, "w1-rack": { node: "w1", peerIP: "192.0.2.251" } });
    expect((await site.cluster.get("node", "rr1")).metadata).toMatchObject({
      labels: { rack: "a", "i-am-a-route-reflector": "true" },
      annotations: { "projectcalico.org/RouteReflectorClusterID": "244.0.0.1" },
    });
    expect((await site.cniConfig()).plugins[0]).toMatchObject({ mtu: 1480 });
    expect(await stack.outputs()).toMatchObject({ calico: { ready: true, pools: { old } } });
  });

  it("grants each program its rights and no more", async () => {
    const tor = (await site.specs("bgppeers")).tor as { password: { secretKeyRef: { name: string } } };
    const secret = tor.password.secretKeyRef.name;
    expect((await site.cluster.get("secret", secret, system)).data.password).toBe(btoa(password));

    const calico = "crd.projectcalico.org";
    const questions: [boolean, string, string, string, object?][] = [
      [true, "node", "watch", "ippools", { group: calico }],
      [true, "node", "watch", "adminnetworkpolicies", { group: "policy.networking.k8s.io" }],
      [true, "node", "update", "nodes/status"],
      [true, "node", "create", "serviceaccounts/token", { ...system, name: "calico-cni-plugin" }],
      [true, "node", "watch", "secrets", { ...system, name: secret }],
      [true, "cni-plugin", "create", "ipamblocks", { group: calico }],
      [true, "cni-plugin", "patch", "pods/status"],
      [true, "kube-controllers", "delete", "ipamhandles", { group: calico }],
      [false, "node", "create", "serviceaccounts/token", { ...system, name: "default" }],
      [false, "node", "list", "secrets", system],
      [false, "node", "delete", "ippools", { group: calico }],
      [false, "cni-plugin", "update", "bgppeers", { group: calico }],
      [false, "kube-controllers", "delete", "customresourcedefinitions", { group: "apiextensions.k8s.io" }],
    ];
    for (const [allowed, account, verb, resource, more] of questions) {
      const access = { serviceAccount: `kube-system/calico-${account}`, verb, resource, ...more };
      expect(await site.cluster.can(access), JSON.stringify(access)).toBe(allowed);
    }
  });

  it("has nothing left to do, and keeps its secrets", async () => {
    const preview = await stack.preview();
    expect(preview.changes).toEqual([]);
    const keyLine = (args.typha?.tls?.pem?.clientKey as string).split("\n")[1] ?? "";
    for (const secret of [password, btoa(password), keyLine]) {
      expect(stack.stateText()).not.toContain(secret);
      // The JSON preview repeats the stack's config, where this test keeps them in clear.
      expect(JSON.stringify(preview.steps)).not.toContain(secret);
    }
  });

  it("is named as the owner to a second stack, which is refused", async () => {
    const second = await TestStack.create({
      name: "other",
      namespace: site.lab.namespace,
      kubeconfig: site.cluster.kubeconfig,
    });
    onTestFinished(() => second.dispose());
    const output = await second.configure({ calico: { version: "3.31.7", ...ranges } }).upFailure();
    expect(output).toContain("calico belongs to urn:pulumi:test::podnet::podnet:index:CalicoNetwork::calico.");
  });

  it("stays ready in the preview of a change", async () => {
    const preview = await trying({ felix: { logSeverityScreen: "Warning" } }).previewText();
    expect(preview).toContain("logSeverityScreen");
    expect(preview).not.toMatch(/\bready\s*:/);
  });

  it("refuses a live pool's new range or block size before any change, under a new name too", async () => {
    const moved = await trying({ pools: { old: { ...old, cidr: "10.233.96.0/19" } }, bgp: {} }).upFailure();
    expect(moved).toContain("pools.old.cidr: cannot change from 10.233.64.0/19 to 10.233.96.0/19");
    expect(moved).toContain("Set `disabled: true` on the old pool");
    expect(moved.match(/To migrate/g)).toHaveLength(1);
    expect(moved).not.toMatch(/\n\s+at /);
    const renamed = await trying({ pools: { next: { ...old, blockSize: 26 } } }).previewFailure();
    expect(renamed).toContain("pools.next.blockSize: cannot change from 24 to 26");

    expect(await site.specs("ippools")).toMatchObject({ old: { cidr: old.cidr, blockSize: 24 } });
    expect((await site.specs("bgpconfigurations")).default).toMatchObject({ asNumber: 64600 });
  });

  it("migrates to a second pool, deletes a removed peer, and rolls the pods for a new setting", async () => {
    const before = (await agentPods()).map(({ metadata }) => metadata.uid);
    const pools = { old: { ...old, disabled: true }, next: { cidr: "10.233.96.0/19", blockSize: 24 } };
    await change({ pools, nodes: { ...args.nodes, w1: {} }, felix: { logSeverityScreen: "Warning" } }).up();

    expect(await site.specs("ippools")).toMatchObject({ old: { disabled: true }, next: { vxlanMode: "Always" } });
    expect(Object.keys(await site.objects("bgppeers"))).not.toContain("w1-rack");
    expect(JSON.stringify((await site.cluster.get("node", "w1")).metadata.annotations)).not.toContain("ASNumber");
    expect((await site.specs("felixconfigurations")).default).toMatchObject({
      logSeverityScreen: "Warning",
      vxlanMTU: 1450,
    });
    expect((await site.cniConfig()).plugins[0]).toMatchObject({ mtu: 1450 });
    expect((await agentPods()).filter(({ metadata }) => before.includes(metadata.uid))).toEqual([]);
  });

  it("fails on a node that the cluster lacks, and creates none", async () => {
    const w2 = { asNumber: 64600, peers: { rack: { address: "192.0.2.252", asNumber: 65000 } } };
    expect(await trying({ nodes: { ...args.nodes, w2 } }).upFailure()).toContain("resource 'w2' does not exist");
    expect(await site.cluster.exists("node", "w2")).toBe(false);
    expect(Object.keys(await site.objects("bgppeers"))).not.toContain("w2-rack");
  });

  it("says what to do about a dead node, and goes on once it is offline", async () => {
    await kubelet.kill("rr1");
    change({ nodeAgent: { limits: { memory: "500M" } }, pools: { next: { cidr: "10.233.96.0/19", blockSize: 24 } } });
    const stuck = await trying({
      rolloutTimeoutSeconds: 3,
      pools: { ...args.pools, old: { ...old, disabled: true } },
    }).upFailure();
    expect(stuck).toContain("If that node is dead, list it in `nodes` with `offline: true`");

    const output = await change({ nodes: { ...args.nodes, rr1: { ...args.nodes?.rr1, offline: true } } }).up();
    expect(output).toContain("cannot wait for calico-node while a node is offline (rr1)");
    expect((await site.agent()).spec.updateStrategy.rollingUpdate.maxUnavailable).toBe(2);
    await kubelet.revive("rr1");
  });

  it("refuses install: false, which would delete calico-node, and names the way to hand it over", async () => {
    const { version, pools, bgp, nodes } = args;
    const calico = { install: false, version, ...ranges, pools, bgp, nodes };
    const output = await stack.configure({ calico }).upFailure();
    expect(output).toMatch(/install: is false, but this stack runs Calico.*retainOnDelete or with adopt/);
    expect(await site.cluster.exists("daemonset", "calico-node", system)).toBe(true);
    await change({}).up();
  });

  it("leaves only the CRDs on destroy", async () => {
    await stack.destroy();
    const ours = ["--selector=app.kubernetes.io/part-of=calico", "--all-namespaces", "--output=name"];
    const kinds = "daemonsets,deployments,configmaps,secrets,serviceaccounts,clusterroles,roles,services";
    expect(await site.cluster.kubectl(["get", kinds, ...ours])).toBe("");
    for (const plural of ["ippools", "bgppeers", "bgpfilters", "felixconfigurations"])
      expect(await site.objects(plural)).toEqual({});
    expect(await site.cluster.list("crd")).toHaveLength(22);
    expect((await site.cluster.get("node", "rr1")).metadata.labels).not.toHaveProperty("rack");
    expect((await site.cluster.get("namespace", "kube-system")).metadata).not.toHaveProperty("annotations");
  });

  it("is handed over through adopt, with every object in place", async () => {
    const installed = { version: "3.31.7", ...ranges, pools: { old }, bgp: { peers: { tor }, filters } };
    const uids = async () => [(await site.agent()).metadata.uid, (await site.objects("ippools")).old?.metadata.uid];
    await stack.configure({ calico: installed }).up();
    const before = await uids();
    const bgp = { peers: { tor: { ...tor, objectName: "tor" } }, filters };
    const adopted = { ...installed, adopt: true, bgp, felix: { defaultEndpointToHostAction: "Accept" } };
    await stack.configure({ calico: adopted }).up();
    await stack.configure({ calico: { ...adopted, install: false } }).up();
    expect(Object.keys(await site.objects("bgppeers"))).toEqual(["tor"]);
    expect(await uids()).toEqual(before);
    expect(await site.cluster.exists("serviceaccount", "calico-node", system)).toBe(true);
    expect((await site.cniConfig()).plugins).not.toEqual([]);
  });
});
