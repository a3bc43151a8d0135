// Refuses the changes that the Calico which runs would not survive.
import { contains, parseAddress, parseCidr } from "../../../core/addresses";
import { sortedEntries } from "../../../core/records";
import { listWords, type Report } from "../../../core/report";
import { type CalicoSpec, needsBird } from "../../spec";

/** The calico-node DaemonSet, as it is live. */
export interface RunningAgent {
  readonly backend: string;
  readonly version?: string;
  /** How many nodes it is for, how many have its current pod, and on how many that is ready. */
  readonly nodes: number;
  readonly updated: number;
  readonly ready: number;
}

const steps = (intro: string, ...list: string[]): string =>
  [intro, ...list.map((step, position) => `${position + 1}. ${step}`)].join("\n      ");

const minorOf = (version: string): number => Number(version.split(".")[1]);

export function checkDowngrade({ version }: RunningAgent, spec: CalicoSpec, report: Report): void {
  if (version === undefined || minorOf(spec.version) >= minorOf(version)) return;
  const change = `goes back from ${version} to ${spec.version}. Calico does not support that`;
  if (spec.allowDowngrade) report.warn(["version"], `${change}, and may not read what the later release has stored.`);
  else report.problem(["version"], `${change}. Put it back, or set allowDowngrade to true.`);
}

const offlineCount = ({ nodes }: CalicoSpec): number => Object.values(nodes).filter(({ offline }) => offline).length;

/** Whether nodes are still on VXLAN alone, also after a rollout of BIRD that has stopped halfway. */
const lacksBird = (agent: RunningAgent, spec: CalicoSpec): boolean =>
  agent.backend === "vxlan" || Math.min(agent.updated, agent.ready) < agent.nodes - offlineCount(spec);

/**
 * Felix drops a pool's routes as soon as it leaves VXLAN. So BIRD must be there first, on every node.
 *
 * @param vxlanPools The names of the live pools that use VXLAN. With etcd they are not known.
 */
export function checkBirdComesFirst(
  agent: RunningAgent,
  vxlanPools: readonly string[],
  spec: CalicoSpec,
  report: Report,
): void {
  for (const [name, pool] of sortedEntries(spec.pools).filter(([, each]) => needsBird(each))) {
    const isTooEarly = vxlanPools.includes(name) ? lacksBird(agent, spec) : spec.install && agent.backend === "vxlan";
    if (!isTooEarly) continue;
    const state = agent.backend === "vxlan" ? "calico-node does not run yet" : "is not ready on every node yet";
    const startBird = spec.install ? 'Set `backend: "bird"`, and run `up`.' : "Turn BGP on where Calico is installed.";
    report.problem(
      ["pools", name, "encapsulation"],
      steps(
        `${pool.encapsulation} gets its routes from BIRD, which ${state}. Its pods would be cut off. Take two steps:`,
        `Leave the pools as they were. ${startBird} Traffic stays on VXLAN meanwhile.`,
        "Change the pool, and run `up`.",
      ),
    );
  }
}

/** With the mesh on, the first node to start BIRD is not ready until a second one has, so the rollout would never end. */
export function checkBirdCanStart(agent: RunningAgent, spec: CalicoSpec, report: Report): void {
  const startsMesh = agent.backend !== "bird" && spec.backend === "bird" && spec.bgp.nodeMesh === true;
  if (!startsMesh || agent.nodes < 2 || spec.maxUnavailable > 1) return;
  const reason = "the first node to start BIRD is not ready until a second one has";
  report.problem(["maxUnavailable"], `1 would stall the rollout, as ${reason}. Set it to 2 or more for this \`up\`.`);
}

/** An address, and the pod or Service that has it. */
export interface Holder {
  readonly address: string;
  readonly name: string;
}

/** @param removed The range of each pool that this `up` would delete, by name. */
export function checkRemovedPools(
  removed: Readonly<Record<string, string>>,
  holders: readonly Holder[],
  spec: CalicoSpec,
  report: Report,
): void {
  const holds = (cidr: string) => {
    const range = parseCidr(cidr);
    return ({ address }: Holder) => {
      const parsed = parseAddress(address);
      return range !== undefined && parsed !== undefined && contains(range, parsed);
    };
  };
  // A pool that is only renamed keeps its range.
  const kept = Object.values(spec.pools).map(({ cidr }) => holds(cidr));
  for (const [name, cidr] of sortedEntries(removed)) {
    const users = holders.filter(holds(cidr)).filter((holder) => !kept.some((isKept) => isKept(holder)));
    if (users.length === 0) continue;
    const count = users.length === 1 ? `1 address of ${cidr} is` : `${users.length} addresses of ${cidr} are`;
    const who = listWords(
      users.map((user) => user.name),
      "and",
      4,
    );
    report.problem(
      ["pools", name],
      steps(
        `cannot be removed, as ${count} in use, by ${who}. To migrate:`,
        "Put the pool back with `disabled: true`, beside a pool that takes its place, and run `up`.",
        "Recreate the pods and Services that have its addresses.",
        "Remove the pool, and run `up`.",
      ),
    );
  }
}
