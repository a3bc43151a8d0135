import { contains, parseAddress, parseInterfaceAddress } from "../../core/addresses";
import { duplicates, lookUp, sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import type { ContivSpec } from "../spec";

export function checkBgp(spec: ContivSpec, report: Report): void {
  const neighbors = sortedEntries(spec.bgpNeighbors);
  if (neighbors.length === 0) return;
  if (spec.fabricMode === "aci") {
    report.problem(["bgp"], "is refused in an ACI fabric. Leave it out, or leave fabricMode out.");
  }
  if (spec.forwardMode === "bridge") {
    report.problem(["bgp"], 'has no routes to announce with forwardMode "bridge". Use "routing".');
  }
  if (spec.netMode !== "vlan") report.warn(["bgp"], 'announces VLAN networks only. Set netMode to "vlan".');

  for (const [node, { routerAddress, address }] of neighbors) {
    const path = ["bgp", "neighbors", node];
    if (!lookUp(spec.nodes, node) && report.isSound("nodes", node)) {
      report.problem(path, `is not in nodes. ${suggest(node, Object.keys(spec.nodes))}`);
    }
    const [own, peer] = [parseInterfaceAddress(routerAddress), parseAddress(address)];
    if (own?.network.family !== 4 || peer?.family !== 4) continue;
    if (own.address.first === peer.first) {
      report.problem([...path, "address"], `"${address}" is the node's own. Give the switch's address.`);
    } else if (!contains(own.network, peer)) {
      report.warn([...path, "address"], `"${address}" is not on the uplink's network, ${routerAddress}. Check both.`);
    }
  }
  for (const [[first], ...others] of duplicates(neighbors, ([, { routerAddress }]) => routerAddress.split("/")[0])) {
    for (const [node] of others) {
      report.problem(["bgp", "neighbors", node, "routerAddress"], `is also that of ${first}. Give each node its own.`);
    }
  }
}
