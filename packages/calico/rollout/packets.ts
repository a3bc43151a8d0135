// Starts a probe pod on each node, tells each where to send, and collects what they find.
import type { ClusterApi } from "../../core/cluster/api";
import { NodePods } from "../../core/cluster/node-pods";
import * as live from "../../core/cluster/objects";
import { poll } from "../../core/cluster/poll";
import { listWords, type Report } from "../../core/report";
import { probeName, probePod, probeTargetsKey } from "../manifests/probe";
import type { CalicoObject } from "../plan/objects";
import { servesAnyPod } from "../rules/blocks";
import { checkProbes, type Probe, ringOf, targetsOf } from "../rules/live/packets";
import { storageApiVersion } from "../rules/upstream/objects";
import type { CalicoSpec } from "../spec";
import { calicoPath } from "./cluster";

const noPoolForNode = /no configured Calico pools for node|cannot find a qualified ippool/;

const noPool = "no pool serves the probe pod there";

/** Why a node is left out through no fault of the network. */
function excuseOf(pod: live.LivePod | undefined, warning = ""): string | undefined {
  if (!pod) return "the node or its probe pod was deleted";
  if (/^(OutOf|Evicted|NodeShutdown)/.test(pod.status?.reason ?? "")) return "the kubelet takes no more pods";
  if (live.lastWordsOf(pod)?.includes("executable file not found")) return "images.node has no bash";
  return noPoolForNode.test(warning) ? noPool : undefined;
}

const hasStarted = (pod: live.LivePod | undefined): boolean =>
  pod?.status?.phase === "Running" && live.addressesOf(pod).length > 0;

async function startedProbes(pods: NodePods, spec: CalicoSpec, { nodes, startSeconds }: PacketCheck, report: Report) {
  async function look() {
    const found = await pods.read();
    const isWaiting = [...found.values()].some((pod) => !hasStarted(pod));
    const warnings = isWaiting ? await pods.warnings() : new Map<string, string>();
    return nodes.map((node) => {
      const [pod, warning] = [found.get(node.metadata.name), warnings.get(node.metadata.name)];
      const cause = pod && (live.lastWordsOf(pod) ?? pod.status?.message ?? warning);
      return { node, pod, cause, excuse: hasStarted(pod) ? undefined : excuseOf(pod, warning) };
    });
  }
  const starts = await poll(startSeconds, look, (all) =>
    all.every(({ pod, excuse }) => excuse !== undefined || hasStarted(pod) || (pod && live.hasEnded(pod))),
  );

  const namesOf = (some: typeof starts) => listWords(some.map(({ node }) => node.metadata.name));
  for (const reason of new Set(starts.flatMap(({ excuse }) => excuse ?? []))) {
    const excused = starts.filter(({ excuse }) => excuse === reason);
    report.warn(["verify"], `sends no packet to or from ${namesOf(excused)}: ${reason}.`);
  }
  const servesAnyNamespace = Object.values(spec.pools).some(
    (pool) => servesAnyPod(pool) && pool.namespaceSelector === undefined,
  );
  if (servesAnyNamespace && starts.length > 0 && starts.every(({ excuse }) => excuse === noPool)) {
    report.problem(["pools"], "give pods an address on no node. Compare each nodeSelector with the nodes' labels.");
  }
  const stuck = starts.filter(({ pod, excuse }) => excuse === undefined && !hasStarted(pod));
  if (stuck[0]) {
    const { node, cause = "its kubelet gives no reason" } = stuck[0];
    const cure = "Check that the runtime there reads cni.configDir and cni.binDir, and read calico-node's log.";
    report.problem(
      ["verify"],
      `no pod starts on ${namesOf(stuck)}. On ${node.metadata.name}: ${cause.replace(/[.\s]+$/, "")}. ${cure}`,
    );
  }
  return starts.flatMap(({ node, pod }): Probe[] =>
    pod && hasStarted(pod)
      ? [{ node: node.metadata.name, nodeAddress: live.internalAddressesOf(node)[0], addresses: live.addressesOf(pod) }]
      : [],
  );
}

async function runProbes(pods: NodePods, probes: readonly Probe[], seconds: number): Promise<Probe[]> {
  await Promise.all(
    ringOf(probes).map(([from, to]) => pods.annotate(from.node, { [probeTargetsKey]: targetsOf(from, to).join(" ") })),
  );
  const isDone = (pod: live.LivePod | undefined) => !pod || live.isReady(pod) || live.hasEnded(pod);
  const found = await poll(
    seconds,
    () => pods.read(),
    (all) => probes.every(({ node }) => isDone(all.get(node))),
  );
  return probes.map((probe) => {
    const pod = found.get(probe.node);
    if (!pod) return { ...probe, failures: "it was deleted." };
    if (live.isReady(pod)) return probe;
    return { ...probe, failures: live.lastWordsOf(pod) ?? pod.status?.message ?? `it was not done in ${seconds} s.` };
  });
}

export interface PacketCheck {
  readonly nodes: readonly live.LiveNode[];
  /** Written for the time of the check, and removed in the reverse order. */
  readonly objects: readonly CalicoObject<object>[];
  readonly startSeconds: number;
  /** How long the probes try, while routes and policies arrive. */
  readonly sendSeconds: number;
}

export async function checkPackets(api: ClusterApi, spec: CalicoSpec, check: PacketCheck, report: Report) {
  const { nodes, objects, startSeconds, sendSeconds } = check;
  // At worst, a kubelet shows a pod its new annotation after a minute and a half.
  const resultSeconds = sendSeconds + 100;
  const setup = {
    namespace: spec.namespace,
    app: probeName,
    nodes: nodes.map(({ metadata }) => metadata.name),
    spec: probePod(spec, sendSeconds),
    lifetimeSeconds: startSeconds + resultSeconds + 60,
  };
  try {
    for (const { kind, name, spec: fields } of objects) {
      await api.apply(calicoPath(kind, name), {
        apiVersion: storageApiVersion,
        kind,
        metadata: { name },
        spec: fields,
      });
    }
    await NodePods.during(api, setup, async (pods) => {
      const probes = await startedProbes(pods, spec, check, report);
      if (probes.length > 1) checkProbes(await runProbes(pods, probes, resultSeconds), spec, report);
    });
  } finally {
    for (const { kind, name } of objects.toReversed()) await api.delete(calicoPath(kind, name));
  }
}
