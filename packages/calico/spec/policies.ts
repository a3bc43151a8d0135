import { mapRecord, sortedRecord, withoutUndefined } from "../../core/records";
import type {
  CalicoNetworkArgs,
  CalicoNetworkSetArgs,
  CalicoPolicyArgs,
  CalicoPolicyType,
  CalicoReservationArgs,
  CalicoRuleArgs,
  CalicoTierArgs,
} from "../args";
import { defaultTier } from "../rules/upstream/tier";

export interface CalicoPolicySpec extends CalicoPolicyArgs {
  /** As calicoctl takes it. */
  readonly objectName: string;
  readonly tier: string;
  readonly types: CalicoPolicyType[];
  readonly ingress: CalicoRuleArgs[];
  readonly egress: CalicoRuleArgs[];
  readonly adopt: boolean;
}

export interface CalicoNetworkSetSpec extends CalicoNetworkSetArgs {
  readonly objectName: string;
  readonly labels: Record<string, string>;
  readonly adopt: boolean;
}

/** Each is absent if it has no entry, as in the specs that earlier releases have stored. */
export interface CalicoPoliciesSpec {
  readonly policies?: Record<string, CalicoPolicySpec>;
  readonly networkSets?: Record<string, CalicoNetworkSetSpec>;
  readonly tiers?: Record<string, Required<CalicoTierArgs>>;
  readonly reservations?: Record<string, Required<CalicoReservationArgs>>;
}

function typesOf({ types = [], ingress = [], egress = [] }: CalicoPolicyArgs): CalicoPolicyType[] {
  if (types.length > 0) return (["ingress", "egress"] as const).filter((type) => types.includes(type));
  if (egress.length === 0) return ["ingress"];
  return ingress.length === 0 ? ["egress"] : ["ingress", "egress"];
}

function policySpec(policy: CalicoPolicyArgs, key: string, adopt: boolean): CalicoPolicySpec {
  const { tier = "default", preDnat, doNotTrack } = policy;
  return withoutUndefined({
    ...policy,
    // Only 3.31 demands the tier in the name. With it in every release, an upgrade renames nothing.
    objectName: policy.objectName ?? (tier === "default" || key.includes(".") ? key : `${tier}.${key}`),
    tier,
    types: typesOf(policy),
    ingress: policy.ingress ?? [],
    egress: policy.egress ?? [],
    applyOnForward: policy.applyOnForward ?? (preDnat === true || doNotTrack === true ? true : undefined),
    adopt: policy.adopt ?? adopt,
  });
}

/** Whether it lets any packet on. Taking away one that does not can cut no traffic. */
export const admitsTraffic = ({ ingress, egress }: CalicoPolicySpec): boolean =>
  [...ingress, ...egress].some(({ action }) => action === "allow" || action === "pass");

const unlessEmpty = <Entry>(entries: Record<string, Entry>) => (Object.keys(entries).length > 0 ? entries : undefined);

export function policiesSpec(args: CalicoNetworkArgs): CalicoPoliciesSpec {
  const { adopt = false } = args;
  const networkSets = mapRecord(args.networkSets, (set, key) =>
    withoutUndefined({
      ...set,
      objectName: set.objectName ?? key,
      labels: sortedRecord(set.labels),
      adopt: set.adopt ?? adopt,
    }),
  );
  const tiers = mapRecord(args.tiers, (tier) => ({
    order: tier.order ?? defaultTier.order,
    defaultAction: tier.defaultAction ?? "deny",
    adopt: tier.adopt ?? adopt,
  }));
  return {
    policies: unlessEmpty(mapRecord(args.policies, (policy, key) => policySpec(policy, key, adopt))),
    networkSets: unlessEmpty(networkSets),
    tiers: unlessEmpty(tiers),
    reservations: unlessEmpty(mapRecord(args.reservations, (each) => ({ ...each, adopt: each.adopt ?? adopt }))),
  };
}
