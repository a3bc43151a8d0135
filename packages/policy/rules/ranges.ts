import { z } from "zod";
import { cidrOf, contains, formatCidr, overlaps } from "../../core/addresses";
import type { Definition } from "../../core/definition";
import { cidr } from "../../core/fields";
import { type Covers, titleOf } from "../../core/insights/instance";
import type { Claim } from "../../core/insights/ranges";
import { formatPath } from "../../core/report";
import type { Component } from "../component";
import { rule } from "../rule";

const hasRanges = (definition: Definition): boolean => "ranges" in definition;

const describeClaim = (claim: Claim): string => `${formatPath(claim.path)} (${formatCidr(claim.cidr)})`;

/** Without the exceptions, and without what a wider range already stands for, such as a pool inside `podCidr`. */
function claimsOf(component: Component, covers: Covers, other?: Component): Claim[] {
  const { definition, spec } = component;
  const sibling = other?.definition === definition ? other.spec : undefined;
  const kept: Claim[] = [];
  for (const claim of definition.ranges?.claims(spec, sibling) ?? []) {
    const isEchoed = kept.some((wider) => contains(wider.cidr, claim.cidr));
    if (!isEchoed && covers(component, String(claim.path.at(-1)))) kept.push(claim);
  }
  return kept;
}

function overlapsBetween(own: Component, other: Component, covers: Covers): string[] {
  const { ranges } = own.definition;
  if (ranges?.collisions && other.definition === own.definition) return ranges.collisions(other, own, covers);
  const [ours, theirs] = [claimsOf(own, covers, other), claimsOf(other, covers, own)];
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
  readsComponent: hasRanges,
  checkComponent: (component, context) =>
    context.components.flatMap((other) =>
      overlapsBetween(component, other, context.covers).map((overlap) => `collides with ${titleOf(other)}: ${overlap}`),
    ),
});

export const reservedCidrs = rule({
  name: "reserved-cidrs",
  description: "No component takes a range that touches the organisation's own.",
  enforcementLevel: "mandatory",
  settings: { cidrs: z.array(cidr()).default([]).describe("The organisation's own networks, IPv4 or IPv6.") },
  readsComponent: hasRanges,
  checkComponent: (component, context) =>
    claimsOf(component, context.covers).flatMap((claim) =>
      context.settings.cidrs
        .filter((reserved) => overlaps(cidrOf(reserved), claim.cidr))
        .map(
          (reserved) => `has ${describeClaim(claim)}, which overlaps the reserved ${reserved}. Choose another range.`,
        ),
    ),
});
