import { checkHosts } from "../../core/host-rules";
import { mapRecord, sortedEntries } from "../../core/records";
import type { Checked, Report } from "../../core/report";
import { checkArgs } from "../../core/rules";
import type { MultusAttachmentsArgs } from "../args";
import { multusShape } from "../args/component";
import { type MultusSpec, toSpec } from "../spec";
import { placementsOf } from "../spec/attachment";
import { checkAttachment } from "./attachment";
import { checkInstall, checkOwnWhereabouts } from "./install";
import { checkMirrorNames } from "./mirrors";
import { checkNames } from "./names";
import { checkNics } from "./nics";
import { checkOverlaps, checkReserved } from "./overlaps";
import { checkTestPod } from "./test-pod";

function rules(args: MultusAttachmentsArgs, spec: MultusSpec, report: Report): void {
  checkInstall(args, report);
  checkHosts(args.nodes, args.ssh, report);

  const attachments = sortedEntries(
    mapRecord(args.attachments, (given) => ({ ...given, adopt: given.adopt ?? args.adopt })),
  );
  const inAttachments = report.at("attachments");
  for (const [name, attachment] of attachments) checkAttachment(attachment, args.nodes ?? {}, inAttachments.at(name));
  checkNames(spec, inAttachments);
  const placements = attachments.flatMap(([name, attachment]) => placementsOf(name, attachment));
  checkNics(placements, inAttachments);
  checkMirrorNames(placements, inAttachments);
  checkOverlaps(placements, inAttachments);
  checkReserved(placements, args.reservedCidrs ?? [], inAttachments);
  checkOwnWhereabouts(args, inAttachments);
  checkTestPod(args, spec, report.at("testPod"));
}

/** Finds every problem and every risk in the args. */
export const checkMultus = (args: MultusAttachmentsArgs): Checked<MultusSpec> =>
  checkArgs(args, { shape: multusShape, toSpec, rules });
