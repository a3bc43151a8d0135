// Refuses the changes to pools that would cut their pods off, and gives the steps that do not.
import { contains, parseAddress, parseCidr } from "../../../core/addresses";
import { lookUp, sortedEntries } from "../../../core/records";
import { listWords, type Report } from "../../../core/report";
import type { CalicoEncapsulation } from "../../args";
import { type CalicoPoolSpec, type CalicoSpec, familyOf, needsBird } from "../../spec";
import type { RunningAgent } from "./agent-changes";

/** A pool, as it is before this `up`. */
export interface RunningPool {
  readonly cidr: string;
  readonly encapsulation: CalicoEncapsulation;
  /** Whether nodes take the addresses of their tunnels from it. */
  readonly servesTunnels: boolean;
  /** Whether Pulumi deletes it once it leaves the args. */
  readonly isOwn: boolean;
}

/** An address, and the pod or Service that has it. */
export interface Holder {
  readonly address: string;
  readonly name: string;
}

export interface Running {
  /** By name. */
  readonly pools: Readonly<Record<string, RunningPool>>;
  // Each is read only for a change that depends on it, as a stack may lack the right to.
  readonly agent: () => Promise<RunningAgent | undefined>;
  readonly holders: () => Promise<readonly Holder[]>;
}

const numbered = (intro: string, ...steps: string[]): string =>
  [intro, ...steps.map((step, position) => `${position + 1}. ${step}`)].join("\n      ");

function within(cidr: string): (holder: Holder) => boolean {
  const range = parseCidr(cidr);
  return ({ address }) => {
    const parsed = parseAddress(address);
    return range !== undefined && parsed !== undefined && contains(range, parsed);
  };
}

const isInUse = async (cidr: string, running: Running) => (await running.holders()).some(within(cidr));

async function checkRemovals(running: Running, spec: CalicoSpec, report: Report): Promise<void> {
  // A pool that is only renamed keeps its range.
  const kept = Object.values(spec.pools).map(({ cidr }) => cidr);
  for (const [name, { cidr, isOwn }] of sortedEntries(running.pools)) {
    if (!isOwn || lookUp(spec.pools, name) || kept.includes(cidr)) continue;
    const users = (await running.holders()).filter(within(cidr));
    if (users.length === 0) continue;
    const count = users.length === 1 ? `1 address of ${cidr} is` : `${users.length} addresses of ${cidr} are`;
    const names = users.map((user) => user.name);
    const message = numbered(
      `cannot be removed, as ${count} in use, by ${listWords(names, "and", 4)}. To migrate:`,
      "Put the pool back with `disabled: true`, beside a pool that takes its place, and run `up`.",
      "Recreate the pods and Services that have its addresses.",
      "Remove the pool, and run `up`.",
    );
    report.problem(["pools", name], message);
  }
}

const tunnelOf = ({ encapsulation }: Pick<RunningPool, "encapsulation">) =>
  (["vxlan", "ipip"] as const).find((tunnel) => encapsulation.startsWith(tunnel));

/** Something that must run on every node before a pool changes, and how to start it. */
interface Need {
  readonly what: string;
  readonly how: string;
}

/** Felix drops a pool's routes as soon as it leaves VXLAN. */
async function birdNeed(pool: CalicoPoolSpec, was: RunningPool | undefined, running: Running, spec: CalicoSpec) {
  const leavesVxlan = was !== undefined && tunnelOf(was) === "vxlan";
  const felixRoutesAll = spec.felix.programClusterRoutes === "Enabled";
  if (!needsBird(pool) || !pool.uses.includes("workload") || felixRoutesAll) return undefined;
  const agent = leavesVxlan || spec.install ? await running.agent() : undefined;
  if (!agent) return undefined;
  const online = agent.nodes - Object.values(spec.nodes).filter(({ offline }) => offline).length;
  const hasStoppedHalfway = leavesVxlan && Math.min(agent.updated, agent.ready) < online;
  if (agent.backend !== "vxlan" && !hasStoppedHalfway) return undefined;
  return { what: "BIRD", how: spec.install ? 'set `backend: "bird"`' : "turn BGP on where Calico is installed" };
}

type TunnelPool = Pick<RunningPool, "cidr" | "encapsulation" | "servesTunnels">;

