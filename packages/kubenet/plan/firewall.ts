import { cidrOf } from "../../core/addresses";
import { entryOf, sortedEntries } from "../../core/records";
import type { KubenetPlan } from ".";
import type { Slices } from "./slices";
import { type KubenetSpec, tunnelInterface } from "../spec";

/** The networks behind the other nodes. */
export const foreignRoutes = (spec: KubenetSpec, node: string): string[] =>
  sortedEntries(spec.nodes).flatMap(([name, { routes }]) => (name === node ? [] : routes));

/**
 * The rules of a node's two chains, without the chain's name. Each is spelled as `iptables -S` prints it,
 * so that the host can compare them as text.
 */
export function firewallRules(plan: KubenetPlan, name: string, slices: Slices): { filter: string[]; nat: string[] } {
  const { spec } = plan;
  const { family, ranges } = slices;
  const inFamily = (cidr: string): boolean => cidrOf(cidr).family === family;

  const fromZones = sortedEntries(entryOf(plan.nodes, name).zones).flatMap(([zone, link]) =>
    [...ranges, entryOf(spec.zones, zone).transferCidr]
      .filter(inFamily)
      .map((source) => `-s ${source} -i ${link.interface} -j ACCEPT`),
  );
  const filter = [
    `-i ${spec.bridge} -j ACCEPT`,
    `-i ${tunnelInterface} -j ACCEPT`,
    ...new Set(fromZones),
    // From elsewhere, only answers and what a Service or a host port sent here.
    ...ranges.map((range) => `-d ${range} -m conntrack --ctstate RELATED,ESTABLISHED,DNAT -j ACCEPT`),
  ];

  // Traffic for a LAN keeps its source across the mesh, and is masqueraded by the node in front of that LAN.
  const spared = [...ranges, family === 4 ? "224.0.0.0/4" : "ff00::/8", ...foreignRoutes(spec, name).filter(inFamily)];
  const nat = [
    ...spared.map((range) => `-d ${range} -j RETURN`),
    ...ranges.map((range) => `-s ${range} -j MASQUERADE`),
  ];
  return { filter, nat: spec.masquerade ? nat : [] };
}
