// Finds the policies of a namespace that can make a working enforcer pass what the probes' own policy denies.
import type { LiveMetadata } from "../../core/cluster/objects";

interface Rule {
  readonly ports?: readonly unknown[];
}

export interface LivePolicy {
  readonly metadata: LiveMetadata;
  readonly spec: {
    readonly podSelector?: { readonly matchLabels?: object };
    readonly ingress?: readonly Rule[];
    readonly egress?: readonly Rule[];
  };
}

/** The names of those that open every port of any pod. It takes both directions, so one alone gives none. */
export function lenientPolicies(policies: readonly LivePolicy[]): string[] {
  const broad = policies.filter(({ spec }) => spec.podSelector?.matchLabels === undefined);
  const opening = (direction: "ingress" | "egress") =>
    broad.filter(({ spec }) => spec[direction]?.some(({ ports }) => ports === undefined));
  const [inward, outward] = [opening("ingress"), opening("egress")];
  if (inward.length === 0 || outward.length === 0) return [];
  return [...new Set([...inward, ...outward])].map(({ metadata }) => metadata.name);
}
