// The specs of policies, as Calico's own client would store them.
import { withoutUndefined } from "../../core/records";
import type { CalicoEntityArgs, CalicoRuleArgs } from "../args";
import type { PolicySpec } from "../rules/upstream/policy";
import { parseProtocol, withPrefixLength } from "../rules/upstream/policy-fields";
import type { EntityRule, PolicyRule } from "../rules/upstream/policy-rule";
import type { CalicoPolicySpec } from "../spec";
import { capitalized } from "./objects";

/** Upstream's CRDs refuse a repeated entry in most lists. */
const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];

export const netList = (nets: readonly string[]): string[] => distinct(nets.map(withPrefixLength));

const portList = (ports: readonly string[]) => ports.map((port) => (/^\d+$/.test(port) ? Number(port) : port));

const entityRule = ({ nets, notNets, ports, notPorts, serviceAccounts, ...rest }: CalicoEntityArgs): EntityRule =>
  withoutUndefined({
    ...rest,
    nets: nets && netList(nets),
    notNets: notNets && netList(notNets),
    ports: ports && portList(ports),
    notPorts: notPorts && portList(notPorts),
    serviceAccounts:
      serviceAccounts &&
      withoutUndefined({ ...serviceAccounts, names: serviceAccounts.names && distinct(serviceAccounts.names) }),
  });

const policyRule = (rule: CalicoRuleArgs): PolicyRule =>
  withoutUndefined({
    action: capitalized(rule.action),
    ipVersion: rule.ipVersion,
    protocol: rule.protocol && parseProtocol(rule.protocol),
    notProtocol: rule.notProtocol && parseProtocol(rule.notProtocol),
    icmp: rule.icmp,
    notICMP: rule.notIcmp,
    source: rule.source && entityRule(rule.source),
    destination: rule.destination && entityRule(rule.destination),
    http: rule.http && withoutUndefined({ ...rule.http, methods: rule.http.methods && distinct(rule.http.methods) }),
    metadata: rule.annotations && { annotations: rule.annotations },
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
