// The rules about what is installed, and how.
import { sortedEntries } from "../../core/records";
import type { Report } from "../../core/report";
import type { MultusAttachmentsArgs } from "../args";
import { effective } from "../spec/attachment";

export function checkInstall(args: MultusAttachmentsArgs, report: Report): void {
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

export function checkOwnWhereabouts(args: MultusAttachmentsArgs, report: Report): void {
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
