import { contains, overlaps, parseAddress } from "../../core/addresses";
import { lookUp, pairsOf, sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import { parsePool, parseSubnet } from "../args/ranges";
import { type ContivSpec, type ContivSubnetSpec, defaultTenant } from "../spec";

const networksIn = (tenant: string, spec: ContivSpec): string[] =>
  Object.values(spec.networks).flatMap((network) => (network.tenant === tenant ? [network.name] : []));

export function checkTenants(spec: ContivSpec, report: Report): void {
  for (const [tenant, { defaultNetwork }] of sortedEntries(spec.tenants)) {
    const path = ["tenants", tenant, "defaultNetwork"];
    if (tenant === defaultTenant) {
      report.problem(["tenants", tenant], "is made by netmaster itself, and cannot change. Leave it out.");
    } else if (defaultNetwork !== undefined && report.isSound(...path) && report.isSound("networks", defaultNetwork)) {
      if (networksIn(tenant, spec).includes(defaultNetwork)) continue;
      const cure = suggest(defaultNetwork, networksIn(tenant, spec));
      report.problem(path, `"${defaultNetwork}" is not a network of this tenant. ${cure}`);
    }
  }
}

function poolFault(text: string | undefined, network: ContivSubnetSpec): string | undefined {
  const pool = parsePool(text);
  const subnet = parseSubnet(network.subnet);
  if (!pool || !subnet) return undefined;
  if (!contains(subnet.used, pool) || pool.first === subnet.network.first || pool.last === subnet.network.last) {
    return `is not among the host addresses of ${network.subnet ?? ""}. Choose a range inside it.`;
  }
  const gateway = parseAddress(network.gateway);
  return gateway && contains(pool, gateway) ? "holds the network's gateway. Leave that address out." : undefined;
}

export function checkGroups(spec: ContivSpec, report: Report): void {
  const groups = sortedEntries(spec.endpointGroups);
  for (const [key, group] of groups) {
    const path = ["endpointGroups", key];
    const network = lookUp(spec.networks, group.network);
    if (!network) {
      if (!report.isSound("networks", group.network)) continue;
      const cure = suggest(group.network, Object.keys(spec.networks));
      report.problem([...path, "network"], `"${group.network}" is not in networks. ${cure}`);
      continue;
    }
    if (networksIn(group.tenant, spec).includes(group.name)) {
      report.problem(path, `has the name of a network in the tenant ${group.tenant}. Rename one of them.`);
    }
    if (spec.fabricMode === "aci" && network.encapsulation !== "vlan") {
      report.problem(path, `is on a VXLAN network, which an ACI fabric refuses. Set netMode to "vlan".`);
    }
    const fault = poolFault(group.ipPool, network);
    if (fault) report.problem([...path, "ipPool"], `"${group.ipPool ?? ""}" ${fault}`);
  }

  for (const [[firstKey, first], [key, group]] of pairsOf(groups)) {
    if (first.tenant === group.tenant && first.name === group.name) {
      report.problem(["endpointGroups", key], `has the name of ${firstKey} in the same tenant. Rename one.`);
    }
    const [taken, pool] = [parsePool(first.ipPool), parsePool(group.ipPool)];
    if (first.network === group.network && taken && pool && overlaps(taken, pool)) {
      report.problem(["endpointGroups", key, "ipPool"], `overlaps the pool of ${firstKey}. Give it another range.`);
    }
  }
}