/** A node takes the address of its tunnel only from an enabled pool of the same family and encapsulation. */
const hasTunnelAddresses = (pool: CalicoPoolSpec, pools: readonly TunnelPool[]): boolean =>
  pools.some(
    (other) => other.servesTunnels && tunnelOf(other) === tunnelOf(pool) && familyOf(other) === familyOf(pool),
  );

function addTunnelPool(pool: CalicoPoolSpec): string {
  const blockSize = familyOf(pool) === 6 ? 128 : 32;
  const fields = `blockSize: ${blockSize}, encapsulation: "${tunnelOf(pool) ?? ""}", natOutgoing: false, uses: ["tunnel"]`;
  return `add a pool \`{ cidr, ${fields} }\` on an unused range with an address for each node`;
}

/** A pool's old routes go at once. For a new tunnel, each node must first take an address and restart Felix. */
async function tunnelNeed(pool: CalicoPoolSpec, was: RunningPool | undefined, running: Running) {
  const tunnel = tunnelOf(pool);
  if (!was || !tunnel || tunnel === tunnelOf(was)) return undefined;
  if (hasTunnelAddresses(pool, Object.values(running.pools)) || !(await isInUse(was.cidr, running))) return undefined;
  return { what: `a tunnel for ${tunnel.toUpperCase()}`, how: addTunnelPool(pool) };
}

/** When the last VXLAN pool is disabled, the nodes give their tunnels' addresses back, and Felix drops all VXLAN routes. */
async function checkVxlanStays(running: Running, spec: CalicoSpec, report: Report): Promise<void> {
  const staying: TunnelPool[] = [
    ...sortedEntries(running.pools).flatMap(([name, pool]) => (pool.isOwn || lookUp(spec.pools, name) ? [] : [pool])),
    ...Object.values(spec.pools).map((pool) => ({
      ...pool,
      servesTunnels: !pool.disabled && pool.uses.includes("tunnel"),
    })),
  ];
  for (const [name, pool] of spec.ipam?.hostLocal ? [] : sortedEntries(spec.pools)) {
    const losesAddresses = hasTunnelAddresses(pool, Object.values(running.pools)) && !hasTunnelAddresses(pool, staying);
    if (tunnelOf(pool) !== "vxlan" || !losesAddresses || !(await isInUse(pool.cidr, running))) continue;
    const cause = "has pods, but no enabled VXLAN pool would be left for the nodes' tunnels, which cuts them off.";
    report.problem(["pools", name], `${cause} Until they are gone, ${addTunnelPool(pool)}.`);
  }
}

async function checkEncapsulations(running: Running, spec: CalicoSpec, report: Report): Promise<void> {
  for (const [name, pool] of sortedEntries(spec.pools)) {
    // By its range, which stays when it is renamed.
    const was = Object.values(running.pools).find(({ cidr }) => cidr === pool.cidr);
    const all: (Need | undefined)[] = [await birdNeed(pool, was, running, spec), await tunnelNeed(pool, was, running)];
    const needs = all.filter((need) => need !== undefined);
    if (needs.length === 0) continue;
    const message = numbered(
      `${pool.encapsulation} would cut the pool's pods off, as it needs ${listWords(needs.map(({ what }) => what))} ` +
        "to be ready on every node first. Take two steps:",
      `${was ? "Leave this pool as it was" : "Leave this pool out"}, ${listWords(needs.map(({ how }) => how))}. Run \`up\`.`,
      `${was ? "Change" : "Add"} this pool, and run \`up\`.`,
    );
    report.problem(["pools", name, "encapsulation"], message);
  }
}

/** A pool outside the pods' range counts as another network's once it is disabled, although it may still have pods. */
async function checkBirdStays(running: Running, spec: CalicoSpec, report: Report): Promise<void> {
  if (!spec.install || spec.backend !== "vxlan" || (await running.agent())?.backend !== "bird") return;
  for (const [name, pool] of sortedEntries(spec.pools)) {
    if (!pool.foreign || tunnelOf(pool) || !(await isInUse(pool.cidr, running))) continue;
    report.problem(["pools", name], 'has pods whose routes come from BIRD. Set `backend: "bird"` until they are gone.');
  }
}

export async function checkPoolChanges(running: Running, spec: CalicoSpec, report: Report): Promise<void> {
  await checkRemovals(running, spec, report);
  await checkEncapsulations(running, spec, report);
  await checkVxlanStays(running, spec, report);
  await checkBirdStays(running, spec, report);
}
