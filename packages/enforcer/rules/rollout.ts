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

export function lagOf({ current, outdated }: Rollout, node: string): Lag | undefined {
  const pod = current.get(node);
  if (!pod) return outdated.has(node) ? "outdated" : "missing";
  if (isReady(pod)) return undefined;
  return hasCrashed(pod) ? "crashing" : "failing";
}

function describe(
  lag: Lag,
  nodes: readonly [string, ...string[]],
  rollout: Rollout,
  { namespace, failOpen }: EnforcerSpec,
): string {
  const where = listWords(nodes);
  const reason = `On ${nodes[0]}: ${troubleOf(rollout.current.get(nodes[0])) ?? "its kubelet gives no reason"}.`;
  switch (lag) {
    case "failing":
      return `the enforcer does not start on ${where}. ${reason}`;
    case "crashing":
      return `the enforcer crashes on ${where}. ${reason}${failOpen ? "" : ` ${removalIsNoCure}`}`;
    case "missing":
      return (
        `the enforcer has no pod on ${where}. \`kubectl -n ${namespace} describe daemonset ${agentName}\` tells whether ` +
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
