// The provider's wait for a DaemonSet can end only in success or in a plain timeout. So before such a wait, the check's
// pod runs once on each node, and what a node lacks ends the `up`. A node that gives no answer is left to that wait.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type ClusterApi, NoAccess } from "../../core/cluster/api";
import { NodePods } from "../../core/cluster/node-pods";
import { hasEnded, isReady, type LivePod } from "../../core/cluster/objects";
import { poll } from "../../core/cluster/poll";
import { listWords, type Report } from "../../core/report";
import type { Account } from "../../core/resources/account";
import { checkLive, requireSameCluster } from "../../core/resources/cluster-api";
import { ifKnown } from "../../core/resources/outputs";
import { type Dependency, whenDone } from "../../core/resources/step";
import {
  checkPod,
  offlineNodes,
  primaryQuestion,
  type Question,
  questionVariables,
  wholeQuestion,
} from "../manifests/check";
import { type Context, ownName } from "./context";
import { byText, mostPatience, type NodeFinding, nodesToAsk } from "./node-answers";

/** Seconds that the other nodes still get once one has said what it lacks, so that one error can name them all. */
const lastCall = 10;

interface LiveCheck {
  readonly metadata: { readonly generation: number };
  readonly spec: { template: { spec: { containers: { env?: { name: string; value?: string }[] }[] } } };
  readonly status: {
    observedGeneration?: number;
    desiredNumberScheduled: number;
    numberReady: number;
    updatedNumberScheduled?: number;
  };
}

/** Whether the check's DaemonSet has answered these variables with yes on every node. */
async function hasPassed(api: ClusterApi, context: Context, variables: Record<string, string>): Promise<boolean> {
  const path = `/apis/apps/v1/namespaces/${context.spec.namespace}/daemonsets/${ownName(context, "multus-check")}`;
  const check = await api.get<LiveCheck>(path);
  if (check?.status.observedGeneration !== check?.metadata.generation || !check) return false;
  const { desiredNumberScheduled, numberReady, updatedNumberScheduled = 0 } = check.status;
  const env = new Map(check.spec.template.spec.containers[0]?.env?.map(({ name, value }) => [name, value]));
  return (
    Math.min(numberReady, updatedNumberScheduled) === desiredNumberScheduled &&
    Object.entries(variables).every(([name, value]) => (env.get(name) ?? "") === value)
  );
}

/** Pods go only to a cluster in which the provider and this check see one and the same account. */
async function requireOwnCluster(api: ClusterApi, { name, spec, parent }: Context, account?: Account): Promise<void> {
  const { ServiceAccount } = k8s.core.v1;
  const accounts = `/api/v1/namespaces/${spec.namespace}/serviceaccounts`;
  let witness = account?.resources.find((resource) => ServiceAccount.isInstance(resource));
  if (!witness) {
    // Tried here first, since a read that the provider may not make would fail the `up`.
    if (!(await api.get(`${accounts}/default`))) throw new NoAccess(`${spec.namespace} has no default account yet`);
    witness = ServiceAccount.get(`${name}/default-account`, `${spec.namespace}/default`, { parent });
  }
  const [metadata] = await ifKnown(witness.metadata);
  await requireSameCluster(api, `${accounts}/${metadata?.name ?? ""}`, metadata?.uid);
}

function lacksOf(node: string, { status }: LivePod): NodeFinding[] {
  const { exitCode, message = "" } = status?.containerStatuses?.[0]?.state?.terminated ?? {};
  const lines = exitCode === 1 ? message.split("\n").filter((line) => line.startsWith(`${node}: `)) : [];
  return lines.map((line) => ({ node, text: line.slice(`${node}: `.length) }));
}

async function hearOut(pods: NodePods, seconds: number): Promise<NodeFinding[]> {
  const lacksIn = (sight: Map<string, LivePod>) => [...sight].flatMap(([node, pod]) => lacksOf(node, pod));
  const isOver = (sight: Map<string, LivePod>) => [...sight.values()].every((pod) => isReady(pod) || hasEnded(pod));
  const read = () => pods.read();
  const first = await poll(seconds, read, (sight) => isOver(sight) || lacksIn(sight).length > 0);
  return lacksIn(first).length > 0 ? lacksIn(await poll(lastCall, read, isOver)) : [];
}

async function ask(
  api: ClusterApi,
  context: Context,
  question: Question,
  image: string,
  report: Report,
): Promise<void> {
  const { spec } = context;
  const offline = offlineNodes(spec);
  const { nodes } = await nodesToAsk(api, (node) => offline.includes(node));
  if (nodes.length === 0) return;
  const seconds = Math.min(mostPatience, spec.timeoutSeconds) + question.patience;
  const lacks = await NodePods.during(
    api,
    {
      namespace: spec.namespace,
      app: ownName(context, "multus-needs"),
      nodes,
      spec: checkPod(spec, question, image),
      lifetimeSeconds: seconds + mostPatience,
    },
    (pods) => hearOut(pods, seconds),
  );
  for (const [text, where] of byText(lacks)) report.problem(["verify"], `on ${listWords(where)}, ${text}`);
}

interface Round {
  readonly what: string;
  readonly question: Question;
  readonly account?: Account;
  readonly after: pulumi.Output<unknown>;
  /** Waited for only if there is something to ask. */
  readonly agents?: readonly Dependency[];
}

/** It starts pods, so it never runs in a preview. */
function guard(
  context: Context,
  { what, question, account, after, agents = [] }: Round,
): pulumi.Output<unknown> | undefined {
  const { spec } = context;
  const image = spec.images.busybox;
  if (!spec.verify || !image || pulumi.runtime.isDryRun()) return undefined;
  return checkLive(context, {
    what,
    after,
    async run(api, report) {
      try {
        if (await hasPassed(api, context, questionVariables(spec, question))) return;
        await requireOwnCluster(api, context, account);
        await ifKnown(whenDone(agents));
        await ask(api, context, question, image, report);
      } catch (error) {
        // A webhook that fails on these pods, say, tells nothing of the nodes.
        throw new NoAccess((error as Error).message);
      }
    },
  });
}

const afterGuards = ({ guards }: Context, others: readonly Dependency[]) => pulumi.all([...guards, whenDone(others)]);

/** A guard for Multus, which cannot start on a node that has no primary network. */
export const guardPrimaryNetwork = (context: Context, account?: Account): pulumi.Output<unknown> | undefined =>
  account &&
  guard(context, {
    what: "the early check for a primary network",
    question: primaryQuestion(context.spec),
    account,
    after: afterGuards(context, account.resources),
  });

/** A guard for the check's DaemonSet. */
export const guardNeeds = (
  context: Context,
  account: Account | undefined,
  after: { readonly hosts: readonly Dependency[]; readonly agents: readonly Dependency[] },
): pulumi.Output<unknown> | undefined =>
  guard(context, {
    what: "the early check of what the nodes need",
    question: wholeQuestion(context.spec, context.plan),
    account,
    after: afterGuards(context, after.hosts),
    agents: after.agents,
  });
