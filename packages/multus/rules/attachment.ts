import { lookUp, sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import type { MultusAttachmentArgs, MultusIpamArgs } from "../args";
import { differsByNode, masterOptions, movesRoutes, onNode, sharesLink } from "../spec/attachment";
import { chainedKeys } from "../args/attachment";
import { linkKeys } from "../args/links";
import { sourceKeys } from "../args/ipam";
import { checkExactlyOne } from "../../core/rules";
import { checkRanges, checkRoutes, checkSource } from "./ipam";
import { checkLinks } from "./links";
import { checkMirrors } from "./mirrors";
import { checkCniConfig } from "./raw";
import { checkRouters } from "./routers";

const sharedHostLocal =
  "keeps its record on each node, so pods on two nodes of this link would get the same address. " +
  "Use ipam.whereabouts, or list the attachment's nodes and give each a hostLocal range of its own.";

const configOnNodes =
  "is empty, so Multus reads the configuration of this name in /etc/cni/multus/net.d on each node. Nothing checks that.";

function checkIpam(attachment: MultusAttachmentArgs, ipam: MultusIpamArgs, report: Report): void {
  const here = report.at("ipam");
  const hasSbr = movesRoutes(attachment);
  checkExactlyOne(ipam, sourceKeys, here);
  checkSource(ipam, hasSbr, here);

  const nodes = sortedEntries(attachment.nodes);
  const ownRanges = nodes.flatMap(([name, node]) =>
    ipam.hostLocal && node.hostLocal ? [{ name, ipam: onNode(attachment, node).ipam ?? {} }] : [],
  );
  const sharing = nodes.length === 0 ? Infinity : nodes.length - ownRanges.length;
  const before = report.problems.length;
  if (sharing > 0 || ipam.hostLocal?.subnet !== undefined) checkRanges(ipam, here);
  // A fault in what the nodes inherit is reported once.
  if (report.problems.length === before && here.isSound("hostLocal", "subnet")) {
    for (const own of ownRanges) checkRanges(own.ipam, report.at("nodes", own.name));
  }
  const variants = [...(sharing > 0 ? [ipam] : []), ...ownRanges.map((own) => own.ipam)];
  checkRoutes(ipam, variants, hasSbr, here);
  checkRouters(attachment, variants, report);
  if (ipam.hostLocal && sharesLink(attachment) && sharing > 1 && report.isSound("nodes")) {
    // An adopted attachment runs that way already, so a refusal would prevent nothing but its take-over.
    here[attachment.adopt ? "warn" : "problem"](["hostLocal"], sharedHostLocal);
  }
  // Unlike a Linux bridge's, its ports are hidden from the check of a node.
  if (ipam.hostLocal && attachment.ovs && sharing > 1) {
    here.warn(["hostLocal"], `suits only a bridge that reaches no other node. Otherwise it ${sharedHostLocal}`);
  }
}

function checkNodes(attachment: MultusAttachmentArgs, hosts: Record<string, unknown>, report: Report): void {
  if (!attachment.nodes) return;
  const nodes = sortedEntries(attachment.nodes);
  if (nodes.length === 0)
    report.problem(["nodes"], "is empty, so no pod could use the attachment. Name a node, or remove the key.");
  const known = Object.keys(hosts);
  const needsSsh = differsByNode(attachment);
  for (const [name, node] of nodes) {
    const here = report.at("nodes", name);
    const isComplete = linkKeys.every((key) => report.isSound(key));
    if (node.master !== undefined && !masterOptions(attachment) && !attachment.hostDevice && isComplete) {
      here.problem(["master"], "is for macvlan, ipvlan, vlan and hostDevice only. Remove it.");
    }
    if (node.hostLocal && report.at("ipam").lacks(attachment.ipam ?? {}, "hostLocal")) {
      here.problem(
        ["hostLocal"],
        "overrides ipam.hostLocal, which the attachment does not have. Add that, or remove this.",
      );
    }
    if (lookUp(hosts, name) || !report.root.isSound("nodes", name)) continue;
    const nearest = suggest(name, known);
    const advice = nearest.startsWith("Did") ? `${nearest} Otherwise add` : "Add";
    if (needsSsh) {
      here.problem([], `needs a file of its own, which goes over SSH. ${advice} it to the component's nodes.`);
    } else if (known.length > 0) {
      here.warn([], `is not among the component's nodes, so nothing is set up on it. ${advice} it there.`);
    }
  }
}

function checkOldVersion(attachment: MultusAttachmentArgs, report: Report): void {
  const { cniVersion } = attachment;
  if (cniVersion !== "0.1.0" && cniVersion !== "0.2.0") return;
  const cure = 'Give "0.4.0" if in doubt.';
  if (chainedKeys.some((key) => attachment[key]))
    report.problem(["cniVersion"], `is ${cniVersion}, which has no chained plugins. ${cure}`);
  else report.warn(["cniVersion"], `is ${cniVersion}, which reports one address of each family at most. ${cure}`);
}

/** The rules for one attachment on its own. `hosts` is the component's `nodes`. */
export function checkAttachment(
  attachment: MultusAttachmentArgs,
  hosts: Record<string, unknown>,
  report: Report,
): void {
  const { raw, ipam, nodes } = attachment;
  checkExactlyOne(attachment, linkKeys, report);
  checkNodes(attachment, hosts, report);
  if (raw) {
    for (const key of ["ipam", ...chainedKeys, "cniVersion", "cniNetworkName", "capabilities"] as const) {
      if (attachment[key]) report.problem([key], "does not go with raw. Put it into raw.config.");
    }
    const onOneNode = Object.keys(nodes ?? {}).length === 1;
    const context = { resourceName: raw.resourceName, onOneNode, isAdopted: attachment.adopt };
    if (raw.config === "") report.warn(["raw", "config"], configOnNodes);
    else checkCniConfig(raw.config, report.at("raw", "config"), context);
    return;
  }
  checkOldVersion(attachment, report);
  checkLinks(attachment, !report.lacks(attachment, "ipam"), report);
  checkMirrors(attachment, report);
  if (ipam) checkIpam(attachment, ipam, report);
}
