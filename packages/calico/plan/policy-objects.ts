// The specs of policies, as Calico's own client would store them.
import { sortedRecord, withoutUndefined } from "../../core/records";
import type { CalicoEntityArgs, CalicoHttpArgs, CalicoIcmpArgs, CalicoRuleArgs } from "../args";
import type { PolicySpec } from "../rules/upstream/policy";
import { parseProtocol, withPrefixLength } from "../rules/upstream/policy-fields";
import type { EntityRule, PolicyRule } from "../rules/upstream/policy-rule";
import type { CalicoPolicySpec } from "../spec";
import { capitalized } from "./objects";

/** Upstream's CRDs refuse a repeated entry in most lists. */
const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];

export const netList = (nets: readonly string[]): string[] => distinct(nets.map(withPrefixLength));

const portList = (ports: readonly string[]) => ports.map((port) => (/^\d+$/.test(port) ? Number(port) : port));

// Each key is spelt out, as their order in the args must not show in the text that calicoctl is given.
function entityRule(entity: CalicoEntityArgs): EntityRule {
  const { nets, notNets, ports, notPorts, serviceAccounts: accounts, services } = entity;
  return withoutUndefined({
    nets: nets && netList(nets),
    notNets: notNets && netList(notNets),
    selector: entity.selector,
    notSelector: entity.notSelector,
    namespaceSelector: entity.namespaceSelector,
    ports: ports && portList(ports),
    notPorts: notPorts && portList(notPorts),
    serviceAccounts:
      accounts && withoutUndefined({ names: accounts.names && distinct(accounts.names), selector: accounts.selector }),
    services: services && withoutUndefined({ name: services.name, namespace: services.namespace }),
  });
}

const icmpFields = ({ type, code }: CalicoIcmpArgs) => withoutUndefined({ type, code });

const httpMatch = ({ methods, paths }: CalicoHttpArgs) =>
  withoutUndefined({ methods: methods && distinct(methods), paths });

const policyRule = (rule: CalicoRuleArgs): PolicyRule =>
  withoutUndefined({
    action: capitalized(rule.action),
    ipVersion: rule.ipVersion,
    protocol: rule.protocol && parseProtocol(rule.protocol),
    notProtocol: rule.notProtocol && parseProtocol(rule.notProtocol),
    icmp: rule.icmp && icmpFields(rule.icmp),
    notICMP: rule.notIcmp && icmpFields(rule.notIcmp),
    source: rule.source && entityRule(rule.source),
    destination: rule.destination && entityRule(rule.destination),
    http: rule.http && httpMatch(rule.http),
    metadata: rule.annotations && { annotations: sortedRecord(rule.annotations) },
  });

/** The selector and the rules are there even if empty, so that they replace those of a policy that is adopted. */
export const policyObject = (policy: CalicoPolicySpec): PolicySpec =>
  withoutUndefined({
    tier: policy.tier,
    order: policy.order,
    selector: policy.selector ?? "",
    serviceAccountSelector: policy.serviceAccountSelector,
    // Without it, Felix would take the policy for one of both directions.
    types: policy.types.map(capitalized),
    ingress: policy.ingress.map(policyRule),
    egress: policy.egress.map(policyRule),
    performanceHints: policy.performanceHints && distinct(policy.performanceHints).map(capitalized),
    ...(policy.namespace === undefined && {
      namespaceSelector: policy.namespaceSelector,
      preDNAT: policy.preDnat,
      doNotTrack: policy.doNotTrack,
      applyOnForward: policy.applyOnForward,
    }),
  });
