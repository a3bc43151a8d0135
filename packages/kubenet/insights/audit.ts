import { cidrOf, overlaps, sizeOf } from "../../core/addresses";
import type { Audit, Supply } from "../../core/insights/audit";
import { sortedEntries } from "../../core/records";
import { formatPath } from "../../core/report";
import { maxIndex } from "../args/fields";
import { slicesOf } from "../plan/slices";
import { claimsOf } from "../rules/ranges";
import type { KubenetSpec } from "../spec";

function supplies(spec: KubenetSpec): Supply[] {
  const families = slicesOf(spec);
  const highest = Math.min(maxIndex, ...families.flatMap(({ count, lastHost }) => [count - 1, lastHost]));
  const nodes = Object.values(spec.nodes);
  const inTheWay = [
    ...claimsOf(spec).flatMap(({ use, cidr }) => (use === "pods" ? [] : cidr)),
    ...nodes.flatMap(({ podCidr, podCidrV6 }) => [podCidr, podCidrV6].flatMap((own) => (own ? cidrOf(own) : []))),
  ];
  const taken = new Set([...nodes, ...Object.values(spec.externalPeers)].map(({ index }) => index));
  const isFree = (index: number): boolean =>
    !taken.has(index) && !families.some((slices) => inTheWay.some((cidr) => overlaps(cidr, slices.slice(index))));
  const size = nodes.length + Array.from({ length: highest }, (_, position) => position + 1).filter(isFree).length;
  return [
    {
      what: "node indexes",
      used: nodes.length,
      size,
      cure:
        spec.tunnelCidr && highest === families[0].lastHost
          ? "Widen tunnelCidr."
          : "Widen podCidr, or change nodePrefixLength.",
    },
    ...sortedEntries(spec.zones).map(([name, { interfaces, transferCidr }]) => ({
      what: `addresses of ${formatPath(["zones", name])}`,
      used: Object.keys(interfaces).length,
      size: Number(sizeOf(cidrOf(transferCidr))) - 2,
      cure: "Widen its transferCidr.",
    })),
  ];
}

export const audit: Audit<KubenetSpec> = {
  verifies: ({ verify }) => verify,
  // It has no agent, so it does not say which cluster it serves.
  primaryNetwork: () => ({}),
  supplies,
  clearTraffic: (mesh, covers) =>
    Object.keys(mesh.spec.zones)
      .filter((zone) => covers(mesh, zone))
      .map(
        (zone) =>
          `sends traffic in clear over the zone ${zone}. Remove the zone, or add "${mesh.name}/${zone}" to this policy's exceptions.`,
      ),
};
