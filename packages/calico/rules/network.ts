// The rules about ranges, pools and MTUs.
import { overlaps, parseAddress, parseCidr, specialUse } from "../../core/addresses";
import { duplicates, lookUp, sortedEntries } from "../../core/records";
import { listWords, type Report } from "../../core/report";
import { plainText } from "../../core/shape";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../args";
import { ipPool } from "../plan/objects";
import type { CalicoPoolSpec, CalicoSpec } from "../spec";
import { familyOf, isInPodRange } from "../spec/pools";
import { warnOfFewBlocks } from "./blocks";
import { overlapFinder } from "./ranges";
import { checkIpPool, overlappingPools } from "./upstream/pool";

export const families = [
  { family: 4, pods: "podCidr", services: "serviceCidr", detection: "addressDetection" },
  { family: 6, pods: "podCidrV6", services: "serviceCidrV6", detection: "addressDetectionV6" },
] as const;

const poolArgNames = {
  ipipMode: "encapsulation",
  vxlanMode: "encapsulation",
  allowedUses: "uses",
  disableBGPExport: "disableBgpExport",
};

export const isForPods = (pool: CalicoPoolSpec): boolean => !pool.uses.includes("loadBalancer") && !pool.foreign;

export const podPoolFinder = ({ pools }: CalicoSpec) =>
  overlapFinder(sortedEntries(pools).flatMap(([name, pool]) => (isForPods(pool) ? { name, cidr: pool.cidr } : [])));

/** Finds what is wrong with the address of a machine. Text that is no address, such as a DNS name, passes. */
export function machineAddressRule(spec: CalicoSpec): (text: string | undefined) => string | undefined {
  const keys = families.flatMap(({ pods, services }) => [pods, services]);
  const rangeAt = overlapFinder(keys.map((name) => ({ name, cidr: spec[name] ?? "" })));
  const poolAt = podPoolFinder(spec);
  return (text) => {
    const address = parseAddress(text);
    if (!address) return undefined;
    const [range, pool] = [rangeAt(address), poolAt(address)];
    const taken = range ? `${range.name} (${range.cidr})` : pool && `the pool ${pool.name} (${pool.cidr})`;
    return taken && `lies inside ${taken}, so pods could not reach it. Choose a range that no machine is in.`;
  };
}

function checkRanges(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  if (families.every(({ pods }) => spec[pods] === undefined && report.isSound(pods))) {
    report.problem(["podCidr"], "is required. Set it, or podCidrV6 for a cluster with IPv6 only.");
    return;
  }
  for (const { pods, services, detection } of families) {
    for (const key of [services, detection]) {
      if (args[key] === undefined || spec[pods] !== undefined || !report.isSound(pods)) continue;
      report.problem([key], `is for a family that has no pod range. Set ${pods}, or leave this out.`);
    }
    for (const key of [pods, services]) {
      const range = parseCidr(spec[key]);
      const special = range && specialUse(range);
      if (special) report.problem([key], `${spec[key] ?? ""} overlaps ${special}. Choose a range that can be routed.`);
    }
  }
}

function checkPlacement(
  pool: CalicoPoolSpec,
  given: CalicoPoolArgs | undefined,
  spec: CalicoSpec,
  report: Report,
): void {
  const range = parseCidr(pool.cidr);
  if (!range || pool.foreign) return;
  const { pods, services } = families[range.family === 4 ? 0 : 1];
  const serviceRange = parseCidr(spec[services]);
  if (serviceRange && overlaps(range, serviceRange)) {
    report.problem([], `${pool.cidr} overlaps ${services} (${spec[services] ?? ""}). Keep pods and services apart.`);
  }
  if (!isForPods(pool) || !report.root.isSound(pods) || isInPodRange(pool, spec)) return;
  const podRange = spec[pods];
  if (podRange === undefined) {
    report.problem([], `${pool.cidr} is IPv${range.family}, and ${pods} is not set. Set it.`);
    return;
  }
  const outside = `${pool.cidr} is not inside ${pods} (${podRange}), where kube-proxy expects pods.`;
  if (given?.encapsulation === undefined || given.natOutgoing === undefined) {
    // Their defaults would change on the day that the pool is disabled, and cut off the pods that it still has.
    const cure = "Move it there, or state its encapsulation and natOutgoing. If it is another network's, set disabled.";
    report.problem([], `${outside} ${cure}`);
  } else if (pool.uses.includes("workload")) {
    const risk = "kube-proxy masquerades this pool's packets to services, so policies see the node's address.";
    report.warn([], `${outside} ${risk} Move it there, or widen that range.`);
  }
}

