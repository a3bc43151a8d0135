// What `up` asks of a Calico that runs, and which changes it refuses. The API server is real; the nodes are stand-ins.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import type { ReportedPeer, StatusReporter } from "../../support/calico/status-reporter";
import { type FakeKubelet, needsCluster } from "../../support/cluster";
import { skipped } from "../../support/skip";
import type { TestStack } from "../../support/stack";
import { Site, system } from "./support";

// The stand-in for the kubelets gives pods addresses of the first pool.
const ranges = { podCidr: "198.18.0.0/16" };
const first = { cidr: "198.18.0.0/24", blockSize: 25 };
const next = { cidr: "198.18.128.0/17" };
const tor = { address: "192.0.2.250", asNumber: 65000 };
const mesh: ReportedPeer = { peerIP: "192.0.2.200", type: "NodeMesh", state: "Established" };
const router = (state: string): ReportedPeer => ({ peerIP: tor.address, type: "GlobalPeer", state });

describe.skipIf(skipped("changes to a live Calico", ...needsCluster))("changes to a live Calico", () => {
  let site: Site;
  let stack: TestStack;
  let kubelet: FakeKubelet;
  let reporter: StatusReporter;
  let args: CalicoNetworkArgs = { version: "3.32.1", ...ranges, pools: { first } };
  const trying = (changes: Partial<CalicoNetworkArgs>) => stack.configure({ calico: { ...args, ...changes } });
  const change = (changes: Partial<CalicoNetworkArgs>) => stack.configure({ calico: (args = { ...args, ...changes }) });
  const isMeshOn = async () => (await site.specs("bgpconfigurations")).default?.nodeToNodeMeshEnabled;

  beforeAll(async () => {
    site = await Site.create();
    stack = await site.addStack();
    for (const node of ["a", "b", "c"]) await site.cluster.addFakeNode(node);
    ({ kubelet, reporter } = site.startStandIns());
  });
  afterAll(() => site.dispose());

  it("warns of too few blocks for the cluster's nodes, which the args do not name", async () => {
    expect(await change({}).up()).toContain("pools: have 2 IPv4 blocks for 3 nodes");
  });

  it("refuses, in the preview, a lower minor release, a pool that is in use, and a pool ahead of BIRD", async () => {
    const output = await trying({
      version: "3.31.7",
      pools: { next: { ...next, encapsulation: "none" } },
    }).previewFailure();
    expect(output).toContain("version: goes back from 3.32.1 to 3.31.7");
    expect(output).toContain(
      "pools.first: cannot be removed, as 1 address of 198.18.0.0/24 is in use, by the pod kube-system/calico-kube-controllers-",
    );
    expect(output).toMatch(/pools\.next\.encapsulation: none would cut .* BIRD .*\n.*set `backend: "bird"`/);
    expect(output).not.toContain("serializing");
  });

  it("reads a KUBECONFIG list with a missing file and with names that repeat, as kubectl does", async () => {
    const { kubeconfig } = site.cluster;
    const env = { KUBECONFIG: [`${kubeconfig}.missing`, kubeconfig, kubeconfig].join(":") };
    expect(await trying({ pools: { next } }).previewFailure({ env })).toContain("pools.first: cannot be removed");
  });

  it("changes nothing when it refuses an `up` with no preview", async () => {
    const before = await site.objects("ippools");
    expect(await trying({ pools: { next } }).upFailure()).toContain("pools.first: cannot be removed");
    expect(await site.objects("ippools")).toEqual(before);
  });

  it("accepts a renamed pool, a lower patch release, and a downgrade that is allowed", async () => {
    await trying({ version: "3.32.0", pools: { renamed: first } }).previewText();
    expect(await trying({ version: "3.31.7", allowDowngrade: true }).previewText()).toContain(
      "warning: version: goes back",
    );
  });

  it("leaves VXLAN once BIRD runs", async () => {
    expect(await trying({ backend: "bird", maxUnavailable: 1 }).previewFailure()).toContain(
      "1 would stall the rollout",
    );
    await change({ backend: "bird" }).up();
    await change({ backend: undefined, pools: { first: { ...first, encapsulation: "none" }, next } }).up();
    expect((await site.specs("ippools")).first).toMatchObject({ vxlanMode: "Never" });
  });

  it("keeps the mesh until the new peer's session is up on every node", async () => {
    reporter.sessionsOf = (node) => [mesh, ...(node === "c" ? [] : [router(node === "a" ? "Established" : "Active")])];
    const output = await change({ bgp: { peers: { tor } }, rolloutTimeoutSeconds: 2 }).upFailure();
    expect(output).toContain("no session to 192.0.2.250 (Active) is established on b");
    expect(output).toContain("no session to 192.0.2.250 (not configured) is established on c");
    expect(await isMeshOn()).toBe(true);

    reporter.sessionsOf = () => [mesh, router("Established")];
    expect(await trying({}).up()).not.toContain("BGP session");
    expect(await isMeshOn()).toBe(false);
  });

  it("warns of a session that is down, and fails if its peer is required", async () => {
    reporter.sessionsOf = (node) => [router(node === "b" ? "Connect" : "Established")];
    const down = "bgp.peers.tor: the BGP session to 192.0.2.250 is not established on b (Connect).";
    expect(await trying({}).up()).toContain(`warning: ${down}`);
    expect(await trying({ bgp: { peers: { tor: { ...tor, required: true } } } }).upFailure()).toContain(`- ${down}`);
    expect(await site.objects("caliconodestatuses")).toEqual({});
  });

  it("keeps a peer that is replaced by one that does not answer, and a pool's guard through that failure", async () => {
    const successor = { ...tor, address: "192.0.2.251" };
    reporter.sessionsOf = () => [router("Established"), { ...router("Active"), peerIP: successor.address }];
    const pools = { first: { ...first, encapsulation: "none" as const } };
    expect(await trying({ pools, bgp: { peers: { successor } } }).upFailure()).toContain(
      "bgp.peers: give a, b and c no established session",
    );
    expect(Object.keys(await site.objects("bgppeers"))).toContain("tor");

    const pod = "/api/v1/namespaces/default/pods/late";
    const spec = { nodeName: "elsewhere", containers: [{ name: "main", image: "none" }] };
    await site.cluster.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "late" }, spec });
    await site.cluster.api.request("PATCH", `${pod}/status`, { status: { podIP: "198.18.128.5" } });
    expect(await trying({ pools }).previewFailure()).toContain("pools.next: cannot be removed");
    await site.cluster.api.request("DELETE", pod, { gracePeriodSeconds: 0 });
  });

  describe("that another stack installs", () => {
    const balancers = { cidr: "198.51.100.0/24", uses: ["loadBalancer" as const] };
    const service = "/api/v1/namespaces/default/services/web";

    it("starts no pod, and keeps its own pool while a Service has an address of it", async () => {
      const { api } = site.cluster;
      const other = await site.addStack();
      const configuring = (pools: object) =>
        other.configure({ calico: { version: "3.32.1", ...ranges, install: false, pools } });
      const started: string[] = [];
      kubelet.stalls = ({ metadata }) => {
        started.push(metadata.name);
        return false;
      };
      await configuring({ balancers }).up();

      const spec = { type: "LoadBalancer", ports: [{ port: 80 }] };
      await site.cluster.apply({ apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec });
      await api.request("PATCH", `${service}/status`, {
        status: { loadBalancer: { ingress: [{ ip: "198.51.100.7" }] } },
      });
      const refusal = await configuring({}).previewFailure();
      expect(refusal).toContain("is in use, by the Service default/web");
      expect(refusal).not.toMatch(/\n\s+at /);

      await api.request("PATCH", `${service}/status`, { status: { loadBalancer: { ingress: [] } } });
      await configuring({}).up();
      expect(Object.keys(await site.objects("ippools"))).toEqual(["first", "next"]);
      expect(started).toEqual([]);
    });
  });

  it("removes a pool that no pod uses, and leaves no probe behind", async () => {
    reporter.sessionsOf = () => [router("Established")];
    await change({ pools: { first: { ...first, encapsulation: "none" } }, rolloutTimeoutSeconds: undefined }).up();
    expect(Object.keys(await site.objects("ippools"))).toEqual(["first"]);
    const probes = await site.cluster.list("pod", { ...system, selector: "k8s-app=calico-probe" });
    expect(probes.filter(({ metadata }) => !metadata.deletionTimestamp)).toEqual([]);
    expect(await site.objects("tiers")).toEqual({});
  });
});
