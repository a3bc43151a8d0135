// The real Kubernetes provider on a real API server. The nodes are fake: their pods run no container.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { MultusAttachmentArgs, MultusAttachmentOutputs } from "../../../packages/multus";
import { type Access, Cluster, type FakeKubelet, type KubeObject, needsCluster } from "../../support/cluster";
import { eventually, Lab } from "../../support/lab";
import { sharedFile, sharedPath } from "../../support/shared";
import { skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";

const whereabouts = (range: string) => ({ whereabouts: { range } });

const attachments: Record<string, MultusAttachmentArgs> = {
  storage: {
    namespace: "kube-public",
    macvlan: { master: "eno2" },
    ipam: whereabouts("10.56.0.0/24"),
    nodes: { w1: {} },
  },
  shared: { ipvlan: { master: "eno3" }, ipam: whereabouts("fd00:56::/64"), sbr: {} },
  near: { bridge: { bridge: "br1" }, ipam: { hostLocal: { subnet: "10.57.0.0/24" } }, tuning: { mtu: 1400 } },
  tagged: { vlan: { master: "eno2", vlanId: 30 }, ipam: { static: {} } },
  card: { hostDevice: { pciBusID: "0000:3d:00.1" }, ipam: { dhcp: {} } },
  fast: { sriov: { resourceName: "example.com/fast" } },
  overlay: { flannel: { subnetFile: "/run/flannel2/subnet.env" } },
  other: { raw: { config: '{"cniVersion": "1.0.0", "type": "ovs", "bridge": "br-ex"}' } },
};
const multus = { version: "4.3.0", attachments, testPod: { networks: [{ name: "storage" }] } };
const crdName = "network-attachment-definitions.k8s.cni.cncf.io";

describe.skipIf(skipped("Multus on an API server", ...needsCluster))("MultusAttachments on an API server", () => {
  let lab: Lab, cluster: Cluster, kubelet: FakeKubelet, stack: TestStack;

  const definitions = async () =>
    (await cluster.list<KubeObject & { spec: { config: string } }>("net-attach-def")).map(({ metadata, spec }) => {
      const { type, plugins } = JSON.parse(spec.config) as { type?: string; plugins?: { type: string }[] };
      return `${metadata.namespace}/${metadata.name} ${type ?? plugins?.map((plugin) => plugin.type).join() ?? ""}`;
    });
  const everyDefinition = [
    "default/card host-device",
    "default/fast sriov",
    "default/near bridge,tuning",
    "default/other ovs",
    "default/overlay flannel",
    "default/shared ipvlan,sbr",
    "default/tagged vlan",
    "kube-public/storage macvlan",
  ];
  const can = (app: string, verb: string, resource: string, rest: Partial<Access> = {}) =>
    cluster.can({ serviceAccount: `kube-system/${app}`, verb, resource, ...rest });

  /** For the rest of the test, the pods that ask a node's runtime do not start, and are handed to `seen`. */
  function onAsking(seen: (pod: Parameters<FakeKubelet["stalls"]>[0]) => void): void {
    kubelet.stalls = (pod) => {
      const asks = pod.metadata.labels["k8s-app"] === "multus-runtime";
      if (asks) seen(pod);
      return asks;
    };
    onTestFinished(() => void (kubelet.stalls = () => false));
  }

  beforeAll(async () => {
    lab = await Lab.create();
    cluster = await Cluster.create(lab);
    await Promise.all(["w1", "w2"].map((node) => cluster.addFakeNode(node)));
    kubelet = cluster.startFakeKubelet();
    stack = await TestStack.create({ namespace: lab.namespace, kubeconfig: cluster.kubeconfig, config: { multus } });
    await stack.up();
  });
  afterAll(async () => {
    await stack.dispose();
    await lab.dispose();
  });

  it("makes a definition of every kind, and exports what a pod needs", async () => {
    expect(await definitions()).toEqual(everyDefinition);
    expect((await cluster.get("net-attach-def", "fast")).metadata.annotations).toEqual({
      "k8s.v1.cni.cncf.io/resourceName": "example.com/fast",
    });
    const outputs = await stack.outputs<{ multus: { attachments: Record<string, MultusAttachmentOutputs> } }>();
    expect(outputs.multus.attachments.storage).toEqual({
      namespace: "kube-public",
      annotations: { "k8s.v1.cni.cncf.io/networks": '[{"name":"storage","namespace":"kube-public"}]' },
      nodeSelector: { "kube-public.multus.podnet/storage": "true" },
    });
  });

  it("has the scheduler put the test pod on the one node that has its network", async () => {
    const nodes = await cluster.list("node", { selector: "kube-public.multus.podnet/storage" });
    expect(nodes.map(({ metadata }) => metadata.name)).toEqual(["w1"]);
    expect((await cluster.get("pod", "multus-test")).spec.nodeName).toBe("w1");
  });

  it("grants Multus and whereabouts what they call, and no more", async () => {
    const definition = { group: "k8s.cni.cncf.io" };
    const lease = (name: string) => ({ group: "coordination.k8s.io", namespace: "kube-system", name });
    const granted = [
      can("multus", "get", "network-attachment-definitions", definition),
      can("multus", "update", "pods/status"),
      can("whereabouts", "update", "leases", lease("whereabouts")),
    ];
    const denied = [
      can("multus", "update", "network-attachment-definitions", definition),
      can("multus", "list", "pods"),
      can("multus", "update", "pods"),
      can("multus", "get", "secrets"),
      can("whereabouts", "update", "leases", lease("kube-scheduler")),
    ];
    expect(await Promise.all([...granted, ...denied])).toEqual([
      ...granted.map(() => true),
      ...denied.map(() => false),
    ]);
  });

  it("runs Multus first on every node, with no limit and no CNI version of its own (multus 1416, 1060)", async () => {
    const { spec } = (await cluster.get("daemonset", "multus", { namespace: "kube-system" })).spec.template;
    expect(spec).toMatchObject({ priorityClassName: "system-node-critical", tolerations: [{ operator: "Exists" }] });
    expect(JSON.stringify(spec)).not.toMatch(/"limits"|cni-version|"privileged"/);
  });

  it("previews a changed attachment as that change alone", async () => {
    const shared = { ...attachments.shared, ipam: whereabouts("fd00:57::/64") };
    stack.configure({ multus: { ...multus, attachments: { ...attachments, shared } } });
    expect((await stack.preview()).changes).toEqual(["update multus", "update multus/shared"]);
  });

  it("refuses a node that the cluster does not have, and makes no Node of it", async () => {
    const storage = { ...attachments.storage, nodes: { w1: {}, w3: {} } };
    stack.configure({ multus: { ...multus, attachments: { ...attachments, storage } } });
    expect(await stack.previewFailure()).toMatch(/w3\/must-be-in-kubectl-get-nodes[^]*'w3' does not exist/);
    expect(await cluster.exists("node", "w3")).toBe(false);
  });

  it("refuses install: false, which would delete Multus", async () => {
    stack.configure({ multus: { install: false, attachments } });
    expect(await stack.previewFailure()).toMatch(/install: is false, but this stack runs Multus.*retainOnDelete/);
  });

  it("does not wait for a dead node that is marked offline, nor ask the runtimes again", async () => {
    const asked: string[] = [];
    onAsking(({ spec }) => asked.push(spec.nodeName));
    await kubelet.kill("w2");
    onTestFinished(() => kubelet.revive("w2"));
    const nodes = { w2: { host: "192.0.2.102", offline: true } };
    await stack.configure({ multus: { ...multus, nodes, logLevel: "debug", timeoutSeconds: 120 } }).up();
    expect(asked).toEqual([]);
    const checks = await cluster.list("pod", { selector: "app.kubernetes.io/name=multus-check" });
    const running = checks.filter(({ metadata }) => !metadata.deletionTimestamp);
    expect(running.map(({ spec }) => spec.nodeName)).toEqual(["w1"]);
    await eventually(async () => {
      const agents = await cluster.list("pod", { selector: "k8s-app=multus" });
      expect(agents.find(({ spec }) => spec.nodeName === "w1")?.spec.containers[0]?.args).toContain(
        "--multus-log-level=debug",
      );
    });
  });

  it("asks the runtimes about a new folder, and says which nodes it has skipped", async () => {
    await Promise.all(["dead", "slow"].map((node) => cluster.addFakeNode(node)));
    await kubelet.kill("dead");
    onTestFinished(() => kubelet.revive("dead"));
    const answers = new Map([
      ["w1", { exitCode: 65, message: "containerd reads CNI files in /a, and not in /b. Set cniConfigDir to /a.\n" }],
      ["w2", { exitCode: 127, message: "nsenter: can't execute '/bin/sh'\n" }],
    ]);
    onAsking(({ metadata, spec }) => {
      const terminated = answers.get(spec.nodeName);
      const status = { initContainerStatuses: [{ name: "ask", state: { terminated } }] };
      const path = `/api/v1/namespaces/kube-system/pods/${metadata.name}/status`;
      if (answers.delete(spec.nodeName)) void cluster.api.request("PATCH", path, { status });
    });

    const output = await stack.configure({ multus: { ...multus, cniConfigDir: "/b", timeoutSeconds: 10 } }).upFailure();
    expect(output).toContain("cniConfigDir: on w1, containerd reads CNI files in /a");
    expect(output).toMatch(/SKIPPED .* on w2: nsenter: can't execute/);
    expect(output).toMatch(/SKIPPED .* on dead: the kubelet does not report/);
    expect(output).toMatch(/SKIPPED .* on slow: its pod gave no answer/);
    expect(JSON.stringify(await cluster.get("daemonset", "multus", { namespace: "kube-system" }))).not.toContain(
      '"/b"',
    );
    await eventually(async () => expect(await cluster.list("pod", { selector: "k8s-app=multus-runtime" })).toEqual([]));
  });

  it("keeps Multus's rights until its last pod has stopped, and then only the CRDs and what is not its own", async () => {
    const metadata = { name: "foreign", namespace: "default" };
    const spec = { config: '{"type": "ptp"}' };
    await cluster.apply({ apiVersion: "k8s.cni.cncf.io/v1", kind: "NetworkAttachmentDefinition", metadata, spec });
    kubelet.lingers = (pod) => pod.spec.nodeName === "w2" && pod.metadata.labels["k8s-app"] === "multus";
    const destroyed = stack.destroy();
    const agents = async () =>
      (await cluster.list("pod", { selector: "k8s-app=multus" })).map((pod) => pod.spec.nodeName);
    await eventually(async () => expect(await agents()).toEqual(["w2"]));
    expect(await can("multus", "get", "pods")).toBe(true);
    kubelet.lingers = () => false;
    await kubelet.sync();
    await destroyed;

    expect(await can("multus", "get", "pods")).toBe(false);
    expect(await definitions()).toEqual(["default/foreign ptp"]);
    expect(await cluster.list("node", { selector: "kube-public.multus.podnet/storage" })).toEqual([]);
  });

  it.skipIf(skipped("upstream's CRD", sharedFile("conformance", "multus-crd.yaml")))(
    "adds attachments to a cluster that has upstream's CRD, and leaves that as it is",
    async () => {
      await cluster.kubectl(["delete", "crd", crdName]);
      await cluster.apply(readFileSync(sharedPath("conformance", "multus-crd.yaml"), "utf8"));
      const before = await cluster.get("crd", crdName);
      await stack.configure({ multus: { install: false, attachments, provide: { whereabouts: false } } }).up();
      expect(await definitions()).toEqual(everyDefinition);
      expect((await cluster.get("crd", crdName)).spec).toEqual(before.spec);
      expect((await cluster.list("daemonset")).map(({ metadata }) => metadata.name)).toEqual([
        expect.stringMatching(/^multus-check-/),
      ]);
      expect((await stack.preview()).changes).toEqual([]);
    },
  );
});
