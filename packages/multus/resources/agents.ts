// What runs on every node: Multus, whereabouts and the check.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { hostAddress } from "../../core/fields";
import { compactCrd } from "../../core/manifests/crds";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import { env, type PodSpec } from "../../core/manifests/pods";
import { rollingUpdate } from "../../core/manifests/rollouts";
import { type Account, createAccount } from "../../core/resources/account";
import { adviseIfSlow } from "../../core/resources/advice";
import { whenKnown } from "../../core/resources/checked";
import { childOptions } from "../../core/resources/component";
import { createRetainedCrds } from "../../core/resources/crds";
import type { Dependency } from "../../core/resources/step";
import { checkPod, offlineNodes, wholeQuestion } from "../manifests/check";
import { attachmentKind, multusPod, multusRules } from "../manifests/multus";
import { whereaboutsKinds, whereaboutsPod, whereaboutsRights } from "../manifests/whereabouts";
import { type Context, ownName, waiting } from "./context";

export interface Rights {
  readonly crds: pulumi.Resource[];
  readonly multus?: Account;
  readonly whereabouts?: Account;
}

export function createRights(context: Context): Rights {
  const { name, spec } = context;
  const opts = childOptions(context);
  const kinds = [...(spec.crd ? [attachmentKind] : []), ...(spec.images.whereabouts ? whereaboutsKinds : [])];
  const identity = (app: string) => ({ name: app, namespace: spec.namespace, labels: objectLabels("multus", app) });
  return {
    crds: createRetainedCrds(name, kinds.map(compactCrd), opts),
    multus: spec.multus && createAccount(name, { ...identity("multus"), rules: multusRules(spec.multus) }, opts),
    whereabouts: spec.images.whereabouts
      ? createAccount(name, { ...identity("whereabouts"), ...whereaboutsRights }, opts)
      : undefined,
  };
}

interface Agent {
  readonly app: string;
  /** The DaemonSet's name. */
  readonly name: string;
  readonly pod: PodSpec;
  readonly maxUnavailable: string | number;
  readonly minReadySeconds?: number;
  readonly awaited: boolean;
}

function createDaemonSet(context: Context, agent: Agent, dependsOn: Dependency[]): pulumi.CustomResource {
  const { name, spec } = context;
  const labels = objectLabels("multus", agent.app);
  return new k8s.apps.v1.DaemonSet(
    `${name}/${agent.app}`,
    {
      metadata: { name: agent.name, namespace: spec.namespace, labels, annotations: waiting(spec, agent.awaited) },
      spec: {
        selector: { matchLabels: selectorLabels(agent.name) },
        minReadySeconds: agent.minReadySeconds,
        updateStrategy: rollingUpdate(agent.maxUnavailable),
        template: { metadata: { labels: { ...labels, ...selectorLabels(agent.name) } }, spec: agent.pod },
      },
    },
    // Two of one agent would remove each other's files.
    { ...childOptions(context, dependsOn), deleteBeforeReplace: true },
  );
}

const cautiousRollout = (offline: number) => ({
  // A dead node counts as unavailable for good, and would use up a small cluster's whole allowance.
  maxUnavailable: offline === 0 ? "10%" : offline + 1,
  // With no health probe, an agent that crashes at its start would count as ready, and roll on to every node.
  minReadySeconds: 3,
});

/** Multus and whereabouts. They are deleted, and their pods have stopped, before `dependsOn` and their rights are. */
export function createAgents(context: Context, rights: Rights, dependsOn: Dependency[]): pulumi.CustomResource[] {
  const { args, spec, parent } = context;
  const apiServer = env({
    KUBERNETES_SERVICE_HOST:
      args.apiServer && whenKnown(args.apiServer.host, hostAddress, ["apiServer", "host"], parent),
    KUBERNETES_SERVICE_PORT: args.apiServer && (args.apiServer.port ?? 6443),
  });
  const pods = {
    multus: spec.multus && spec.images.multus && multusPod(spec, spec.multus, spec.images.multus, apiServer),
    whereabouts: spec.images.whereabouts && whereaboutsPod(spec, spec.images.whereabouts, apiServer),
  };
  // A rollout never ends while a node is dead. The check, which leaves offline nodes out, then waits alone.
  const offline = offlineNodes(spec).length;
  const awaited = spec.verify && offline === 0;
  return (["multus", "whereabouts"] as const).flatMap((app) => {
    const [pod, account] = [pods[app], rights[app]];
    if (!pod || !account) return [];
    const agent = {
      app,
      name: app,
      pod: { ...pod, serviceAccountName: account.name },
      ...cautiousRollout(offline),
      awaited,
    };
    return createDaemonSet(context, agent, [...rights.crds, ...dependsOn]);
  });
}

/** It does not depend on the agents: where no pod could ask before, this tells why one of them cannot start. */
export function createCheck(context: Context, dependsOn: Dependency[]): pulumi.CustomResource[] {
  const { spec, plan, parent } = context;
  if (!spec.verify || !spec.images.busybox) return [];
  const question = wholeQuestion(spec, plan);
  // This pod is restarted, and only its exit tells the provider what is missing.
  const pod = checkPod(spec, { ...question, patience: Math.min(45, question.patience) }, spec.images.busybox);
  const agent = {
    app: "multus-check",
    name: ownName(context, "multus-check"),
    pod,
    // All at once. "100%" would not do: a dead node counts against it, but not towards it.
    maxUnavailable: 100_000,
    awaited: true,
  };
  const check = createDaemonSet(context, agent, dependsOn);
  const [kubectl, pods] = [`kubectl -n ${spec.namespace}`, `-l k8s-app=${agent.name}`];
  const advice = [
    "Not every node has passed the check for Multus yet.",
    `\`${kubectl} logs --tail=-1 --ignore-errors ${pods}\` names each node and what it lacks.`,
    `If it names none, \`${kubectl} get pods -o wide ${pods}\` shows the node that is dead or cannot pull the image.`,
    "List a dead node in `nodes` with `offline: true`.",
  ].join("\n");
  const afterGuards = pulumi.all([...context.guards]).apply(() => parent);
  adviseIfSlow(advice, { awaited: check, after: [afterGuards, ...dependsOn], timeoutSeconds: spec.timeoutSeconds });
  return [check];
}
