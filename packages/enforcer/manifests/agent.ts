// kube-network-policies, as it runs on every node.
import type { Input } from "@pulumi/pulumi";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import {
  type Container,
  type DaemonSetSpec,
  env,
  fromField,
  nodeAgent,
  pullSecretsOf,
  scrapeAnnotations,
  seccomp,
} from "../../core/manifests/pods";
import { allow, coreGroup } from "../../core/manifests/rbac";
import { rollingUpdate } from "../../core/manifests/rollouts";
import { type EnforcerPlan, metricsPort } from "../plan";
import type { EnforcerSpec } from "../spec";

/** The name of the DaemonSet, of its container and of its account. */
export const agentName = "kube-network-policies";

export const agentLabels = objectLabels(agentName);

export const agentRules = [
  allow(["list", "watch"], coreGroup, ["pods", "namespaces"]),
  allow(["list", "watch"], "networking.k8s.io", ["networkpolicies"]),
];

/** What the pods need from other resources. */
export interface Wiring {
  readonly account: Input<string>;
  readonly apiServerHost?: Input<string>;
}

function container(spec: EnforcerSpec, plan: EnforcerPlan, { apiServerHost }: Wiring): Container {
  const { requests, limits } = spec.nodeAgent;
  return {
    name: agentName,
    image: spec.images.enforcer,
    command: ["/bin/netpol"],
    args: ["--hostname-override=$(NODE_NAME)", ...plan.flags],
    env: env({
      NODE_NAME: fromField("spec.nodeName"),
      KUBERNETES_SERVICE_HOST: apiServerHost,
      KUBERNETES_SERVICE_PORT: spec.apiServer?.port,
    }),
    resources: { requests, ...(Object.keys(limits).length > 0 && { limits }) },
    terminationMessagePolicy: "FallbackToLogsOnError",
    securityContext: {
      // Only root keeps an added capability.
      runAsUser: 0,
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"], add: ["NET_ADMIN"] },
    },
  };
}

export const agentDaemonSet = (spec: EnforcerSpec, plan: EnforcerPlan, wiring: Wiring): DaemonSetSpec => ({
  selector: { matchLabels: selectorLabels(agentName) },
  // With no surge: a second pod on a node could not open the queue, and would never try again.
  updateStrategy: rollingUpdate(spec.maxUnavailable),
  // The program has no health endpoint, so one that crashes at its start would count as ready, and roll on.
  minReadySeconds: 3,
  template: {
    metadata: { labels: agentLabels, annotations: scrapeAnnotations(spec, metricsPort) },
    spec: {
      ...nodeAgent,
      ...pullSecretsOf(spec),
      nodeSelector: plan.nodeSelector,
      serviceAccountName: wiring.account,
      securityContext: seccomp,
      containers: [container(spec, plan, wiring)],
    },
  },
});
