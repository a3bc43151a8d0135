import type { types } from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";
import { objectLabels, selectorLabels } from "../../core/kubernetes/labels";
import { type Container, type DaemonSetSpec, nodeAgent, type PodSpec } from "../../core/kubernetes/pods";
import type { ContivSpec } from "../spec";
import { loopback, namespace } from "./config";

export interface DaemonSet {
  readonly metadata: types.input.meta.v1.ObjectMeta & { readonly name: string };
  readonly spec: DaemonSetSpec;
}

// kubeadm has set only the first since 1.24, and only the second before 1.20.
const roleLabels = ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"];

const matchingAny = (nodeSelectorTerms: types.input.core.v1.NodeSelectorTerm[]): Partial<PodSpec> => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});

export const onControlPlane = matchingAny(
  roleLabels.map((key) => ({ matchExpressions: [{ key, operator: "Exists" }] })),
);

/** By label and never by name, so that a new worker needs no change to any manifest. */
export const onWorkers = matchingAny([
  { matchExpressions: roleLabels.map((key) => ({ key, operator: "DoesNotExist" })) },
]);

/** A container that is ready once it listens. It is not pulled again at each start, as `latest` would be. */
export const container = (name: string, image: string, port?: number): Container => ({
  name,
  image,
  imagePullPolicy: "IfNotPresent",
  ...(port && { readinessProbe: { tcpSocket: { host: loopback, port }, periodSeconds: 2 } }),
});

/** @param checksums Of what the pods read only at start, so that they roll when it changes. */
export function daemonSet(
  name: string,
  spec: ContivSpec,
  pod: PodSpec,
  checksums: Record<string, Input<string>>,
): DaemonSet {
  const labels = objectLabels("contiv", name);
  const annotations = Object.fromEntries(Object.entries(checksums).map(([key, sum]) => [`checksum/${key}`, sum]));
  return {
    metadata: { name, namespace, labels, ...(!spec.verify && { annotations: { "pulumi.com/skipAwait": "true" } }) },
    spec: {
      selector: { matchLabels: selectorLabels(name) },
      template: {
        metadata: { labels, annotations },
        spec: {
          ...nodeAgent,
          // The cluster's DNS runs on the network that these pods bring up.
          dnsPolicy: "Default",
          automountServiceAccountToken: pod.serviceAccountName !== undefined,
          ...pod,
        },
      },
    },
  };
}
