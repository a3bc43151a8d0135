import type { types } from "@pulumi/kubernetes";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import { env, linuxOnly, mountsOf, pullSecretsOf, seccomp, volumesOf } from "../../core/manifests/pods";
import type { CalicoSpec } from "../spec";
import { accounts } from "./rbac";
import * as wire from "./wiring";

export const controllersName = "calico-kube-controllers";

/** With etcd, the controllers copy policies, namespaces and labels there, so they cannot wait for a pod network. */
function datastoreVariables(spec: CalicoSpec, wiring: wire.Wiring) {
  if (!spec.etcd) return { DATASTORE_TYPE: "kubernetes", ENABLED_CONTROLLERS: "node,loadbalancer" };
  return {
    DATASTORE_TYPE: "etcdv3",
    ENABLED_CONTROLLERS: "policy,namespace,serviceaccount,workloadendpoint,node,loadbalancer",
    ETCD_ENDPOINTS: wiring.etcdEndpoints,
    ...wire.etcdFileVariables(spec),
    // Only on the host's network: in a pod of its own, an endpoint such as 127.0.0.1 would lead nowhere.
    ...wire.apiServerVariables(spec, wiring),
  };
}

export function controllersDeployment(spec: CalicoSpec, wiring: wire.Wiring): types.input.apps.v1.DeploymentSpec {
  const mounts = wire.etcdMounts(spec, wiring);
  const probe = (flag: string) => ({
    exec: { command: ["/usr/bin/check-status", flag] },
    periodSeconds: 10,
    timeoutSeconds: 10,
  });
  // The key on the hosts is for root alone.
  const user = spec.etcd?.files ? { runAsNonRoot: false, runAsUser: 0 } : { runAsNonRoot: true };
  const container = {
    name: controllersName,
    image: spec.images.kubeControllers,
    env: [...env(datastoreVariables(spec, wiring)), ...wire.keptVariable(spec, "LOG_LEVEL")],
    livenessProbe: { ...probe("-l"), initialDelaySeconds: 10, failureThreshold: 6 },
    readinessProbe: probe("-r"),
    securityContext: { ...user, allowPrivilegeEscalation: false },
    volumeMounts: mountsOf(...mounts),
  };
  const taints = [
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/master",
    ...(spec.etcd ? ["node.kubernetes.io/not-ready"] : []),
  ];
  return {
    // There is no leader election, so two must never run at once.
    replicas: 1,
    strategy: { type: "Recreate" },
    selector: { matchLabels: selectorLabels(controllersName) },
    template: {
      metadata: { labels: objectLabels("calico", controllersName), annotations: wire.revisionAnnotation(spec) },
      spec: {
        ...pullSecretsOf(spec),
        ...(spec.etcd && { hostNetwork: true }),
        nodeSelector: { ...linuxOnly, ...spec.nodeAgent.nodeSelector },
        tolerations: [
          { key: "CriticalAddonsOnly", operator: "Exists" },
          ...taints.map((key) => ({ key, operator: "Exists", effect: "NoSchedule" })),
        ],
        priorityClassName: "system-cluster-critical",
        serviceAccountName: accounts.controllers,
        securityContext: seccomp,
        containers: [container],
        volumes: volumesOf(...mounts),
      },
    },
  };
}
