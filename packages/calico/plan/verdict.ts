// Follows one connection through the tiers and policies of the args, as Felix would.
//
// The args do not show addresses, the labels of namespaces, or the names of ports. So a match may be in doubt, and a
// doubt always counts for the connection: what is found to be dropped is dropped for certain.
import { compareText, groupBy, lookUp, sortedEntries } from "../../core/records";
import type { CalicoEntityArgs, CalicoRuleArgs } from "../args";
import { namespaceLabel } from "../rules/upstream/nets";
import type { Direction } from "../rules/upstream/policy";
import { parseNet, parsePortRange, parseProtocol } from "../rules/upstream/policy-fields";
import { type Labels, labelsIn, selects } from "../rules/upstream/selector";
import { builtInTiers } from "../rules/upstream/tier";
import type { CalicoPolicySpec, CalicoSpec } from "../spec";

export interface Pod {
  readonly namespace: string;
  readonly labels: Labels;
  readonly serviceAccount: string;
}

export interface Connection {
  readonly protocol: "TCP" | "UDP";
  readonly from: Pod;
  /** Absent for a machine. */
  readonly to?: Pod;
  /** Absent if it differs between clusters. */
  readonly port?: number;
  /** The namespace of the Service that leads there. */
  readonly serviceNamespace: string;
}

/** Undefined is a doubt. */
type Match = boolean | undefined;

const all = (...matches: Match[]): Match => (matches.includes(false) ? false : matches.every(Boolean) || undefined);
const not = (match: Match): Match => (match === undefined ? undefined : !match);
const any = (matches: Match[]): Match => matches.includes(true) || (matches.includes(undefined) ? undefined : false);

/** For an object of which only some labels are known. */
const selectsByKnown = (selector: string, known: Labels): Match =>
  labelsIn(selector).every((label) => Object.hasOwn(known, label)) ? selects(selector, known) : undefined;

const inNamespaces = (selector: string, { namespace }: Pod): Match =>
  !selector.includes("global(") &&
  selectsByKnown(selector, { "kubernetes.io/metadata.name": namespace, "projectcalico.org/name": namespace });

const hasAccount = (selector: string, pod: Pod): Match =>
  selectsByKnown(selector, { "projectcalico.org/name": pod.serviceAccount });

const hasLabels = (selector: string, pod: Pod): boolean =>
  selects(selector, {
    ...pod.labels,
    [namespaceLabel]: pod.namespace,
    "projectcalico.org/orchestrator": "k8s",
    "projectcalico.org/serviceaccount": pod.serviceAccount,
  });

const appliesTo = (policy: CalicoPolicySpec, pod: Pod): Match =>
  all(
    !policy.preDnat && !policy.doNotTrack,
    (policy.namespace ?? pod.namespace) === pod.namespace,
    hasLabels(policy.selector ?? "", pod),
    inNamespaces(policy.namespaceSelector ?? "", pod),
    hasAccount(policy.serviceAccountSelector ?? "", pod),
  );

function isSelected(entity: CalicoEntityArgs, pod: Pod | undefined, { namespace }: CalicoPolicySpec): Match {
  const { selector, notSelector, namespaceSelector, serviceAccounts } = entity;
  if (!selector && !notSelector && !namespaceSelector && !serviceAccounts) return true;
  // A machine may be in a network set, or be a host endpoint.
  if (!pod) return serviceAccounts ? false : undefined;
  return all(
    namespaceSelector ? inNamespaces(namespaceSelector, pod) : (namespace ?? pod.namespace) === pod.namespace,
    hasLabels(selector ?? "", pod),
    !notSelector || !hasLabels(notSelector, pod),
    hasAccount(serviceAccounts?.selector ?? "", pod),
    !serviceAccounts?.names?.length || serviceAccounts.names.includes(pod.serviceAccount),
  );
}

