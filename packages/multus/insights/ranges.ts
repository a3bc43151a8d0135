import type { Ranges } from "../../core/insights/ranges";
import { sortedEntries } from "../../core/records";
import { formatFinding, Report } from "../../core/report";
import { placementsOf } from "../spec/attachment";
import { subnetsOf } from "../plan/ranges";
import { checkOverlaps } from "../rules/overlaps";
import type { MultusSpec } from "../spec";

export const ranges: Ranges<MultusSpec> = {
  claims: ({ attachments }) =>
    sortedEntries(attachments).flatMap(([name, given]) =>
      placementsOf(name, given)
        .flatMap(({ attachment }) => subnetsOf(attachment.ipam))
        .map((cidr) => ({ path: ["attachments", name], cidr })),
    ),

  /** Attachments may share a subnet, as long as no address is given out twice. That is the component's own rule. */
  collisions(earlier, later, covers) {
    const placements = [earlier, later].flatMap((component) =>
      sortedEntries(component.spec.attachments)
        .filter(([name]) => covers(component, name))
        // A policy has exemptions of its own, so it judges adopted attachments like any others.
        .flatMap(([name, attachment]) => placementsOf(`${component.name}/${name}`, { ...attachment, adopt: false })),
    );
    const report = new Report();
    checkOverlaps(placements, report.at("attachments"));
    return report.problems.map(formatFinding);
  },
};
