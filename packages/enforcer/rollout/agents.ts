// Waits until every living node runs the enforcer as the DaemonSet now describes it.
import type { ClusterApi } from "../../core/cluster/api";
import * as live from "../../core/cluster/objects";
import { poll } from "../../core/cluster/poll";
import { linuxOnly } from "../../core/manifests/pods";
import { listWords, type Report } from "../../core/report";
import { agentName } from "../manifests/agent";
import type { EnforcerPlan } from "../plan";
import { describeLaggards, hasCrashedSince, lagOf, type Rollout } from "../rules/rollout";
import type { EnforcerSpec } from "../spec";

export const agentPath = ({ namespace }: EnforcerSpec): string =>
  `/apis/apps/v1/namespaces/${namespace}/daemonsets/${agentName}`;

/** Pulumi does not notice a deletion by hand. Its account tells that from a kubeconfig for another cluster. */
export async function wasDeleted(api: ClusterApi, spec: EnforcerSpec): Promise<boolean> {
  if (await api.get(agentPath(spec))) return false;
  return (await api.get(`/api/v1/namespaces/${spec.namespace}/serviceaccounts/${agentName}`)) !== undefined;
}

/** The names of the nodes that are to enforce, apart from those whose kubelet does not report. */
export async function readMembers(api: ClusterApi, { nodeSelector }: EnforcerPlan) {
  const linux = (await api.list<live.LiveNode>("/api/v1/nodes")).filter((node) => live.hasLabels(node, linuxOnly));
  const all = linux.filter((node) => live.hasLabels(node, nodeSelector));
  const namesOf = (nodes: live.LiveNode[]) => nodes.map(({ metadata }) => metadata.name);
  return {
    nodes: namesOf(all.filter((node) => !live.isSilent(node))),
    silent: namesOf(all.filter(live.isSilent)),
    unselected: namesOf(linux.filter((node) => !live.hasLabels(node, nodeSelector))),
  };
}

const ours = { labelSelector: `k8s-app=${agentName}` };
const revisionLabel = "controller-revision-hash";

/** What the pods of the current template are labelled with. Undefined until the controller has seen that template. */
async function currentRevision(api: ClusterApi, spec: EnforcerSpec): Promise<string | undefined> {
  const found = await api.get<{ metadata: { generation: number }; status?: { observedGeneration?: number } }>(
    agentPath(spec),
  );
  if (!found || found.status?.observedGeneration !== found.metadata.generation) return undefined;
  const path = `/apis/apps/v1/namespaces/${spec.namespace}/controllerrevisions`;
  const revisions = await api.list<{ metadata: live.LiveMetadata; revision: number }>(path, ours);
  return revisions.sort((a, b) => b.revision - a.revision)[0]?.metadata.labels?.[revisionLabel];
}

const readAgents = (api: ClusterApi, { namespace }: EnforcerSpec): Promise<live.LivePod[]> =>
  api.list(`/api/v1/namespaces/${namespace}/pods`, ours);

/** Those of these pods that have crashed since, as they are now, by node. */
export async function readCrashed(
  api: ClusterApi,
  spec: EnforcerSpec,
  agents: ReadonlyMap<string, live.LivePod>,
): Promise<Map<string, live.LivePod>> {
  const crashed = (await readAgents(api, spec)).filter((now) => {
    const before = agents.get(now.spec.nodeName ?? "");
    return before?.metadata.name === now.metadata.name && hasCrashedSince(before, now);
  });
  return live.byNode(crashed);
}

async function readRollout(api: ClusterApi, spec: EnforcerSpec, plan: EnforcerPlan): Promise<Rollout> {
  const revision = await currentRevision(api, spec);
  const pods = await readAgents(api, spec);
  const isCurrent = ({ metadata }: live.LivePod) =>
    revision !== undefined && metadata.labels?.[revisionLabel] === revision;
  return {
    ...(await readMembers(api, plan)),
    current: live.byNode(pods.filter((pod) => isCurrent(pod) && !pod.metadata.deletionTimestamp)),
    outdated: new Set(live.byNode(pods.filter((pod) => !isCurrent(pod))).keys()),
  };
}

interface Wait {
  readonly spec: EnforcerSpec;
  readonly plan: EnforcerPlan;
  /** Tells the user something while the wait is still on. */
  readonly advise: (text: string) => void;
}

/** @returns Each living node's pod, by node. */
export async function awaitAgents(
  api: ClusterApi,
  { spec, plan, advise }: Wait,
  report: Report,
): Promise<Map<string, live.LivePod>> {
  const isDone = (rollout: Rollout) => rollout.nodes.every((node) => lagOf(rollout, node) === undefined);
  const wait = (seconds: number) => poll(seconds, () => readRollout(api, spec, plan), isDone);

  const quietSeconds = Math.min(90, spec.timeoutSeconds / 2);
  let rollout = await wait(quietSeconds);
  if (!isDone(rollout)) {
    advise(["Still waiting:", ...describeLaggards(rollout, spec)].join("\n  - "));
    rollout = await wait(spec.timeoutSeconds - quietSeconds);
  }

  const { nodes, silent, unselected, current } = rollout;
  if (unselected.length > 0) {
    report.warn(["nodeAgent", "nodeSelector"], `leaves out ${listWords(unselected)}, where no policy is enforced.`);
  }
  if (silent.length > 0) {
    report.warn(
      ["verify"],
      `leaves out ${listWords(silent)}, whose kubelet does not report. Delete a node that is gone.`,
    );
  }
  if (nodes.length === 0) {
    const cure = "Make the component depend on the nodes, and compare nodeAgent.nodeSelector with their labels.";
    report.problem(["verify"], `finds no node that could enforce. ${cure}`);
  }
  for (const text of describeLaggards(rollout, spec)) report.problem(["verify"], text);
  return new Map([...current].filter(([node]) => nodes.includes(node)));
}
