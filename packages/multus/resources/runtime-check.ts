// Multus's file stops every new pod on a node whose runtime cannot find its plugin. On `nodes` the first step refuses
// that. Every other node is asked here, by a short-lived pod.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type ClusterApi, NoAccess } from "../../core/cluster/api";
import { NodePods } from "../../core/cluster/node-pods";
import { hasEnded, type LivePod } from "../../core/cluster/objects";
import { poll } from "../../core/cluster/poll";
import { lookUp } from "../../core/records";
import { listWords, type Report } from "../../core/report";
import type { Account } from "../../core/resources/account";
import { checkLive, requireSameCluster } from "../../core/resources/cluster-api";
import { type Dependency, whenDone } from "../../core/resources/step";
import { askingContainer, refusal, runtimeCheckPod } from "../manifests/runtime-check";
import type { MultusSpec } from "../spec";
import type { Context } from "./context";
import { byText, mostPatience, type NodeFinding, nodesToAsk } from "./node-answers";

const what = "the check of the container runtime's folders";

interface Answer {
  readonly exitCode: number;
  readonly message?: string;
}

type AskingPod = LivePod & {
  readonly status?: { readonly initContainerStatuses?: { name: string; state?: { terminated?: Answer } }[] };
};

const answerOf = ({ status }: AskingPod): Answer | undefined =>
  status?.initContainerStatuses?.find(({ name }) => name === askingContainer)?.state?.terminated;

/** Once Multus runs with these folders, its file is on the nodes, and a refusal would protect nothing. */
async function runsAlready(api: ClusterApi, spec: MultusSpec): Promise<boolean> {
  const path = `/apis/apps/v1/namespaces/${spec.namespace}/daemonsets/multus`;
  const pod = (await api.get<k8s.types.output.apps.v1.DaemonSet>(path))?.spec.template.spec;
  const folders = (pod?.volumes as { hostPath?: { path: string } }[] | undefined)?.map(
    ({ hostPath }) => hostPath?.path,
  );
  return [spec.cniConfigDir, spec.cniBinDir].every((folder) => folders?.includes(folder));
}

function reportSkipped(report: Report, reason: string, nodes: readonly string[]): void {
  const risk = "If the runtime there does not read cniBinDir, no new pod starts.";
  report.warn(["verify"], `SKIPPED ${what} on ${listWords(nodes)}: ${reason}. ${risk}`);
}

async function hearOut(pods: NodePods, nodes: readonly string[], seconds: number, report: Report): Promise<void> {
  const isOver = (pod: LivePod) => answerOf(pod) !== undefined || hasEnded(pod);
  const found = await poll(
    seconds,
    () => pods.read(),
    (sight) => [...sight.values()].every(isOver),
  );
  const events = await pods.warnings().catch(() => undefined);
  const refusals: NodeFinding[] = [];
  const skips: NodeFinding[] = [];
  for (const node of nodes) {
    const pod = found.get(node);
    const answer = pod && answerOf(pod);
    if (answer?.exitCode === 0) continue;
    const lines = (answer?.message ?? "").split("\n").filter(Boolean);
    if (answer?.exitCode === refusal && lines.length > 0) {
      refusals.push(...lines.map((text) => ({ node, text })));
    } else {
      const cause = lines.at(-1)?.replace(`${node}: `, "") ?? pod?.status?.message ?? events?.get(node);
      skips.push({ node, text: cause?.replace(/\.$/, "") ?? `its pod gave no answer within ${seconds} s` });
    }
  }
  for (const [reason, where] of byText(skips)) reportSkipped(report, reason, where);
  for (const [text, where] of byText(refusals))
    report.problem([text.includes("cniConfigDir") ? "cniConfigDir" : "cniBinDir"], `on ${listWords(where)}, ${text}`);
}

async function askNodes(api: ClusterApi, spec: MultusSpec, image: string, report: Report): Promise<void> {
  const { nodes, silent } = await nodesToAsk(api, (node) => lookUp(spec.nodes, node) !== undefined);
  if (silent.length > 0) reportSkipped(report, "the kubelet does not report", silent);
  if (nodes.length === 0) return;
  const seconds = Math.min(mostPatience, spec.timeoutSeconds);
  await NodePods.during(
    api,
    {
      namespace: spec.namespace,
      app: "multus-runtime",
      nodes,
      spec: runtimeCheckPod(spec, image),
      lifetimeSeconds: 2 * mostPatience,
    },
    (pods) => hearOut(pods, nodes, seconds, report),
  );
}

/** A guard for the DaemonSets. It starts pods, so it never runs in a preview. */
export function guardRuntimes(
  context: Context,
  account: Account | undefined,
  after: readonly Dependency[],
): pulumi.Output<unknown> | undefined {
  const { spec } = context;
  const image = spec.images.busybox;
  const witness = account?.resources.find((resource) => k8s.core.v1.ServiceAccount.isInstance(resource));
  if (!witness || !spec.verify || !image || pulumi.runtime.isDryRun()) return undefined;
  return checkLive(context, {
    what,
    after: whenDone(after).apply(() => witness.metadata.uid),
    async run(api, report, uid) {
      try {
        if (await runsAlready(api, spec)) return;
        await requireSameCluster(api, `/api/v1/namespaces/${spec.namespace}/serviceaccounts/multus`, uid);
        await askNodes(api, spec, image, report);
      } catch (error) {
        // A webhook that fails on these pods, say, tells nothing of the nodes.
        throw new NoAccess((error as Error).message);
      }
    },
  });
}
