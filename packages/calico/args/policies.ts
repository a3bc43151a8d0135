import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { selector } from "../rules/upstream/selector";
import { type CalicoRuleArgs, ruleShape } from "./policy-rules";

/** A direction of traffic, as the selected endpoint sees it. */
export const CalicoPolicyType = { Ingress: "ingress", Egress: "egress" } as const;
export type CalicoPolicyType = (typeof CalicoPolicyType)[keyof typeof CalicoPolicyType];

/**
 * A Calico network policy. It becomes a NetworkPolicy if it has a `namespace`, and otherwise a GlobalNetworkPolicy. An
 * endpoint that the policy selects gets only the traffic that some policy of the same tier allows or passes.
 *
 * @example
 * { selector: "role == 'db'", ingress: [{ action: "allow", source: { selector: "role == 'web'" } }] }
 */
export interface CalicoPolicyArgs {
  /** The policy's namespace, which must already exist. The policy selects only endpoints in this namespace. */
  readonly namespace?: string;
  /**
   * The policy's name in the cluster.
   * @default the key; outside the default tier, `TIER.KEY` for a key with no dot
   */
  readonly objectName?: string;
  /**
   * The policy's tier: a key of `tiers`, or the name of a tier that the cluster already has.
   * @default "default"
   */
  readonly tier?: string;
  /**
   * The policy's position in its tier; lower numbers apply first. Kubernetes' own NetworkPolicies have 1000 in the
   * default tier.
   * @default after all policies with an `order`, sorted by name
   */
  readonly order?: number;
  /**
   * The pods and host endpoints that the policy applies to, as a Calico selector such as `role == 'db'`.
   * @default all
   */
  readonly selector?: string;
  /** Limits a global policy to the namespaces that match this Calico selector. */
  readonly namespaceSelector?: string;
  /** Limits the policy to the pods whose service account matches this Calico selector. */
  readonly serviceAccountSelector?: string;
  /**
   * The directions of traffic that the policy controls.
   * @default the directions that have rules; ["ingress"] if there are no rules
   */
  readonly types?: CalicoPolicyType[];
  /** The rules for incoming connections. The first rule that matches decides. */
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
  /** Hints for Felix. "assumeNeededOnEveryNode" keeps a large policy programmed on nodes where it selects nothing. */
  readonly performanceHints?: string[];
  /**
   * Whether to take over an existing policy. An adopted policy stays in the cluster when you remove this entry.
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

/**
 * A Tier, which is a group of policies. Calico skips a tier for an endpoint that none of the tier's policies selects.
 */
export interface CalicoTierArgs {
  /**
   * The tier's position; lower numbers apply first. The default tier has 1000000.
   * @default 1000000
   */
  readonly order?: number;
  /**
   * What happens to a packet that no rule of the tier allows, denies or passes.
   * @default "deny"
   */
  readonly defaultAction?: CalicoTierAction;
  /**
   * Whether to take over an existing Tier. An adopted tier stays in the cluster when you remove this entry.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const tierShape: Shape<CalicoTierArgs> = object({
  order: z.number().optional(),
  defaultAction: z.enum(CalicoTierAction).optional(),
  adopt: flag.optional(),
});
