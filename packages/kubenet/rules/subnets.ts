import { addressBits, type Cidr, contains, formatCidr, overlaps, parseCidr } from "../../core/addresses";
import { sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import { familyKeys, Slices } from "../plan/slices";
import type { KubenetSpec } from "../spec";

/** The subnet of a node's pods. */
export interface PodSubnet {
  readonly node: string;
  readonly index: number;
  readonly cidr: Cidr;
  /** The node names it, and does not take the slice of its index. */
  readonly isOwn: boolean;
}

/** Room for the network's two ends, the gateway, the verify step's probe and a few pods. */
const leastHostBits = 3;

/** The families whose ranges are well-formed. */
export const soundFamilies = (spec: KubenetSpec, report: Report): Slices[] =>
  ([4, 6] as const).flatMap((family) => {
    const { pods, tunnels } = familyKeys[family];
    const keys = [pods, tunnels, ...(family === 4 ? ["nodePrefixLength"] : [])];
    return parseCidr(spec[pods]) && keys.every((key) => report.isSound(key)) ? [new Slices(spec, family)] : [];
  });

/** Leaves out the nodes whose subnet cannot be told, which other rules report. */
export const podSubnets = (spec: KubenetSpec, slices: Slices, report: Report): PodSubnet[] =>
  sortedEntries(spec.nodes).flatMap(([name, node]) => {
    const isOwn = node[slices.keys.pods] !== undefined;
    const isKnown = isOwn
      ? report.isSound("nodes", name, slices.keys.pods)
      : report.isSound("nodes", name, "index") && node.index < slices.count;
    return isKnown ? [{ node: name, index: node.index, cidr: slices.subnet(node), isOwn }] : [];
  });

export const describeSubnet = ({ node, index, cidr, isOwn }: PodSubnet): string =>
  `${node} (${isOwn ? "" : `index ${index}, `}${formatCidr(cidr)})`;

/** What is wrong with a subnet that a node names. An overlap with the ranges in the args is left to `checkRanges`. */
function faultOf(own: PodSubnet, all: readonly PodSubnet[], spec: KubenetSpec, slices: Slices): string | undefined {
  const { range, keys, tunnelNetwork, family } = slices;
  const longestPrefix = addressBits(family) - leastHostBits;
  if (!contains(range, own.cidr) || own.cidr.prefixLength === range.prefixLength)
    return `must be a part of the mesh's ${keys.pods} (${formatCidr(range)}). Widen that, or correct this subnet.`;
  if (own.cidr.prefixLength > longestPrefix) return `has no room for pods. Use a /${longestPrefix} or wider.`;
  if (spec[keys.tunnels] === undefined && overlaps(own.cidr, tunnelNetwork))
    return `overlaps the tunnel network ${formatCidr(tunnelNetwork)}. Set ${keys.tunnels} to a range that nothing uses.`;
  // Of two that both name theirs, the later one is told.
  const other = all.find(({ node, cidr, isOwn }) => (!isOwn || node < own.node) && overlaps(cidr, own.cidr));
  if (!other) return undefined;
  const cure = other.isOwn ? "Correct one of them" : `Give ${other.node} another index, or a ${keys.pods} too`;
  return `overlaps the pods of ${describeSubnet(other)}. ${cure}.`;
}

/** The subnets that nodes name lie in the pod range, and apart from all others. */
export function checkSubnets(spec: KubenetSpec, report: Report): void {
  for (const slices of soundFamilies(spec, report)) {
    const all = podSubnets(spec, slices, report);
    for (const own of all.filter(({ isOwn }) => isOwn)) {
      const fault = faultOf(own, all, spec, slices);
      if (fault) report.problem(["nodes", own.node, slices.keys.pods], `${formatCidr(own.cidr)} ${fault}`);
    }
  }
  if (spec.podCidrV6 !== undefined) return;
  for (const [name] of sortedEntries(spec.nodes).filter(([, node]) => node.podCidrV6 !== undefined))
    report.problem(
      ["nodes", name, "podCidrV6"],
      "is set, and the mesh has no IPv6. Set its podCidrV6 too, or remove this.",
    );
}
