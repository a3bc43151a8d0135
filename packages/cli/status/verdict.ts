// What the hosts' answers add up to.
import { titleOf } from "../../core/insights/instance";
import type { Pair } from "../../core/insights/tables";
import { entryOf, mapRecord, sortedEntries } from "../../core/records";
import { listWords } from "../../core/report";
import { shellQuote } from "../../core/scripts";
import { formatTable } from "../table";
import type { Deployed } from "./deployed";
import { parts } from "../../core/insights/fingerprints";
import type { NodeStatus } from "./inspect";

export interface Inspected extends Deployed {
  readonly statuses: Record<string, NodeStatus>;
}

const driftOf = (status: NodeStatus): string[] => parts.filter((part) => /differs|missing/.test(status[part] ?? ""));

const isAtFault = (status: NodeStatus): boolean => status.faults.length + driftOf(status).length > 0;

/** A rollout that was cut off after its commit is not in the state. So a host that has missed it is the one that matches. */
export function withStragglersNamed(statuses: Record<string, NodeStatus>): Record<string, NodeStatus> {
  const ahead = sortedEntries(statuses).flatMap(([node, status]) =>
    status.confirmed && status.view === "differs" ? node : [],
  );
  const fault = `it has missed a rollout that ${listWords(ahead)} confirmed`;
  return mapRecord(statuses, (status) =>
    ahead.length > 0 && status.confirmed === false && status.view === "same"
      ? { ...status, health: "unhealthy", faults: [...status.faults, fault] }
      : status,
  );
}

export const isHealthy = ({ statuses }: Inspected): boolean =>
  Object.values(statuses).every((status) => !isAtFault(status) && status.deadPeers.length === 0);

export function deadPairsOf({ statuses }: Inspected): Pair[] {
  const pairs = sortedEntries(statuses).flatMap(([node, { deadPeers }]) =>
    deadPeers.map((peer): Pair => (node < peer ? [node, peer] : [peer, node])),
  );
  return [...new Map(pairs.map((pair) => [pair.join(), pair])).values()];
}

/** The nodes with a fault of their own, and one end of each dead pair that none of those explains. */
function suspectsOf(inspected: Inspected): Set<string> {
  const { statuses } = inspected;
  const suspects = new Set(Object.keys(statuses).filter((node) => isAtFault(entryOf(statuses, node))));
  const deadPeersOf = (node: string) => statuses[node]?.deadPeers.length ?? 0;
  for (const [a, b] of deadPairsOf(inspected)) {
    if (!suspects.has(a) && !suspects.has(b)) suspects.add(deadPeersOf(b) > deadPeersOf(a) ? b : a);
  }
  return suspects;
}

/** Pulumi sees no change in a host, so the steps of each suspect are replaced. That runs them again, and deletes nothing. */
export function repairCommand(all: readonly Inspected[], stack: string | undefined): string | undefined {
  if (all.every(isHealthy)) return undefined;
  const steps = all.flatMap((inspected) => {
    const suspects = suspectsOf(inspected);
    return inspected.nodes.filter(({ name }) => suspects.has(name)).flatMap((node) => node.steps);
  });
  const options = steps.map((step) => `--replace ${shellQuote(`**::${step}`)}`);
  return ["pulumi up", ...(stack ? [`--stack ${shellQuote(stack)}`] : []), ...options].join(" ");
}

function problemsOf(node: string, status: NodeStatus): string[] {
  const drift = driftOf(status);
  return [
    ...(drift.length > 0 ? [`its ${listWords(drift)} ${drift.length > 1 ? "are" : "is"} not as in the state`] : []),
    ...status.faults,
    ...(status.reachable === false
      ? ["a repair has to log in. If the machine is down, set `offline` on it instead"]
      : []),
    ...(status.deadPeers.length > 0 ? [`its pods do not reach those of ${listWords(status.deadPeers)}`] : []),
  ].map((problem) => `${node}: ${problem}`);
}

export function describe({ component, statuses }: Inspected): string {
  const rows = mapRecord(statuses, ({ reachable, health, program, view, key }) => ({
    reachable: reachable === null ? undefined : reachable ? "yes" : "no",
    health,
    program,
    view,
    key,
  }));
  const problems = sortedEntries(statuses).flatMap(([node, status]) => problemsOf(node, status));
  return [titleOf(component), formatTable("node", rows), ...(problems.length > 0 ? ["", ...problems] : [])].join("\n");
}
