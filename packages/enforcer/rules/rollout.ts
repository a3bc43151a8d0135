// Says why a node does not run the enforcer yet.
import { isReady, type LivePod, troubleOf } from "../../core/cluster/objects";
import { groupBy } from "../../core/records";
import { listWords } from "../../core/report";
import { agentName } from "../manifests/agent";
import type { EnforcerSpec } from "../spec";
import { removalIsNoCure } from "./leftovers";

export interface Rollout {
  readonly nodes: readonly string[];
  /** The nodes whose kubelet does not report. */
  readonly silent: readonly string[];
  /** The Linux nodes that `nodeAgent.nodeSelector` leaves out. */
  readonly unselected: readonly string[];
  /** The pods of the DaemonSet's current template, by node. */
  readonly current: ReadonlyMap<string, LivePod>;
  /** The nodes with a pod of an earlier template. */
  readonly outdated: ReadonlySet<string>;
}

type Lag = "failing" | "crashing" | "outdated" | "missing";

const hasCrashed = ({ status }: LivePod): boolean =>
  status?.containerStatuses?.some(({ state, lastState }) => state?.terminated ?? lastState?.terminated) ?? false;

const restartsOf = ({ status }: LivePod): number => status?.containerStatuses?.[0]?.restartCount ?? 0;

/** Between two crashes a pod is Ready, so a second look must tell. `before` was Ready. */
export const hasCrashedSince = (before: LivePod, now: LivePod): boolean =>
  restartsOf(now) > restartsOf(before) || (!isReady(now) && hasCrashed(now));

const reasonOn = (node: string, pod: LivePod | undefined): string =>
  `On ${node}: ${troubleOf(pod) ?? "its kubelet gives no reason"}.`;

/** @param pod That of the first node. */
export function describeCrash(
  nodes: readonly [string, ...string[]],
  pod: LivePod | undefined,
  spec: EnforcerSpec,
): string {
  const removal = spec.failOpen ? "" : ` ${removalIsNoCure}`;
  return `the enforcer crashes on ${listWords(nodes)}. ${reasonOn(nodes[0], pod)}${removal}`;
}

export function lagOf({ current, outdated }: Rollout, node: string): Lag | undefined {
  const pod = current.get(node);
  if (!pod) return outdated.has(node) ? "outdated" : "missing";
  if (isReady(pod)) return undefined;
  return hasCrashed(pod) ? "crashing" : "failing";
}

function describe(lag: Lag, nodes: readonly [string, ...string[]], rollout: Rollout, spec: EnforcerSpec): string {
  const where = listWords(nodes);
  const pod = rollout.current.get(nodes[0]);
  switch (lag) {
    case "failing":
      return `the enforcer does not start on ${where}. ${reasonOn(nodes[0], pod)}`;
    case "crashing":
      return describeCrash(nodes, pod, spec);
    case "missing":
      return (
        `the enforcer has no pod on ${where}. \`kubectl -n ${spec.namespace} describe daemonset ${agentName}\` tells whether ` +
        "Pod Security or a quota refuses it. If not, the node has no room for it."
      );
    case "outdated": {
      const cure =
        rollout.silent.length > 0
          ? `Each dead node uses up one of maxUnavailable: delete ${listWords(rollout.silent)}, or raise that.`
          : "It goes on as the restarted pods turn ready. If it only needs more time, raise timeoutSeconds.";
      return `the update has not reached ${where}. ${cure}`;
    }
  }
}

/** One sentence for each kind of lag. */
export const describeLaggards = (rollout: Rollout, spec: EnforcerSpec): string[] =>
  groupBy(rollout.nodes, (node) => lagOf(rollout, node)).flatMap((nodes) => {
    const lag = lagOf(rollout, nodes[0]);
    return lag ? describe(lag, nodes, rollout, spec) : [];
  });
