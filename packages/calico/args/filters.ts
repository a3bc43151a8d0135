import { z } from "zod";
import { cidr, flag, integer } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { community } from "../rules/upstream/bgp";
import { asNumber, interfacePattern, routePriority } from "../rules/upstream/fields";
import { ipVersion } from "../rules/upstream/policy-rule";
import { someOf } from "./fields";

/** What a filter does with a route that a rule matches. */
export const CalicoFilterAction = { Accept: "accept", Reject: "reject" } as const;
export type CalicoFilterAction = (typeof CalicoFilterAction)[keyof typeof CalicoFilterAction];

/** How a route is compared with a rule's `cidr`. */
export const CalicoFilterMatch = { In: "in", NotIn: "notIn", Equal: "equal", NotEqual: "notEqual" } as const;
export type CalicoFilterMatch = (typeof CalicoFilterMatch)[keyof typeof CalicoFilterMatch];

/** Whether a peer is in another AS than the node, or in the same AS. */
export const CalicoPeerType = { External: "external", Internal: "internal" } as const;
export type CalicoPeerType = (typeof CalicoPeerType)[keyof typeof CalicoPeerType];

/** One rule of a BGP filter. A rule without `cidr` applies to both IPv4 and IPv6, unless it has an `ipVersion`. */
export interface CalicoFilterRuleArgs {
  /** What happens to a route that matches. */
  readonly action: CalicoFilterAction;
  /**
   * The IP version of the routes that the rule applies to: 4 or 6.
   * @default that of `cidr`, or else both
   */
  readonly ipVersion?: number;
  /** The network to compare routes with. */
  readonly cidr?: string;
  /**
   * How a route is compared with `cidr`.
   * @default "in"
   */
  readonly match?: CalicoFilterMatch;
  /** Match only routes with at least this prefix length. */
  readonly minPrefixLength?: number;
  /** Match only routes with at most this prefix length. */
  readonly maxPrefixLength?: number;
  /** Match only routes through this interface; `*` is a wildcard. */
  readonly interface?: string;
  /** Match only routes that were learnt from other peers. */
  readonly fromRemotePeers?: boolean;
  /** Apply the rule only to peers of this type. Requires Calico 3.32. */
  readonly peerType?: CalicoPeerType;
  /** Match only routes that carry this community, such as "64512:120". Requires Calico 3.32. */
  readonly community?: string;
  /** Match only routes whose AS path starts with these numbers. Requires Calico 3.32. */
  readonly asPathPrefix?: number[];
  /** Match only routes with this priority, which is their metric in the kernel. Requires Calico 3.32. */
  readonly priority?: number;
  /** Tag an accepted route with these communities. Requires Calico 3.32. */
  readonly addCommunities?: string[];
  /** Put up to 10 numbers in front of an accepted route's AS path. Requires Calico 3.32. */
  readonly prependAsPath?: number[];
  /** Give an accepted route this priority. The route with the lower number wins. Requires Calico 3.32. */
  readonly setPriority?: number;
}

const filterRuleShape: Shape<CalicoFilterRuleArgs> = object({
  action: z.enum(CalicoFilterAction),
  ipVersion: ipVersion.optional(),
  cidr: cidr().optional(),
  match: z.enum(CalicoFilterMatch).optional(),
  minPrefixLength: integer(0, 128).optional(),
  maxPrefixLength: integer(0, 128).optional(),
  interface: interfacePattern.optional(),
  fromRemotePeers: flag.optional(),
  peerType: z.enum(CalicoPeerType).optional(),
  community: community.optional(),
  asPathPrefix: someOf(asNumber).optional(),
  priority: routePriority.optional(),
  addCommunities: someOf(community).optional(),
  prependAsPath: someOf(asNumber)
    .refine(({ length }) => length <= 10, "has more than 10 numbers. Shorten it.")
    .optional(),
  setPriority: routePriority.optional(),
});

/** A BGPFilter. The first rule that matches a route decides what happens to it. */
export interface CalicoFilterArgs {
  /** The rules for routes that the node receives from a peer. */
  readonly import?: CalicoFilterRuleArgs[];
  /** The rules for routes that the node sends to a peer. */
  readonly export?: CalicoFilterRuleArgs[];
  /**
   * Whether to take over an existing BGPFilter. An adopted filter stays in the cluster when you remove this entry.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const filterShape: Shape<CalicoFilterArgs> = object({
  import: z.array(filterRuleShape).optional(),
  export: z.array(filterRuleShape).optional(),
  adopt: flag.optional(),
});
