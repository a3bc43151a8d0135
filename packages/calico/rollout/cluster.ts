// Reads the Calico that runs.
import type { ClusterApi } from "../../core/cluster/api";
import { hasLabels, isSilent, type LiveNode, type LivePod } from "../../core/cluster/objects";
import { linuxOnly } from "../../core/manifests/pods";
import { lookUp } from "../../core/records";
import { crdNameOf } from "../manifests/crds";
import { nodeName } from "../manifests/node";
import type { RunningAgent } from "../rules/live/agent-changes";
import { agentOf, type LiveDaemonSet } from "../rules/live/daemon-set";
import { storageApiVersion } from "../rules/upstream/objects";
import type { CalicoSpec } from "../spec";

/** Of one of Calico's cluster-wide kinds, or of an object of it. */
export const calicoPath = (kind: string, name?: string): string =>
  ["/apis", storageApiVersion, crdNameOf(kind).split(".")[0], ...(name ? [name] : [])].join("/");

export const agentPath = ({ namespace }: CalicoSpec): string =>
  `/apis/apps/v1/namespaces/${namespace}/daemonsets/${nodeName}`;

type Agent = LiveDaemonSet & {
  readonly metadata: { readonly namespace: string };
  readonly status?: Partial<Record<"desiredNumberScheduled" | "updatedNumberScheduled" | "numberReady", number>>;
};

async function backendOf(api: ClusterApi, agent: Agent): Promise<string> {
  const { value, valueFrom } = agentOf(agent)?.env?.find(({ name }) => name === "CALICO_NETWORKING_BACKEND") ?? {};
  const { name, key = "" } = valueFrom?.configMapKeyRef ?? {};
  if (name === undefined) return value ?? "bird";
  const path = `/api/v1/namespaces/${agent.metadata.namespace}/configmaps/${name}`;
  return lookUp((await api.get<{ data?: Record<string, string> }>(path))?.data, key) ?? "bird";
}

/** The image's tag says it. Where that is a digest or a name of the user's own, calico-node has stored it. */
async function versionOf(api: ClusterApi, agent: Agent): Promise<string | undefined> {
  const [, tagged] = /:v?(3\.\d+\.\d+)[^/]*$/.exec(agentOf(agent)?.image ?? "") ?? [];
  if (tagged !== undefined) return tagged;
  const stored = await api.get<{ spec?: { calicoVersion?: string } }>(calicoPath("ClusterInformation", "default"));
  return /3\.\d+\.\d+/.exec(stored?.spec?.calicoVersion ?? "")?.[0];
}

/** Whoever else installs Calico may keep it in any namespace. */
export async function readAgent(api: ClusterApi, spec: CalicoSpec): Promise<RunningAgent | undefined> {
  const [agent] = spec.install
    ? [await api.get<Agent>(agentPath(spec))]
    : await api.list<Agent>("/apis/apps/v1/daemonsets", { fieldSelector: `metadata.name=${nodeName}` });
  if (!agent) return undefined;
  const { desiredNumberScheduled: nodes = 0, updatedNumberScheduled = 0, numberReady = 0 } = agent.status ?? {};
  const [backend, version] = await Promise.all([backendOf(api, agent), versionOf(api, agent)]);
  return { backend, version, nodes, updated: updatedNumberScheduled, ready: numberReady };
}

/** An earlier installer may have kept calico-node off some nodes, by fields that the args do not show. */
async function adoptedNodes(api: ClusterApi, { adopt, install, namespace }: CalicoSpec) {
  if (!adopt || !install) return undefined;
  const pods = await api.list<LivePod>(`/api/v1/namespaces/${namespace}/pods`, {
    labelSelector: `k8s-app=${nodeName}`,
  });
  return new Set(pods.map(({ spec }) => spec.nodeName));
}

export interface Members {
  /** The nodes that can take part in a check. */
  readonly nodes: readonly LiveNode[];
  /** Those that should, but whose kubelet does not report. */
  readonly silent: readonly string[];
}

/** The nodes that Calico is to run on, in the order of their names, without those that are `offline`. */
export async function readMembers(api: ClusterApi, spec: CalicoSpec): Promise<Members> {
  const adopted = await adoptedNodes(api, spec);
  const all = (await api.list<LiveNode>("/api/v1/nodes")).filter(
    (node) =>
      hasLabels(node, { ...linuxOnly, ...spec.nodeAgent.nodeSelector }) &&
      (adopted?.has(node.metadata.name) ?? true) &&
      !lookUp(spec.nodes, node.metadata.name)?.offline,
  );
  return {
    nodes: all.filter((node) => !isSilent(node)),
    silent: all.filter(isSilent).map(({ metadata }) => metadata.name),
  };
}