function checkPools(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  const pools = sortedEntries(spec.pools);
  for (const [name, pool] of pools) {
    // A default pool has no place in the args, so its faults are those of the range that it is made from.
    const source = families[name.endsWith("-ipv6") ? 1 : 0].pods;
    const place = args.pools ? report.at("pools", name).withNames(poolArgNames) : report.withNames({ cidr: source });
    const here = place.withoutEchoes();
    const range = parseCidr(pool.cidr);
    if (args.pools || (range && !specialUse(range))) checkIpPool(ipPool(pool), here);
    checkPlacement(pool, lookUp(args.pools, name), spec, here.at("cidr"));
  }
  if (!args.pools) return;
  for (const { name, message } of overlappingPools(pools.map(([name, { cidr }]) => ({ name, cidr })))) {
    report.problem(["pools", name, "cidr"], message);
  }

  const isWhole = report.isSound("pools") && !report.problems.some(({ path }) => path.startsWith("pools"));
  for (const { family, pods } of spec.install && !spec.ipam?.hostLocal && isWhole ? families : []) {
    if (parseCidr(spec[pods])?.family !== family) continue;
    const active = pools.map(([, pool]) => pool).filter((pool) => familyOf(pool) === family && !pool.disabled);
    const needsTunnelAddress = (spec.wireguard ?? false) || active.some((pool) => pool.encapsulation !== "none");
    const vxlan = active.filter((pool) => pool.encapsulation.startsWith("vxlan"));
    if (!active.some((pool) => pool.uses.includes("workload"))) {
      report.problem(["pools"], `has no enabled pool for pods in ${pods}, so no pod could start. Add or enable one.`);
    } else if (needsTunnelAddress && !active.some((pool) => pool.uses.includes("tunnel"))) {
      report.problem(["pools"], `has no enabled IPv${family} pool for the nodes' tunnels. Add "tunnel" to one's uses.`);
    } else if (vxlan.length > 0 && !vxlan.some((pool) => pool.uses.includes("tunnel"))) {
      const risk = `Nodes get no IPv${family} address for VXLAN, and so no routes to the pods of a VXLAN pool.`;
      report.warn(["pools"], `has no VXLAN pool with the use "tunnel". ${risk} Add one.`);
    }
  }
}

/** For the addresses that are known: the others are checked when they are. */
export function checkMachines(nodes: CalicoNetworkArgs["nodes"], spec: CalicoSpec, report: Report): void {
  const faultOf = machineAddressRule(spec);
  const machines = sortedEntries(nodes).map(([name, { host, address }]) => ({
    name,
    host: plainText(host),
    address: plainText(address),
  }));
  for (const machine of machines) {
    for (const key of machine.host === machine.address ? (["address"] as const) : (["address", "host"] as const)) {
      const fault = faultOf(machine[key]);
      if (fault) report.problem(["nodes", machine.name, key], `${machine[key] ?? ""} ${fault}`);
    }
  }
  for (const [{ name, address = "" }, ...others] of duplicates(machines, (machine) =>
    parseAddress(machine.address)?.first.toString(),
  )) {
    const names = listWords(others.map((other) => other.name));
    report.problem(["nodes", name, "address"], `${address} is also the address of ${names}. Give each node its own.`);
  }
}

function checkMtu(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  const key = args.podMtu === undefined ? "underlayMtu" : "podMtu";
  if (args.podMtu !== undefined && args.underlayMtu !== undefined) {
    report.problem(["podMtu"], "follows from underlayMtu. Keep one of them.");
  } else if (spec.podCidrV6 !== undefined && spec.podMtu !== undefined && spec.podMtu < 1280 && report.isSound(key)) {
    report.problem(
      [key],
      `leaves pods an MTU of ${spec.podMtu}, and IPv6 needs 1280. Raise it by ${1280 - spec.podMtu}.`,
    );
  }
}

export function checkNetwork(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  checkRanges(args, spec, report);
  checkPools(args, spec, report);
  checkMachines(args.nodes, spec, report);
  checkMtu(args, spec, report);
  if (report.ok) warnOfFewBlocks(spec, Object.keys(spec.nodes).length, report);
}
