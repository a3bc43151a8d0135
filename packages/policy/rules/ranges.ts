import { z } from "zod";
import { cidrOf, contains, overlaps } from "../../core/addresses";
import { cidr } from "../../core/fields";
import { sortedEntries } from "../../core/records";
import { formatFinding, Report } from "../../core/report";
import { placementsOf } from "../../multus/plan/attachment";
import { checkOverlaps } from "../../multus/rules/overlaps";
import { type Claim, claimsOf, describeClaim, poolClaims } from "../claims";
import { type Component, kinds, titleOf } from "../component";
import { type Context, rule } from "../rule";

/** Without the exceptions, and without what a wider range already stands for, such as a pool inside `podCidr`. */
function covered(component: Component, claims: Claim[], { covers }: Context): Claim[] {
  const kept: Claim[] = [];
  for (const claim of claims) {
    const isEchoed = kept.some((wider) => contains(wider.cidr, claim.cidr));
    if (!isEchoed && covers(component, String(claim.path.at(-1)))) kept.push(claim);
  }
  return kept;
}

/** Attachments may share a subnet, as long as no address is given out twice. That is the component's own rule. */
function attachmentOverlaps(pair: Component<"MultusAttachments">[], { covers }: Context): string[] {
  const placements = pair.flatMap((component) =>
    sortedEntries(component.spec.attachments)
      .filter(([name]) => covers(component, name))
      .flatMap(([name, attachment]) => placementsOf(`${component.name}/${name}`, attachment)),
  );
  const report = new Report();
  checkOverlaps(placements, report.at("attachments"));
  return report.problems.map(formatFinding);
}

function overlapsBetween(own: Component, other: Component, context: Context): string[] {
  if (own.kind === "MultusAttachments" && other.kind === own.kind) return attachmentOverlaps([other, own], context);
  // One that only configures Calico states the ranges of the one that installs it. Their pools must still differ.
  const isOneCalico =
    own.kind === "CalicoNetwork" && other.kind === own.kind && !(own.spec.install && other.spec.install);
  const ours = covered(own, isOneCalico ? poolClaims(own.spec) : claimsOf(own), context);
  const theirs = covered(other, isOneCalico ? poolClaims(other.spec) : claimsOf(other), context);
  return ours.flatMap((a) =>
    theirs
      .filter((b) => overlaps(a.cidr, b.cidr))
      .map((b) => `${describeClaim(a)} overlaps its ${describeClaim(b)}. Move one of them.`),
  );
}

export const noOverlappingNetworks = rule({
  name: "no-overlapping-networks",
  description: "The pod, service, zone and attachment ranges of different components stay apart.",
  enforcementLevel: "mandatory",
  kinds,
  checkComponent: (component, context) =>
    context.components.flatMap((other) =>
      overlapsBetween(component, other, context).map((overlap) => `collides with ${titleOf(other)}: ${overlap}`),
    ),
});

export const reservedCidrs = rule({
  name: "reserved-cidrs",
  description: "No component takes a range that touches the organisation's own.",
  enforcementLevel: "mandatory",
  settings: { cidrs: z.array(cidr()).default([]).describe("The organisation's own networks, IPv4 or IPv6.") },
  kinds,
  checkComponent: (component, context) =>
    covered(component, claimsOf(component), context).flatMap((claim) =>
      context.settings.cidrs
        .filter((reserved) => overlaps(cidrOf(reserved), claim.cidr))
        .map(
          (reserved) => `has ${describeClaim(claim)}, which overlaps the reserved ${reserved}. Choose another range.`,
        ),
    ),
});
