// Policies, tiers, network sets and reservations, and the order in which they are written.
import { sortedEntries, withoutUndefined } from "../../core/records";
import type { Path } from "../../core/report";
import type { CalicoEntityArgs } from "../args";
import { type IpReservationSpec, namespaceLabel, type NetworkSetSpec } from "../rules/upstream/nets";
import type { PolicySpec } from "../rules/upstream/policy";
import { selects } from "../rules/upstream/selector";
import { builtInTiers, type TierSpec } from "../rules/upstream/tier";
import { admitsTraffic, type CalicoNetworkSetSpec, type CalicoPolicySpec, type CalicoSpec } from "../spec";
import { type CalicoObject, capitalized } from "./objects";
import { netList, policyObject } from "./policy-objects";

/** One of Calico's objects that has more metadata than its name. */
export interface CalicoScopedObject<Spec> extends CalicoObject<Spec> {
  readonly namespace?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

/** The object of one entry of `policies`, `networkSets`, `tiers` or `reservations`. */
export interface CalicoEntryPlan<Spec> extends CalicoScopedObject<Spec> {
  readonly path: Path;
  /** The entries that are written before it, and deleted after it. They come earlier in the plan. */
  readonly after: readonly Path[];
}

export interface CalicoPoliciesPlan {
  readonly reservations: CalicoEntryPlan<IpReservationSpec>[];
  readonly tiers: CalicoEntryPlan<TierSpec>[];
  readonly networkSets: CalicoEntryPlan<NetworkSetSpec>[];
  readonly policies: CalicoEntryPlan<PolicySpec>[];
}

/** In the Kubernetes API, calicoctl keeps an object's labels in this annotation, and those overrule the real ones. */
export const metadataAnnotation = "projectcalico.org/metadata";

const tierLabel = "projectcalico.org/tier";

/** In the Kubernetes API, 3.31 looks for a policy of the default tier under a prefix. With etcd, calicoctl adds it. */
export const storedName = ({ objectName }: CalicoPolicySpec, { release, etcd }: CalicoSpec): string =>
  release === "3.31" && !etcd && !objectName.includes(".") ? `default.${objectName}` : objectName;

/** Calico lists a tier's policies by this label. 3.31 knows those of the default tier by its absence. */
const policyLabels = ({ tier }: CalicoPolicySpec, { release, etcd }: CalicoSpec) =>
  etcd || (release === "3.31" && tier === "default") ? undefined : { [tierLabel]: tier };

export const policyEntry = (policy: CalicoPolicySpec, spec: CalicoSpec): CalicoScopedObject<PolicySpec> =>
  withoutUndefined({
    kind: policy.namespace === undefined ? "GlobalNetworkPolicy" : "NetworkPolicy",
    name: storedName(policy, spec),
    namespace: policy.namespace,
    labels: policyLabels(policy, spec),
    spec: policyObject(policy),
    adopt: policy.adopt,
  });

/** It errs on the side of yes, as the labels of namespaces are not known. */
function maySelect({ selector, notSelector, namespaceSelector }: CalicoEntityArgs, set: CalicoNetworkSetSpec): boolean {
  const labels = { ...set.labels, ...(set.namespace !== undefined && { [namespaceLabel]: set.namespace }) };
  if (notSelector && selects(notSelector, labels)) return true;
  return selector ? selects(selector, labels) : Boolean(namespaceSelector);
}

const mayShareEndpoints = (a: CalicoPolicySpec, b: CalicoPolicySpec): boolean =>
  a.namespace === undefined || b.namespace === undefined || a.namespace === b.namespace;

/** A policy that only denies waits for those that allow, so that a default deny never stands without its exceptions. */
function planPolicyEntries(spec: CalicoSpec): CalicoEntryPlan<PolicySpec>[] {
  const all = sortedEntries(spec.policies);
  const admitting = all.filter(([, policy]) => admitsTraffic(policy));
  const sets = sortedEntries(spec.networkSets);

  function prerequisites(policy: CalicoPolicySpec): Path[] {
    const ends = [...policy.ingress, ...policy.egress].flatMap(({ source = {}, destination = {} }) => [
      source,
      destination,
    ]);
    const exceptions = admitsTraffic(policy) ? [] : admitting.filter(([, other]) => mayShareEndpoints(policy, other));
    return [
      ...(Object.hasOwn(spec.tiers ?? {}, policy.tier) ? [["tiers", policy.tier]] : []),
      ...sets.filter(([, set]) => ends.some((end) => maySelect(end, set))).map(([key]) => ["networkSets", key]),
      ...exceptions.map(([key]) => ["policies", key]),
    ];
  }

  return [...admitting, ...all.filter(([, policy]) => !admitsTraffic(policy))].map(([key, policy]) => ({
    ...policyEntry(policy, spec),
    path: ["policies", key],
    after: prerequisites(policy),
  }));
}

export const planPolicies = (spec: CalicoSpec): CalicoPoliciesPlan => ({
  reservations: sortedEntries(spec.reservations).map(([name, { cidrs, adopt }]) => ({
    kind: "IPReservation",
    name,
    spec: { reservedCIDRs: netList(cidrs) },
    adopt,
    path: ["reservations", name],
    after: [],
  })),
  tiers: sortedEntries(spec.tiers).map(([name, { order, defaultAction, adopt }]) => ({
    kind: "Tier",
    name,
    spec: { order, defaultAction: capitalized(defaultAction) },
    adopt,
    path: ["tiers", name],
    after: [],
  })),
  networkSets: sortedEntries(spec.networkSets).map(([key, { objectName, namespace, labels, nets, adopt }]) =>
    withoutUndefined({
      kind: namespace === undefined ? "GlobalNetworkSet" : "NetworkSet",
      name: objectName,
      namespace,
      labels,
      annotations: adopt && !spec.etcd ? { [metadataAnnotation]: "{}" } : undefined,
      spec: { nets: netList(nets) },
      adopt,
      path: ["networkSets", key],
      after: [],
    }),
  ),
  policies: planPolicyEntries(spec),
});

/** Calico's own tiers that the policies are in. */
export const usedBuiltInTiers = ({ release, policies = {} }: CalicoSpec): CalicoObject<TierSpec>[] =>
  sortedEntries(builtInTiers(release))
    .filter(([name]) => Object.values(policies).some(({ tier }) => tier === name))
    .map(([name, spec]) => ({ kind: "Tier", name, spec, adopt: true }));
