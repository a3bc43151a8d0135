// The real Kubernetes provider on a real API server. The nodes are fake, so the test answers for the probes.
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { Cluster, type FakeKubelet, type Kinds, needsCluster } from "../../support/cluster";
import { networkPolicy, probeObjects } from "../../support/enforcer";
import { eventually, Lab } from "../../support/lab";
import { killAll } from "../../support/rollout";
import { skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";

const enforcer = { version: "1.1.1" };
const name = "kube-network-policies";
const system = { namespace: "kube-system" };

const serving = { phase: "Running", podIP: "198.18.0.9", conditions: [{ type: "Ready", status: "True" }] };
const container = { name: "client", image: "busybox", imageID: "", ready: false, restartCount: 0 };
const endedWith = (message: string) => ({
  phase: "Succeeded",
  containerStatuses: [{ ...container, state: { terminated: { exitCode: 0, message } } }],
});

describe.skipIf(skipped("the enforcer on an API server", ...needsCluster))("NetworkPolicyEnforcer", () => {
  let lab: Lab, cluster: Cluster, kubelet: FakeKubelet, stack: TestStack;
  /** What the client on each node ends with. One that has no entry never starts. */
  let lastWords: Partial<Record<string, string>>;
  let probes: Map<string, Kinds["pod"]>;

  const configured = (changes: object = {}) => stack.configure({ enforcer: { ...enforcer, ...changes } });
  const probesAreGone = () => eventually(async () => expect(await probeObjects(cluster)).toEqual([]));

  /** Gives a probe its status, in place of the fake kubelet. */
  function answerAsProbe(pod: Kinds["pod"]): boolean {
    const { labels, namespace, name: podName } = pod.metadata;
    const app = labels["k8s-app"] ?? "";
    if (!app.startsWith("enforcer-probe")) return false;
    probes.set(`${app} ${pod.spec.nodeName}`, pod);
    const message = lastWords[pod.spec.nodeName];
    const status = app.endsWith("server") ? serving : message && endedWith(message);
    if (status) void cluster.api.request("PATCH", `/api/v1/namespaces/${namespace}/pods/${podName}/status`, { status });
    return true;
  }

  beforeAll(async () => {
    lab = await Lab.create();
    cluster = await Cluster.create(lab);
    await cluster.addFakeNode("w1");
    await cluster.addFakeNode("w2", { taints: [{ key: "dedicated", effect: "NoExecute" }] });
    await cluster.addFakeNode("windows", { labels: { "kubernetes.io/os": "windows" } });
    kubelet = cluster.startFakeKubelet();
    stack = await TestStack.create({ namespace: lab.namespace, kubeconfig: cluster.kubeconfig });
  });
  beforeEach(() => {
    lastWords = { w1: "enforced\n", w2: "enforced\n" };
    probes = new Map();
    kubelet.stalls = answerAsProbe;
  });
  afterAll(async () => {
    await stack.dispose();
    await lab.dispose();
  });

  it("probes every Linux node in `up`, and none in a preview, which then has no change", async () => {
    await configured().up();
    expect([...probes.keys()].sort().join()).toBe(
      "enforcer-probe-client w1,enforcer-probe-client w2,enforcer-probe-server w1,enforcer-probe-server w2",
    );
    expect(await stack.outputs()).toEqual({ enforcer: { ready: true } });
    await probesAreGone();
    probes.clear();
    expect((await stack.preview()).changes).toEqual([]);
    expect(probes.size).toBe(0);
  });

  it("may watch what policies select, and nothing else", async () => {
    const can = (verb: string, resource: string, group?: string) =>
      cluster.can({ serviceAccount: `kube-system/${name}`, verb, resource, group });
    const granted = [
      can("watch", "pods"),
      can("list", "namespaces"),
      can("watch", "networkpolicies", "networking.k8s.io"),
    ];
    const denied = [
      can("update", "pods"),
      can("list", "secrets"),
      can("delete", "networkpolicies", "networking.k8s.io"),
    ];
    expect([await Promise.all(granted), await Promise.all(denied)]).toEqual([
      [true, true, true],
      [false, false, false],
    ]);
  });

  it("takes no failed probe for a refusal, names a policy that lets them through, and has probes that Pod Security's strictest level admits", async () => {
    const label = (change: string) => cluster.kubectl(["label", "namespace", "kube-system", change]);
    await label("pod-security.kubernetes.io/enforce=restricted");
    const peers = [{ podSelector: {} }];
    const rules = { policyTypes: ["Ingress", "Egress"], ingress: [{ from: peers }], egress: [{ to: peers }] };
    await cluster.apply(networkPolicy("neighbours", { podSelector: {}, ...rules }, "kube-system"));
    onTestFinished(async () => {
      await label("pod-security.kubernetes.io/enforce-");
      await cluster.kubectl(["delete", "networkpolicy", "neighbours", "--namespace=kube-system"]);
    });
    lastWords = { w1: "open\n", w2: "sh: wget: not found\n" };
    const output = await stack.upFailure();
    expect(output).toMatch(/denies passes on w1\. Policies add up, and neighbours in kube-system .*CONFIG_NFT_QUEUE/);
    expect(output).toMatch(/no result on w2, .* On w2: sh: wget: not found\./);
    await probesAreGone();
  });

  it("blames an enforcer that crashes during the check, whatever the probes find", async () => {
    const agents = await cluster.list("pod", system);
    const crash = { ...container, restartCount: 1, lastState: { terminated: { exitCode: 137, reason: "OOMKilled" } } };
    lastWords = {};
    const up = stack.upFailure();
    await eventually(() => probes.has("enforcer-probe-server w1"), { timeout: 200_000 });
    for (const { metadata } of agents.filter((pod) => pod.metadata.labels["k8s-app"] === name)) {
      const status = { containerStatuses: [{ ...crash, name, ready: true }] };
      await cluster.api.request("PATCH", `/api/v1/namespaces/kube-system/pods/${metadata.name}/status`, { status });
    }
    lastWords = { w1: "open\n", w2: "enforced\n" };
    await kubelet.sync();
    const output = await up;
    expect(output).toMatch(/crashes on w\d and w\d\. On w\d: OOMKilled\. Removing .*nft delete table/);
    expect(output).not.toContain("CONFIG_NFT_QUEUE");
  });

  it("names the Linux nodes that its selector leaves unfiltered", async () => {
    await cluster.kubectl(["label", "node", "w1", "enforces=true"]);
    const output = await configured({ nodeAgent: { nodeSelector: { enforces: "true" } } }).up();
    expect(output).toContain("nodeAgent.nodeSelector: leaves out w2, where no policy is enforced.");
    expect(await configured().up()).not.toContain("leaves out");
  });

  it("fails once the DaemonSet is deleted by hand, with a cure that works", async () => {
    await cluster.kubectl(["delete", "daemonset", name, "--namespace=kube-system", "--cascade=foreground"]);
    expect(await stack.upFailure()).toMatch(/DaemonSet has been deleted, so no node enforces .*up --refresh/);
    await stack.pulumi(["up", "--refresh", "--yes", "--skip-preview"]);
    expect(await cluster.exists("daemonset", name, system)).toBe(true);
  });

  it("has the cluster remove the probes of an `up` that was killed", async () => {
    lastWords = {};
    const up = stack.startUp();
    await eventually(() => probes.has("enforcer-probe-client w2"), { timeout: 200_000 });
    await killAll(up);
    expect(await probeObjects(cluster)).toHaveLength(6);

    const [job] = await cluster.list("job", system);
    expect(job?.spec.activeDeadlineSeconds).toBeLessThan(600);
    // Brings the deadline forward.
    const path = `/apis/batch/v1/namespaces/kube-system/jobs/${job?.metadata.name ?? ""}`;
    await cluster.api.request("PATCH", path, { spec: { activeDeadlineSeconds: 1 } });
    await probesAreGone();
    await stack.pulumi(["cancel", "--yes"]);
  });

  it("does not let the old pods pass for an update that does not start, and passes its revert", async () => {
    kubelet.stalls = (pod) => pod.spec.containers[0]?.image.endsWith("v1.9.9") ?? false;
    const output = await configured({ version: "1.9.9", timeoutSeconds: 10 }).upFailure();
    expect(output).toMatch(/verify: the enforcer does not start on w\d\./);
    expect(output).toMatch(/verify: the update has not reached w\d\./);
    kubelet.stalls = answerAsProbe;
    await configured().up();
  });

  it("leaves out a dead node, and says when that holds an update up", async () => {
    await kubelet.kill("w2");
    onTestFinished(() => kubelet.revive("w2"));
    const [pod] = (await cluster.list("pod", system)).filter(({ spec }) => spec.nodeName === "w2");
    await cluster.api.request("PATCH", `/api/v1/namespaces/kube-system/pods/${pod?.metadata.name ?? ""}/status`, {
      status: { conditions: [{ type: "Ready", status: "False" }] },
    });
    expect(await configured({ metrics: true, timeoutSeconds: 10 }).upFailure()).toMatch(
      /has not reached w1\. .*delete w2, or raise/,
    );
    expect(await configured({ metrics: true, maxUnavailable: 2 }).up()).toContain("leaves out w2, whose kubelet");
  });

  it("refuses a second stack, and names the first", async () => {
    const options = { namespace: lab.namespace, kubeconfig: cluster.kubeconfig, config: { enforcer } };
    const second = await TestStack.create({ ...options, name: "second" });
    onTestFinished(() => second.dispose());
    expect(await second.upFailure()).toMatch(
      /kube-network-policies belongs to urn:pulumi:test::\S+\. Remove it there first\. /,
    );
    await second.destroy();
    expect(await cluster.exists("daemonset", name, system)).toBe(true);
  });

  it("moves to another namespace with never two pods on a node", async () => {
    let most = 0;
    const counts: Promise<unknown>[] = [];
    kubelet.stalls = (pod) => {
      const pods = cluster.api.request<{ items: unknown[] }>("GET", `/api/v1/pods?labelSelector=k8s-app=${name}`);
      counts.push(pods.then(({ items }) => (most = Math.max(most, items.length))));
      return answerAsProbe(pod);
    };
    await configured({ namespace: "kube-public" }).up();
    await Promise.all(counts);
    expect(most).toBe(2);
    expect(await cluster.can({ serviceAccount: `kube-public/${name}`, verb: "list", resource: "pods" })).toBe(true);
  });

  it("keeps its rights until its pods have stopped, and then leaves nothing", async () => {
    let isStopping = false;
    kubelet.lingers = (pod) => pod.metadata.labels["k8s-app"] === name && (isStopping = true);
    const destroyed = stack.destroy();
    await eventually(() => isStopping, { timeout: 200_000 });
    expect(await cluster.exists("clusterrolebinding", name)).toBe(true);
    kubelet.lingers = () => false;
    await kubelet.sync();
    await destroyed;
    const kinds = "daemonsets,pods,serviceaccounts,clusterroles,clusterrolebindings,namespaces";
    expect(await cluster.kubectl(["get", kinds, "--all-namespaces", "--output=yaml"])).not.toContain(name);
  });
});
