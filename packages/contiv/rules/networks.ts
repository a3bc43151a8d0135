import { type Cidr, contains, overlaps, parseAddress, parseCidr, specialUse } from "../../core/addresses";
import { duplicates, lookUp, pairsOf, sortedEntries } from "../../core/records";
import type { Path, Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import { parseSubnet, parseTagRange } from "../args/ranges";
import { type ContivSpec, type ContivSubnetSpec, defaultTenant, hostNetwork, podNetwork } from "../spec";

/** A fault in the pod network's subnet is one in `podCidr`, unless the user gave that network another. */
const subnetPath = (key: string, { networks, podCidr }: ContivSpec): Path =>
  key === podNetwork && networks[key]?.subnet === podCidr ? ["podCidr"] : ["networks", key, "subnet"];

function checkGateway(path: Path, text: string | undefined, network: Cidr | undefined, report: Report): void {
  const gateway = parseAddress(text);
  if (!gateway || !network || gateway.family !== network.family) return;
  const isEdge = gateway.first === network.first || (network.family === 4 && gateway.first === network.last);
  if (!contains(network, gateway) || (isEdge && network.last - network.first > 1n)) {
    report.problem(path, `"${text ?? ""}" is not a host address of the network's subnet. Choose one inside it.`);
  }
}

function checkSubnet(key: string, network: ContivSubnetSpec, spec: ContivSpec, report: Report): void {
  const path = subnetPath(key, spec);
  if (network.subnet === undefined) {
    if (report.isSound(...path)) report.problem(path, "is required. Give a network like 10.240.0.0/24.");
    return;
  }
  const subnet = parseSubnet(network.subnet);
  if (!subnet || !report.isSound(...path)) return;
  const problem = (message: string) => report.problem(path, `${network.subnet ?? ""} ${message}`);

  const use = specialUse(subnet.used);
  if (use) problem(`overlaps ${use}. Choose a private range.`);
  const { prefixLength } = subnet.network;
  if (prefixLength < 8 || prefixLength > 31) problem("is a size that netmaster refuses. Use a prefix from /8 to /31.");
  const reserved = { serviceCidr: spec.serviceCidr, "globals.privateSubnet": spec.globals.privateSubnet };
  for (const [name, text] of Object.entries(reserved)) {
    const range = parseCidr(text);
    if (range && overlaps(range, subnet.used)) problem(`overlaps ${name}, ${text}. Move one of them.`);
  }
  const pods = parseCidr(spec.podCidr);
  if (key === podNetwork && pods && !contains(pods, subnet.used)) {
    problem(`is not inside podCidr, ${spec.podCidr}. Change podCidr, which this network follows.`);
  }
  checkGateway(["networks", key, "gateway"], network.gateway, subnet.network, report);
}

function checkSubnetV6(key: string, { subnetV6, gatewayV6 }: ContivSubnetSpec, report: Report): void {
  const at = (field: string): Path => ["networks", key, field];
  const subnet = parseCidr(subnetV6);
  // netmaster allocates in nothing wider than /16, and its pattern for a prefix length has these gaps.
  if (subnet?.family === 6 && (subnet.prefixLength < 16 || [108, 109, 118, 119, 128].includes(subnet.prefixLength))) {
    report.problem(at("subnetV6"), `/${subnet.prefixLength} is a size that netmaster refuses. Use one such as /64.`);
  }
  for (const [field, text] of Object.entries({ subnetV6, gatewayV6 })) {
    if (text?.includes(".") && report.isSound(...at(field))) {
      report.problem(at(field), `"${text}" has a dotted part, which netmaster refuses. Write it in hexadecimal.`);
    }
  }
  if (gatewayV6 !== undefined && subnetV6 === undefined && report.isSound(...at("subnetV6"))) {
    report.problem(at("gatewayV6"), "has no subnetV6 to be in. Give one, or leave this out.");
  }
  checkGateway(at("gatewayV6"), gatewayV6, subnet, report);
}

function checkIdentity(key: string, network: ContivSubnetSpec, spec: ContivSpec, report: Report): void {
  const at = (field: string): Path => ["networks", key, field];
  const { tenant, name, type, encapsulation } = network;
  if (key === podNetwork || key === hostNetwork) {
    const fixed = { tenant: defaultTenant, name: key, type: key === hostNetwork ? "infra" : "data" };
    for (const field of ["tenant", "name", "type"] as const) {
      if (network[field] === fixed[field]) continue;
      report.problem(at(field), `must stay "${fixed[field]}", which netplugin relies on. Leave it out.`);
    }
  } else if (tenant !== defaultTenant && !lookUp(spec.tenants, tenant)) {
    if (report.isSound(...at("tenant")) && report.isSound("tenants", tenant)) {
      const known = [defaultTenant, ...Object.keys(spec.tenants)];
      report.problem(at("tenant"), `"${tenant}" is not in tenants. ${suggest(tenant, known)}`);
    }
  }
  if (type === "infra" && name.length > 15) {
    report.problem(
      ["networks", key],
      "is an infra network, whose name becomes an interface's. Use up to 15 characters.",
    );
  }
  if (encapsulation === "vlan" && spec.netMode !== "vlan" && spec.vlanInterface === undefined) {
    report.warn(at("encapsulation"), "is vlan, but with no vlanInterface its pods cannot reach other nodes. Set one.");
  }
}

function checkTags(spec: ContivSpec, report: Report): void {
  for (const encapsulation of ["vlan", "vxlan"] as const) {
    const setting = `${encapsulation}Range` as const;
    const text = spec.globals[setting];
    const range = report.isSound("globals", setting) ? parseTagRange(text) : undefined;
    const networks = sortedEntries(spec.networks).filter(([, network]) => network.encapsulation === encapsulation);
    for (const [key, { tag }] of networks) {
      const path = ["networks", key, "tag"];
      if (range && tag !== undefined && report.isSound(...path) && (tag < range.min || tag > range.max)) {
        report.problem(path, `${tag} is outside globals.${setting}, ${text}. Choose a tag inside it.`);
      }
    }
    for (const [[first], ...others] of duplicates(networks, ([, network]) => network.tag)) {
      for (const [key] of others) {
        report.problem(["networks", key, "tag"], `is also the tag of ${first}. Choose another, even across tenants.`);
      }
    }
    // In an ACI fabric each endpoint group takes a VLAN of its own.
    const groups = spec.fabricMode === "aci" && encapsulation === "vlan" ? Object.keys(spec.endpointGroups).length : 0;
    const needed = networks.length + groups;
    if (range && needed > range.max - range.min + 1) {
      report.problem(["globals", setting], `"${text}" has fewer tags than the ${needed} that are needed. Widen it.`);
    }
  }
}

function checkPairs(spec: ContivSpec, report: Report): void {
  const networks = sortedEntries(spec.networks).map(([key, network]) => ({
    ...network,
    key,
    v4: parseSubnet(network.subnet)?.used,
    v6: parseCidr(network.subnetV6),
  }));
  for (const pair of pairsOf(networks)) {
    if (pair[0].tenant !== pair[1].tenant) continue;
    // Blame the one that is easier to move: the user's own before the host network, and that before the pods'.
    const rank = ({ key }: { key: string }) => [hostNetwork, podNetwork].indexOf(key);
    const [kept, moved] = rank(pair[0]) >= rank(pair[1]) ? pair : [pair[1], pair[0]];
    const clash = (field: "subnet" | "subnetV6") =>
      report.problem(
        ["networks", moved.key, field],
        `${moved[field] ?? ""} overlaps ${kept.key}, ${kept[field] ?? ""}, in the same tenant. Give it another range.`,
      );
    if (kept.v4 && moved.v4 && overlaps(kept.v4, moved.v4)) clash("subnet");
    if (kept.v6 && moved.v6 && overlaps(kept.v6, moved.v6)) clash("subnetV6");
    if (kept.name === moved.name) {
      report.problem(["networks", moved.key], `has the name of ${kept.key} in the same tenant. Rename one.`);
    }
  }
}

export function checkNetworks(spec: ContivSpec, report: Report): void {
  for (const [key, network] of sortedEntries(spec.networks)) {
    checkIdentity(key, network, spec, report);
    checkSubnet(key, network, spec, report);
    checkSubnetV6(key, network, report);
  }
  checkTags(spec, report);
  checkPairs(spec, report);
}
