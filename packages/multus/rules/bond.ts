import { duplicates } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type { MultusBondArgs } from "../args";

export function checkBond({ mode, links, miimon, failOverMac, tlbDynamicLb }: MultusBondArgs, report: Report): void {
  if (links.length < 2) report.problem(["links"], "has too few interfaces for a bond. Name two or more.");
  for (const [link] of duplicates(links, (name) => name)) {
    report.problem(["links"], `has ${quoted(link)} twice. Name each interface once.`);
  }
  if (miimon === 0)
    report.warn(["miimon"], "is 0, so the bond keeps sending over a dead link. Remove it, or give 100.");
  if (!report.isSound("mode")) return;
  if (tlbDynamicLb !== undefined && mode !== "balance-tlb" && mode !== "balance-alb") {
    report.problem(["tlbDynamicLb"], 'is for the modes "balance-tlb" and "balance-alb" only. Remove it.');
  }
  if (failOverMac && mode !== "active-backup") {
    report.warn(["failOverMac"], 'has an effect in the mode "active-backup" only. Remove it.');
  }
}
