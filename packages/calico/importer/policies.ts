// The args of policies: the reverse of plan/policy-objects.ts. A key that the args lack is passed on, for the checks to name.
import { withoutUndefined } from "../../core/records";
import { valueAt } from "../../core/shape";
import type { PolicySpec } from "../rules/upstream/policy";
import type { EntityRule, PolicyRule } from "../rules/upstream/policy-rule";
import { unless, wordOf } from "./parts";

function entityArgs(entity: EntityRule = {}): object | undefined {
  if (Object.keys(entity).length === 0) return undefined;
  return withoutUndefined({ ...entity, ports: entity.ports?.map(String), notPorts: entity.notPorts?.map(String) });
}

const protocolOf = (protocol: string | number | undefined) => protocol?.toString().toLowerCase();

const ruleArgs = ({ action, protocol, notProtocol, notICMP, source, destination, metadata, ...same }: PolicyRule) =>
  withoutUndefined({
    action: action && wordOf(action),
    protocol: protocolOf(protocol),
    notProtocol: protocolOf(notProtocol),
    ...same,
    notIcmp: notICMP,
    source: entityArgs(source),
    destination: entityArgs(destination),
    annotations: valueAt(metadata, ["annotations"]),
  });

/** The directions that the args assume, which are those that have rules. */
const usualTypes = ({ ingress, egress }: PolicySpec): string =>
  egress ? (ingress ? "egress,ingress" : "egress") : "ingress";

export function policyArgs(policy: PolicySpec): object {
  // A stored policy without types governs both directions.
  const types = (policy.types ?? ["Ingress", "Egress"]).map(wordOf);
  const { preDNAT, doNotTrack } = policy;
  return withoutUndefined({
    tier: unless("default", policy.tier),
    order: policy.order,
    selector: policy.selector,
    namespaceSelector: policy.namespaceSelector,
    serviceAccountSelector: policy.serviceAccountSelector,
    types: types.toSorted().join() === usualTypes(policy) ? undefined : types,
    preDnat: unless(false, preDNAT),
    doNotTrack: unless(false, doNotTrack),
    applyOnForward: unless(false, policy.applyOnForward),
    performanceHints: policy.performanceHints?.map(wordOf),
    ingress: policy.ingress?.map(ruleArgs),
    egress: policy.egress?.map(ruleArgs),
  });
}
