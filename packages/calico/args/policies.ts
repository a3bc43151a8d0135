import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { selector } from "../rules/upstream/selector";
import { type CalicoRuleArgs, ruleShape } from "./policy-rules";

/** A direction of traffic, as the selected endpoint sees it. */
export const CalicoPolicyType = { Ingress: "ingress", Egress: "egress" } as const;
export type CalicoPolicyType = (typeof CalicoPolicyType)[keyof typeof CalicoPolicyType];

/**
 * A NetworkPolicy if it has a `namespace`, and else a GlobalNetworkPolicy. What it selects gets only the traffic that
 * some policy of its tier allows or passes.
 *
 * @example
 * { selector: "role == 'db'", ingress: [{ action: "allow", source: { selector: "role == 'web'" } }] }
 */
export interface CalicoPolicyArgs {
  /** The namespace that it is in and that it selects from, which must exist. */
  readonly namespace?: string;
  /**
   * Its name in the cluster.
   * @default the key; outside the default tier, `TIER.KEY` for a key with no dot
   */
  readonly objectName?: string;
  /**
   * A key of `tiers`, or a tier that the cluster has.
   * @default "default"
   */
  readonly tier?: string;
  /**
   * Its place in the tier, lowest first. Kubernetes' own policies are at 1000 in the default tier.
   * @default after all that have one, by name
   */
  readonly order?: number;
  /**
   * The pods and host endpoints that it applies to, as a Calico selector: `role == 'db'`.
   * @default all
   */
  readonly selector?: string;
  /** Narrows a global policy to the namespaces with these labels. */
  readonly namespaceSelector?: string;
  /** Narrows it to the pods whose service account has these labels. */
  readonly serviceAccountSelector?: string;
  /**
   * The directions that it governs.
   * @default those that have rules; ["ingress"] if neither has
   */
  readonly types?: CalicoPolicyType[];
  /** The rules for incoming connections. The first that matches decides. */
  readonly ingress?: CalicoRuleArgs[];
  /** The rules for outgoing connections. */
  readonly egress?: CalicoRuleArgs[];
  /**
   * On host endpoints, apply a global policy before a Service's address is translated.
   * @default false
   */
  readonly preDnat?: boolean;
  /**
   * On host endpoints, apply a global policy before connection tracking, and do not track what it allows.
   * @default false
   */
  readonly doNotTrack?: boolean;
  /**
   * On host endpoints, apply a global policy to forwarded traffic too.
   * @default true with `preDnat` or `doNotTrack`, else false
   */
  readonly applyOnForward?: boolean;
  /** Advice to Felix. "assumeNeededOnEveryNode" keeps a large policy programmed on nodes where it selects nothing. */
  readonly performanceHints?: string[];
  /**
   * The policy exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const policyShape: Shape<CalicoPolicyArgs> = object({
  namespace: dnsLabel.optional(),
  objectName: dnsSubdomain.optional(),
  tier: dnsLabel.optional(),
  order: z.number().optional(),
  selector: selector.optional(),
  namespaceSelector: selector.optional(),
  serviceAccountSelector: selector.optional(),
  types: z.array(z.enum(CalicoPolicyType)).optional(),
  ingress: z.array(ruleShape).optional(),
  egress: z.array(ruleShape).optional(),
  preDnat: flag.optional(),
  doNotTrack: flag.optional(),
  applyOnForward: flag.optional(),
  // Text in the interface, as Pulumi's schema inference refuses an enum of one member.
  performanceHints: z.array(z.enum(["assumeNeededOnEveryNode"])).optional(),
  adopt: flag.optional(),
});

/** What becomes of a packet that no rule of a tier decides on: it is dropped, or goes on to the next tier. */
export const CalicoTierAction = { Deny: "deny", Pass: "pass" } as const;
export type CalicoTierAction = (typeof CalicoTierAction)[keyof typeof CalicoTierAction];

/** A Tier: a group of policies. It is skipped for an endpoint that none of them selects. */
export interface CalicoTierArgs {
  /**
   * Its place among the tiers, lowest first. The default tier is at 1000000.
   * @default 1000000
   */
  readonly order?: number;
  /**
   * What becomes of a packet that no rule decides on.
   * @default "deny"
   */
  readonly defaultAction?: CalicoTierAction;
  /**
   * The tier exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const tierShape: Shape<CalicoTierArgs> = object({
  order: z.number().optional(),
  defaultAction: z.enum(CalicoTierAction).optional(),
  adopt: flag.optional(),
});
