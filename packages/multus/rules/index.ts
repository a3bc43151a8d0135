import { checkHosts } from "../../core/hosts";
import { lookUp, sortedEntries } from "../../core/records";
import { type Checked, listWords, quoted, Report } from "../../core/report";
import { checkShape } from "../../core/shape";
import type { MultusAttachmentsArgs } from "../args";
import { effective, placementsOf } from "../plan/attachment";
import { checkAttachment } from "./attachment";
import { checkNics } from "./nics";
import { checkOverlaps, checkReserved } from "./overlaps";
import { checkDefaultRouteWorks, checkPodNetworks, nodesWithAll } from "./pod-networks";
import { multusShape } from "../args/component";
import { attachmentSpecs, type MultusSpec, toSpec, testPodSpec } from "../spec";

function checkInstall(args: MultusAttachmentsArgs, report: Report): void {
  if (args.install === false) {
    for (const key of [
      "version",
      "flavor",
      "primaryConfigFile",
      "logLevel",
      "namespaceIsolation",
      "globalNamespaces",
    ] as const) {
      if (args[key] === undefined) continue;
      report.problem([key], "has no effect with install: false. Set it where Multus is installed, and remove it here.");
    }
    return;
  }
  if (report.lacks(args, "version") && report.isSound("install")) {
    report.problem(
      ["version"],
      'is required. Give a release such as "4.3.0", or set install to false if the cluster has Multus.',
    );
  }
  if (args.flavor === "thick" && /^v?4\.(2\.[1-9]\d*|3\.0)$/.test(args.version ?? "")) {
    report.warn(
      ["flavor"],
      "thick Multus 4.2.1 to 4.3.0 drops the options of a primary .conflist when a pod is deleted, so a network " +
        'such as Calico or KubenetMesh never frees its addresses. Use "thin".',
    );
  }
  if (args.globalNamespaces && (args.namespaceIsolation === false || report.lacks(args, "namespaceIsolation"))) {
    report.problem(
      ["globalNamespaces"],
      "has no effect without isolation. Set namespaceIsolation to true, or remove it.",
    );
  }
  if (args.globalNamespaces?.length === 0) {
    report.problem(
      ["globalNamespaces"],
      'is empty, which Multus reads as ["default"]. Name a namespace that has no attachments.',
    );
  }
}

function checkOwnWhereabouts(args: MultusAttachmentsArgs, report: Report): void {
  if (args.provide?.whereabouts === false) return;
  for (const [name, attachment] of sortedEntries(args.attachments)) {
    if (effective(attachment).ipam?.whereabouts?.nodeSliceSize === undefined) continue;
    report.problem(
      [name],
      "has node slices, which need a controller that is not installed here. Remove the slices, or run whereabouts " +
        "yourself and set provide.whereabouts to false.",
    );
  }
}

function checkTestPod(args: MultusAttachmentsArgs, report: Report): void {
  const testPod = testPodSpec(args);
  if (!testPod) return;
  const attachments = attachmentSpecs(args);
  checkPodNetworks(testPod.networks, attachments, report.at("networks"));
  checkDefaultRouteWorks(testPod.networks, args.version, report.at("networks"));
  const names = testPod.networks.filter(Boolean).map(({ name }) => name);
  const nodes = nodesWithAll(names, attachments);
  if (testPod.node !== undefined && nodes?.length && !nodes.includes(testPod.node)) {
    report.problem(["node"], `${quoted(testPod.node)} lacks one of the pod's networks. Use ${listWords(nodes, "or")}.`);
  }
  const allowed = [testPod.namespace, ...(args.globalNamespaces ?? ["default"])];
  for (const name of args.namespaceIsolation ? names : []) {
    const namespace = lookUp(attachments, name)?.namespace;
    if (namespace === undefined || allowed.includes(namespace)) continue;
    report.problem(
      ["namespace"],
      `is isolated from ${name}, which is in ${namespace}. Use that namespace, or add it to globalNamespaces.`,
    );
  }
}

/** Finds every problem and every risk in the args. */
export function checkMultus(given: MultusAttachmentsArgs): Checked<MultusSpec> {
  const report = new Report();
  const args = checkShape(multusShape, given, report);
  if (!args) return { report };
  checkInstall(args, report);
  checkHosts(args.nodes, args.ssh, report);

  const attachments = sortedEntries(args.attachments);
  const inAttachments = report.at("attachments");
  for (const [name, attachment] of attachments) checkAttachment(attachment, args.nodes ?? {}, inAttachments.at(name));
  const placements = attachments.flatMap(([name, attachment]) => placementsOf(name, attachment));
  checkNics(placements, inAttachments);
  checkOverlaps(placements, inAttachments);
  checkReserved(placements, args.reservedCidrs ?? [], inAttachments);
  checkOwnWhereabouts(args, inAttachments);
  checkTestPod(args, report.at("testPod"));
  return report.ok ? { report, spec: toSpec(args) } : { report };
}
