// Starts a server and a client on each node, under a policy, and collects what the clients find.
import type { ClusterApi } from "../../core/cluster/api";
import { type OwnerReference, withShortLivedOwner } from "../../core/cluster/short-lived-owner";
import { NodePods } from "../../core/cluster/node-pods";
import * as live from "../../core/cluster/objects";
import { poll } from "../../core/cluster/poll";
import { groupBy } from "../../core/records";
import { listWords, type Report } from "../../core/report";
import { agentName } from "../manifests/agent";
import { clientName, clientPod, probeName, probePolicy, serverName, serverPod } from "../manifests/probe";
import type { EnforcerPlan } from "../plan";
import { lenientPolicies, type LivePolicy } from "../rules/lenient-policies";
import { describeCrash } from "../rules/rollout";
import { checkOutcomes, type Outcome, outcomeOf, troubleInLog } from "../rules/verdicts";
import type { EnforcerSpec } from "../spec";
import { readCrashed, readMembers } from "./agents";

export interface EnforcementCheck {
  readonly spec: EnforcerSpec;
  readonly plan: EnforcerPlan;
  /** The enforcer's pods, by node. */
  readonly agents: ReadonlyMap<string, live.LivePod>;
  /** The DaemonSet's. */
  readonly uid: string;
}

/** In seconds. `timeoutSeconds` can only shorten a wait. */
function patienceOf({ timeoutSeconds }: EnforcerSpec) {
  const start = Math.max(30, Math.min(120, timeoutSeconds));
  const retry = Math.min(30, timeoutSeconds);
  // A last round may begin just before the client's deadline, for each of two addresses.
  const result = start + retry + 20;
  return { start, retry, result, lifetime: start + result + 60 };
}

/** Waits for the pods. Those that do not get there are `untested`, each with its reason. */
async function awaitPods(
  pods: NodePods,
  nodes: readonly string[],
  isThere: (pod: live.LivePod) => boolean,
  seconds: number,
) {
  const found = await poll(
    seconds,
    () => pods.read(),
    (all) => [...all.values()].every((pod) => isThere(pod) || live.hasEnded(pod)),
  );
  const arrived = new Map([...found].filter(([, pod]) => isThere(pod)));
  const late = nodes.filter((node) => !arrived.has(node));
  const warnings = late.length > 0 ? await pods.warnings().catch(() => undefined) : undefined;
  const untested = late.map((node): Outcome => {
    const pod = found.get(node);
    const otherwise = pod ? `its pod was not done in ${seconds} s` : "its pod was deleted";
    return { node, verdict: "untested", evidence: live.troubleOf(pod) ?? warnings?.get(node) ?? otherwise };
  });
  return { arrived, untested };
}

const serves = (pod: live.LivePod): boolean => live.isReady(pod) && live.addressesOf(pod).length > 0;

/** Both pods share a node, so that the verdict is that node's, whatever the others and the links between them do. */
function probe(api: ClusterApi, { spec, agents }: EnforcementCheck, owner: OwnerReference): Promise<Outcome[]> {
  const patience = patienceOf(spec);
  const common = { namespace: spec.namespace, lifetimeSeconds: patience.lifetime, owner };
  const nodes = [...agents.keys()];
  return NodePods.during(api, { ...common, app: serverName, nodes, spec: serverPod(spec) }, async (serverPods) => {
    const servers = await awaitPods(serverPods, nodes, serves, patience.start);
    const served = [...servers.arrived.keys()];
    const clientOn = (node: string) => {
      const server = servers.arrived.get(node);
      return clientPod(spec, server ? live.addressesOf(server) : [], patience.retry);
    };
    const clients = await NodePods.during(api, { ...common, app: clientName, nodes: served, spec: clientOn }, (pods) =>
      awaitPods(pods, served, (pod) => live.lastWordsOf(pod) !== undefined, patience.result),
    );
    const heard = [...clients.arrived].map(([node, pod]) => outcomeOf(node, live.lastWordsOf(pod) ?? ""));
    return [...heard, ...servers.untested, ...clients.untested];
  });
}

const policiesPath = ({ namespace }: EnforcerSpec): string =>
  `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies`;

async function probeUnderPolicy(api: ClusterApi, check: EnforcementCheck): Promise<Outcome[]> {
  const { namespace } = check.spec;
  const agent = { apiVersion: "apps/v1", kind: "DaemonSet", name: agentName, uid: check.uid };
  const setup = {
    namespace,
    app: probeName,
    owner: agent,
    pod: serverPod(check.spec),
    lifetimeSeconds: patienceOf(check.spec).lifetime,
  };
  const path = `${policiesPath(check.spec)}/${probeName}`;
  return withShortLivedOwner(api, setup, async (owner) => {
    try {
      const metadata = { name: probeName, ownerReferences: [owner] };
      await api.apply(path, { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata, spec: probePolicy });
      return await probe(api, check, owner);
    } finally {
      await api.delete(path);
    }
  });
}

/** The log only adds to an error, so it does not matter if the API server cannot get it from the kubelet. */
async function withLog(api: ClusterApi, { spec, agents }: EnforcementCheck, outcome: Outcome): Promise<Outcome> {
  if (outcome.verdict !== "open" && outcome.verdict !== "blocked") return outcome;
  const log = await api.log(spec.namespace, agents.get(outcome.node)?.metadata.name ?? "", 200).catch(() => "");
  return { ...outcome, evidence: troubleInLog(log) };
}

export async function checkEnforcement(api: ClusterApi, check: EnforcementCheck, report: Report): Promise<void> {
  const all = await probeUnderPolicy(api, check);
  const { nodes } = await readMembers(api, check.plan);
  const hasLeft = ({ node, verdict }: Outcome) => verdict === "untested" && !nodes.includes(node);
  const outcomes = all.every(hasLeft) ? all : all.filter((outcome) => !hasLeft(outcome));
  if (outcomes.length < all.length) {
    const gone = listWords(all.filter(hasLeft).map(({ node }) => node));
    report.warn(["verify"], `leaves out ${gone}, which died or left the cluster during the check.`);
  }
  // A crash explains any verdict, and outdates a good one.
  const crashed = await readCrashed(api, check.spec, check.agents);
  const [one, ...others] = crashed.keys();
  if (one !== undefined) report.problem(["verify"], describeCrash([one, ...others], crashed.get(one), check.spec));
  const groups = groupBy(
    outcomes.filter((outcome) => !crashed.has(outcome.node)),
    ({ verdict }) => verdict,
  );
  const explained = await Promise.all(
    groups.map(async ([first, ...rest]) => [await withLog(api, check, first), ...rest]),
  );
  // Like the log, they only add to an error.
  const isOpen = outcomes.some(({ verdict }) => verdict === "open");
  const policies = isOpen ? await api.list<LivePolicy>(policiesPath(check.spec)).catch(() => []) : [];
  checkOutcomes(explained.flat(), { spec: check.spec, lenient: lenientPolicies(policies) }, report);
}
