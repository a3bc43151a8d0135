import { contains, parseAddress, parseInterfaceAddress } from "../../core/addresses";
import { duplicates, lookUp } from "../../core/records";
import { listWords, quoted, type Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import type { MultusAttachmentArgs, MultusPodNetwork } from "../args";
import { capabilitiesOf, effective, innerLinks, movesRoutes, placementsOf } from "../spec/attachment";
import { poolOf, rangesOf, subnetsOf } from "../plan/ranges";
import { isHostOn, isRouterOn } from "./ipam";
import { checkRouterIsKept } from "./routers";

type Attachments = Record<string, MultusAttachmentArgs>;

function checkIps({ name, ips = [] }: MultusPodNetwork, given: MultusAttachmentArgs, report: Report): void {
  const { ipam } = effective(given);
  if (ips.length === 0) {
    if (ipam?.static && !ipam.static.addresses?.length)
      report.problem([], `is required, since ${name} has no addresses of its own. Set it.`);
    return;
  }
  if (!capabilitiesOf(given).ips) {
    const cure = given.raw ? 'Add "capabilities": {"ips": true} to its plugin' : "Give it ipam.static";
    report.problem([], `would be ignored by ${name}. ${cure}, or remove ips.`);
    return;
  }
  if (ipam?.hostLocal && ips.length > 1) {
    report.problem([], "has more than the one address that hostLocal takes. Use ipam.static.");
    return;
  }
  const pool = placementsOf(name, given).flatMap(({ attachment }) =>
    rangesOf(attachment.ipam).flatMap((range) => poolOf(range, true)),
  );
  for (const [position, text] of ips.entries()) {
    const parsed = parseInterfaceAddress(text);
    if (!parsed) continue;
    if (!isHostOn(parsed.network, parsed.address)) {
      report.problem([position], `${quoted(text)} is a network or broadcast address. Give a host's address.`);
    } else if (pool.length > 0 && !pool.some((run) => contains(run, parsed.address))) {
      report.problem([position], `${quoted(text)} is not in the range of ${name}. Give one that is.`);
    }
  }
}

function checkMac({ name, mac }: MultusPodNetwork, given: MultusAttachmentArgs, report: Report): void {
  if (mac === undefined || capabilitiesOf(given).mac) return;
  const typedCure = given.ipvlan ? "ipvlan shares the NIC's, so use macvlan" : "Add tuning: {} to it";
  const cure = given.raw ? 'Add "capabilities": {"mac": true} to its plugin' : typedCure;
  report.problem([], `would be ignored by ${name}. ${cure}, or remove mac.`);
}

function checkDefaultRoute(
  { name, ips, defaultRoute }: MultusPodNetwork,
  given: MultusAttachmentArgs,
  report: Report,
): void {
  if (!defaultRoute) return;
  if (defaultRoute.length === 0) {
    report.problem([], "is empty. Give the gateway's address.");
    return;
  }
  if ((!given.ipam || given.macvtap) && !given.raw && !given.flannel) {
    report.problem([], `needs an address, and ${name} has no ipam that gives one. Add that.`);
    return;
  }
  if (movesRoutes(effective(given))) {
    report.problem(
      [],
      `does not go with the sbr of ${name}, which takes the interface out of the main table. Keep one of them.`,
    );
    return;
  }
  const own = (ips ?? []).flatMap((text) => parseInterfaceAddress(text)?.network ?? []);
  const variants = placementsOf(name, given).flatMap(({ attachment }) => attachment.ipam ?? []);
  const subnets = own.length > 0 ? own : variants.flatMap(subnetsOf);
  for (const [position, text] of defaultRoute.entries()) {
    checkRouterIsKept(text, variants, report.at(position));
    const router = parseAddress(text);
    if (router && subnets.length > 0 && !subnets.some((subnet) => isRouterOn(subnet, router))) {
      report.problem([position], `${quoted(text)} is not on the subnet of ${name}. Give a router that is.`);
    }
  }
  for (const [, second] of duplicates(defaultRoute, (text) => parseAddress(text)?.family)) {
    report.problem([], `has ${quoted(second)} as a second gateway of its family. Keep one.`);
  }
}

/**
 * From 4.2.2 on, Multus no longer recognises eth0's default route, so it leaves that in place and reports success.
 * @param version Undefined where something else installs Multus.
 */
export function checkDefaultRouteWorks(
  networks: readonly (MultusPodNetwork | undefined)[],
  version: string | undefined,
  report: Report,
): void {
  const position = networks.findIndex((network) => network?.defaultRoute);
  if (position < 0 || /^v?4\.(1\.\d+|2\.[01])$/.test(version ?? "")) return;
  const message =
    "is ignored by Multus 4.2.2 to 4.3.0. Use 4.2.1, or give the attachment ipam.routes to 0.0.0.0/1 and " +
    "128.0.0.0/1 (::/1 and 8000::/1), which win over eth0's default route.";
  const here = report.at(position, "defaultRoute");
  if (/^v?4\.(2\.\d+|3\.0)$/.test(version ?? "")) here.problem([], message);
  else here.warn([], message);
}

export function checkName(name: string, attachments: Attachments, report: Report): void {
  if (lookUp(attachments, name) || !report.root.isSound("attachments", name)) return;
  report.problem([], `${quoted(name)} is not an attachment. ${suggest(name, Object.keys(attachments))}`);
}

/** The nodes that have all of these attachments. Undefined if none of them is limited. */
export function nodesWithAll(names: readonly string[], attachments: Attachments): string[] | undefined {
  const limits = names.flatMap((name) => lookUp(attachments, name)?.nodes ?? []);
  return limits[0] && Object.keys(limits[0]).filter((node) => limits.every((nodes) => Object.hasOwn(nodes, node)));
}

export function checkCommonNode(names: readonly string[], attachments: Attachments, report: Report): void {
  if (nodesWithAll(names, attachments)?.length !== 0) return;
  const limited = [...new Set(names)].filter((name) => lookUp(attachments, name)?.nodes);
  if (limited.length > 1)
    report.problem([], `no node has all of ${listWords(limited)}. Ask for fewer, or give them a node in common.`);
}

interface Entry {
  readonly network: MultusPodNetwork;
  /** The interface's name in the pod. */
  readonly nic: string;
  readonly here: Report;
}

function checkBondMember(bond: Entry, member: Entry, attachments: Attachments): void {
  const attachmentOf = ({ network }: Entry) => effective(lookUp(attachments, network.name) ?? {});
  const link = attachmentOf(member);
  const needed = attachmentOf(bond).bond?.mtu ?? 1500;
  const mtu = (link.tuning?.mtu ? link.tuning : (link.macvlan ?? link.vlan ?? link.bridge ?? link.ovs))?.mtu;
  if (mtu !== undefined && mtu < needed) {
    bond.here.problem([], `has an MTU of ${needed}, and its link ${member.nic} only ${mtu}. Lower bond.mtu.`);
  }
  if (link.ipam) {
    member.here.warn(
      [],
      `gets an address that is of no use, as a link of ${bond.network.name}. Give only the bond an ipam.`,
    );
  }
}

/** Multus makes the interfaces in the order of the list. */
function checkInnerLinks(entries: readonly Entry[], attachments: Attachments): void {
  for (const [position, entry] of entries.entries()) {
    const { name } = entry.network;
    const placed = placementsOf(name, lookUp(attachments, name) ?? {}).map(({ attachment }) => attachment);
    const links = [...new Set(placed.flatMap(innerLinks))].filter((link) => link !== "eth0");
    const members = entries.slice(0, position).filter(({ nic }) => links.includes(nic));
    const absent = links.filter((link) => !members.some(({ nic }) => nic === link));
    if (absent.length > 0) {
      entry.here.problem(
        [],
        `${name} is built on the pod's ${listWords(absent)}, which no earlier entry makes. ` +
          "List those networks before it, with these names as their interface.",
      );
    }
    if (placed[0]?.bond) for (const member of members) checkBondMember(entry, member, attachments);
  }
}

/** The rules for what one pod asks for. */
export function checkPodNetworks(
  networks: readonly MultusPodNetwork[],
  attachments: Attachments,
  report: Report,
): void {
  // The shape check leaves a gap where it dropped an entry.
  const entries = [...(networks as readonly (MultusPodNetwork | undefined)[]).entries()].flatMap(
    ([position, network]) =>
      network ? [{ network, here: report.at(position), nic: network.interface ?? `net${position + 1}` }] : [],
  );
  for (const { network, here, nic } of entries) {
    checkName(network.name, attachments, here.at("name"));
    if (nic === "eth0" || nic === "lo")
      here.problem(["interface"], `${quoted(nic)} is in every pod already. Choose another name.`);
    const given = lookUp(attachments, network.name);
    if (!given) continue;
    checkIps(network, given, here.at("ips"));
    checkMac(network, given, here.at("mac"));
    checkDefaultRoute(network, given, here.at("defaultRoute"));
  }
  for (const [first, second] of duplicates(entries, ({ nic }) => nic)) {
    second.here.problem(
      ["interface"],
      `${quoted(second.nic)} is also the interface of ${first.network.name}. Choose another name.`,
    );
  }
  for (const [first, second] of duplicates(entries, ({ network }) => network.defaultRoute && "default")) {
    second.here.problem(["defaultRoute"], `is also set for ${first.network.name}, and Multus takes one. Keep one.`);
  }
  if (entries.length === networks.length) checkInnerLinks(entries, attachments);
  checkCommonNode(
    entries.map(({ network }) => network.name),
    attachments,
    report,
  );
}
