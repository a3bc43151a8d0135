import { cidrOf, type Family } from "../../core/addresses";
import { sortedEntries } from "../../core/records";
import type { KubenetNodePlan } from ".";
import { type KubenetSpec, tunnelInterface } from "../spec";

/** The networks behind the other nodes. */
export const foreignRoutes = (spec: KubenetSpec, node: string): string[] =>
  sortedEntries(spec.nodes).flatMap(([name, { routes }]) => (name === node ? [] : routes));

/**
 * The rules of a node's two chains, without the chain's name. Each is spelled as `iptables -S` prints it,
 * so that the host can compare them as text.
 */
export function firewallRules(
  spec: KubenetSpec,
  name: string,
  node: KubenetNodePlan,
  family: Family,
): { filter: string[]; nat: string[] } {
  const pods = family === 4 ? spec.podCidr : spec.podCidrV6;
  if (pods === undefined) return { filter: [], nat: [] };
  const inFamily = (cidr: string): boolean => cidrOf(cidr).family === family;

  const fromZones = sortedEntries(node.zones).flatMap(([zone, link]) =>
    [pods, spec.zones[zone]?.transferCidr ?? pods]
      .filter(inFamily)
      .map((source) => `-s ${source} -i ${link.interface} -j ACCEPT`),
  );
  const filter = [
    `-i ${spec.bridge} -j ACCEPT`,
    `-i ${tunnelInterface} -j ACCEPT`,
    ...new Set(fromZones),
    // From elsewhere, only answers and what a Service or a host port sent here.
    `-d ${pods} -m conntrack --ctstate RELATED,ESTABLISHED,DNAT -j ACCEPT`,
  ];

  // Traffic for a LAN keeps its source across the mesh, and is masqueraded by the node in front of that LAN.
  const spared = [pods, family === 4 ? "224.0.0.0/4" : "ff00::/8", ...foreignRoutes(spec, name).filter(inFamily)];
  const nat = [...spared.map((destination) => `-d ${destination} -j RETURN`), `-s ${pods} -j MASQUERADE`];
  return { filter, nat: spec.masquerade ? nat : [] };
}
