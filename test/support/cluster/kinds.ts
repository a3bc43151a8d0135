import type { types } from "@pulumi/kubernetes";

/** The kinds that `get` and `list` know the type of. The API leaves out empty fields, which these types do not show. */
export interface Kinds {
  clusterrole: types.output.rbac.v1.ClusterRole;
  clusterrolebinding: types.output.rbac.v1.ClusterRoleBinding;
  configmap: types.output.core.v1.ConfigMap;
  crd: types.output.apiextensions.v1.CustomResourceDefinition;
  daemonset: types.output.apps.v1.DaemonSet;
  deployment: types.output.apps.v1.Deployment;
  event: types.output.core.v1.Event;
  job: types.output.batch.v1.Job;
  namespace: types.output.core.v1.Namespace;
  node: types.output.core.v1.Node;
  pod: types.output.core.v1.Pod;
  secret: types.output.core.v1.Secret;
  service: types.output.core.v1.Service;
  serviceaccount: types.output.core.v1.ServiceAccount;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: types.output.meta.v1.ObjectMeta;
  [field: string]: unknown;
}

/** Whether a pod or a node has the condition Ready. */
export function isReady(object: { status?: { conditions?: { type: string; status: string }[] } }): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}
