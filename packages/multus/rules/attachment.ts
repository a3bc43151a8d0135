import { lookUp, sortedEntries } from "../../core/records";
import { suggest } from "../../core/suggest";
import type { MultusAttachmentArgs, MultusIpamArgs } from "../args";
import { differsByNode, masterOptions, movesRoutes, onNode, sharesLink } from "../plan/attachment";
import { linkKeys, sourceKeys } from "../args/attachment-shape";
import { checkCniConfig, sharedHostLocal } from "./cni-config";
import { checkRanges, checkRoutes, checkSource } from "./ipam";
import { checkLinks } from "./links";
import { checkRouters } from "./routers";
import type { Scope } from "./scope";

function checkIpam(attachment: MultusAttachmentArgs, ipam: MultusIpamArgs, scope: Scope): void {
  const here = scope.at("ipam");
  const hasSbr = movesRoutes(attachment);
  here.exactlyOne(ipam, sourceKeys);
  checkSource(ipam, hasSbr, here);

  const nodes = sortedEntries(attachment.nodes);
  const ownRanges = nodes.flatMap(([name, node]) =>
    ipam.hostLocal && node.hostLocal ? [{ name, ipam: onNode(attachment, node).ipam ?? {} }] : [],
  );
  const sharing = nodes.length === 0 ? Infinity : nodes.length - ownRanges.length;
  const before = scope.report.problems.length;
  if (sharing > 0 || ipam.hostLocal?.subnet !== undefined) checkRanges(ipam, here);
  // A fault in what the nodes inherit is reported once.
  if (scope.report.problems.length === before && scope.report.isSound(...here.path, "hostLocal", "subnet")) {
    for (const own of ownRanges) checkRanges(own.ipam, scope.at("nodes", own.name));
  }
  const variants = [...(sharing > 0 ? [ipam] : []), ...ownRanges.map((own) => own.ipam)];
  checkRoutes(ipam, variants, hasSbr, here);
  checkRouters(attachment, variants, scope);
  if (ipam.hostLocal && sharesLink(attachment) && sharing > 1 && scope.report.isSound(...scope.path, "nodes")) {
    here.at("hostLocal").problem(sharedHostLocal);
  }
}

function checkNodes(attachment: MultusAttachmentArgs, hosts: Record<string, unknown>, scope: Scope): void {
  if (!attachment.nodes) return;
  const nodes = sortedEntries(attachment.nodes);
  if (nodes.length === 0)
    scope.at("nodes").problem("is empty, so no pod could use the attachment. Name a node, or remove the key.");
  const known = Object.keys(hosts);
  const needsSsh = differsByNode(attachment);
  for (const [name, node] of nodes) {
    const here = scope.at("nodes", name);
    const isComplete = linkKeys.every((key) => scope.report.isSound(...scope.path, key));
    if (node.master !== undefined && !masterOptions(attachment) && !attachment.hostDevice && isComplete) {
      here.at("master").problem("is for macvlan, ipvlan, vlan and hostDevice only. Remove it.");
    }
    if (node.hostLocal && scope.at("ipam").lacks(attachment.ipam ?? {}, "hostLocal")) {
      here
        .at("hostLocal")
        .problem("overrides ipam.hostLocal, which the attachment does not have. Add that, or remove this.");
    }
    if (lookUp(hosts, name) || !scope.report.isSound("nodes", name)) continue;
    const nearest = suggest(name, known);
    const advice = nearest.startsWith("Did") ? `${nearest} Otherwise add` : "Add";
    if (needsSsh) {
      here.problem(`needs a file of its own, which goes over SSH. ${advice} it to the component's nodes.`);
    } else if (known.length > 0) {
      here.warn(`is not among the component's nodes, so nothing is set up on it. ${advice} it there.`);
    }
  }
}

/** The rules for one attachment on its own. `hosts` is the component's `nodes`. */
export function checkAttachment(attachment: MultusAttachmentArgs, hosts: Record<string, unknown>, scope: Scope): void {
  const { raw, ipam, nodes } = attachment;
  scope.exactlyOne(attachment, linkKeys);
  checkNodes(attachment, hosts, scope);
  if (raw) {
    for (const key of ["ipam", "tuning", "sbr", "cniVersion"] as const) {
      if (attachment[key]) scope.at(key).problem("does not go with raw. Put it into raw.config.");
    }
    const onOneNode = Object.keys(nodes ?? {}).length === 1;
    checkCniConfig(raw.config, scope.at("raw", "config"), { resourceName: raw.resourceName, onOneNode });
    return;
  }
  checkLinks(attachment, !scope.lacks(attachment, "ipam"), scope);
  if (ipam) checkIpam(attachment, ipam, scope);
}
