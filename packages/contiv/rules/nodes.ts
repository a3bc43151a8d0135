import { contains, parseAddress, parseCidr, specialUse } from "../../core/addresses";
import { duplicates, sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import { plainText } from "../../core/shape";
import type { ContivNetworkArgs } from "../args";
import { parseSubnet } from "../args/ranges";
import { type ContivSpec, defaultTenant } from "../spec";

/** Why a node cannot have this address, if it cannot. Reads on from the value. */
export function addressFault(text: string, spec: ContivSpec): string | undefined {
  const address = parseAddress(text);
  if (!address) return undefined;
  const use = specialUse(address);
  if (use) return `is in ${use}. Give the address where other nodes reach this one.`;
  const routed = sortedEntries(spec.networks).filter(([, network]) => network.tenant === defaultTenant);
  const clash = [
    { what: "serviceCidr", range: parseCidr(spec.serviceCidr) },
    { what: "globals.privateSubnet", range: parseCidr(spec.globals.privateSubnet) },
    // A VLAN may well be the network that the hosts are on.
    ...routed
      .filter(([, network]) => network.encapsulation === "vxlan")
      .map(([key, network]) => ({ what: `the network ${key}`, range: parseSubnet(network.subnet)?.used })),
  ].find(({ range }) => range && contains(range, address));
  return clash && `lies in ${clash.what}, which hosts route into Contiv. Move that range.`;
}

export function checkNodes(args: ContivNetworkArgs, spec: ContivSpec, report: Report): void {
  const nodes = sortedEntries(args.nodes);
  const controlPlane = nodes.filter(([, node]) => node.controlPlane);
  const mayBeHidden = report.problems.some(({ path }) => /^nodes\b/.test(path));
  if (controlPlane.length === 0 && !mayBeHidden) {
    report.problem(["nodes"], "has no control-plane node to run etcd and netmaster. Set controlPlane: true on one.");
  } else if (controlPlane.length > 0 && controlPlane.every(([, node]) => node.offline)) {
    report.problem(["nodes"], "has every control-plane node offline, so netmaster is out of reach. Bring one back.");
  } else if (controlPlane.length === 2) {
    report.warn(["nodes"], "has two control-plane nodes, and etcd stops if either does. Use one or three.");
  }

  for (const [name, { address, controlPlane }] of nodes) {
    const path = ["nodes", name, "address"];
    if (controlPlane && address === undefined && report.isSound(...path)) {
      report.problem(path, "is required on a control-plane node. Give the address where others reach its etcd.");
    }
    const fault = typeof address === "string" && addressFault(address, spec);
    if (fault) report.problem(path, `"${address}" ${fault}`);
  }
  const plainAddress = ([, { address }]: (typeof nodes)[number]) => plainText(address);
  for (const [[first], ...others] of duplicates(nodes, plainAddress)) {
    for (const [name] of others) {
      report.problem(["nodes", name, "address"], `is also the address of ${first}. Give each node its own.`);
    }
  }
}