function hasPort(ports: readonly string[], port: number | undefined): Match {
  const ranges = ports.map(parsePortRange);
  return any(ranges.map((range) => (range && port !== undefined ? range[0] <= port && port <= range[1] : undefined)));
}

const isAddressed = ({ nets = [], notNets = [], ports = [], notPorts = [] }: CalicoEntityArgs, port?: number): Match =>
  all(
    nets.length === 0 || nets.some((net) => parseNet(net)?.prefixLength === 0) || undefined,
    notNets.length === 0 || undefined,
    ports.length === 0 || hasPort(ports, port),
    not(hasPort(notPorts, port)),
  );

function matches(rule: CalicoRuleArgs, policy: CalicoPolicySpec, connection: Connection): Match {
  const { protocol, notProtocol, source = {}, destination = {} } = rule;
  const spellings: unknown[] = [connection.protocol, connection.protocol === "TCP" ? 6 : 17];
  const { services } = destination;
  return all(
    protocol === undefined || spellings.includes(parseProtocol(protocol)),
    notProtocol === undefined || !spellings.includes(parseProtocol(notProtocol)),
    (rule.ipVersion ?? source.services) === undefined || undefined,
    !services || ((services.namespace ?? policy.namespace) === connection.serviceNamespace && undefined),
    isSelected(source, connection.from, policy),
    isSelected(destination, connection.to, policy),
    isAddressed(source),
    isAddressed(destination, connection.port),
  );
}

interface Candidate {
  readonly key: string;
  readonly policy: CalicoPolicySpec;
  readonly applies: Match;
}

type Verdict = "allow" | "pass" | { readonly droppedBy: string };

function verdictOfTier(candidates: Candidate[], direction: Direction, connection: Connection): Verdict | undefined {
  for (const { key, policy, applies } of candidates) {
    for (const rule of policy[direction]) {
      const match = all(applies, matches(rule, policy, connection));
      if (match === false || rule.action === "log") continue;
      if (rule.action !== "deny") return match ? rule.action : "allow";
      if (match) return { droppedBy: key };
    }
  }
  return undefined;
}

const inOrder = ({ policy: a }: Candidate, { policy: b }: Candidate): number =>
  (a.order ?? Number.MAX_VALUE) - (b.order ?? Number.MAX_VALUE) || compareText(a.objectName, b.objectName);

/** The key of the policy that surely drops the connection as it leaves its source, or as it arrives. */
export function droppedBy(spec: CalicoSpec, direction: Direction, connection: Connection): string | undefined {
  const pod = direction === "egress" ? connection.from : connection.to;
  if (!pod) return undefined;
  const tiers = { ...builtInTiers(spec.release), ...spec.tiers };
  const candidates = sortedEntries(spec.policies)
    .map(([key, policy]) => ({ key, policy, applies: policy.types.includes(direction) && appliesTo(policy, pod) }))
    .filter(({ applies }) => applies !== false)
    .sort(inOrder);

  // A tier that the args lack may come first.
  const strays = candidates.filter(({ policy }) => !lookUp(tiers, policy.tier));
  if (strays.some((stray) => verdictOfTier([stray], direction, connection) === "allow")) return undefined;

  const byTier = new Map(groupBy(candidates, ({ policy }) => policy.tier).map((all) => [all[0].policy.tier, all]));
  for (const [name, { defaultAction }] of sortedEntries(tiers).sort(([, a], [, b]) => a.order - b.order)) {
    const inTier = byTier.get(name) ?? [];
    const verdict = verdictOfTier(inTier, direction, connection);
    if (verdict === "pass") continue;
    if (verdict) return verdict === "allow" ? undefined : verdict.droppedBy;
    const isolating = inTier.filter(({ applies }) => applies);
    const widest = isolating.find(({ policy }) => policy.namespace === undefined) ?? isolating[0];
    if (widest && defaultAction.toLowerCase() === "deny") return widest.key;
  }
  return undefined;
}
