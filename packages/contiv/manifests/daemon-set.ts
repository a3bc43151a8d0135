import type { types } from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import { type Container, type DaemonSetSpec, nodeAgent, type PodSpec } from "../../core/manifests/pods";
import { rollingUpdate, skipEveryWait, skipRolloutWait } from "../../core/manifests/rollouts";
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

/** By label and never by name, so that a new worker needs no change to any manifest. */
const placements = {
  controlPlane: matchingAny(roleLabels.map((key) => ({ matchExpressions: [{ key, operator: "Exists" }] }))),
  workers: matchingAny([{ matchExpressions: roleLabels.map((key) => ({ key, operator: "DoesNotExist" })) }]),
  everywhere: {},
};

export interface PlacedPod extends PodSpec {
  /** @default "everywhere" */
  readonly on?: keyof typeof placements;
}

const offlineCount = ({ nodes }: ContivSpec, on: keyof typeof placements): number =>
  Object.values(nodes).filter(
    ({ host, controlPlane }) => host.offline && on !== (controlPlane ? "workers" : "controlPlane"),
  ).length;

/** A dead node's pod neither starts nor stops. Otherwise a delete waits, so that hosts are cleaned after their pods. */
function waiting(spec: ContivSpec, offline: number): { annotations?: Record<string, string> } {
  if (offline > 0) return { annotations: skipEveryWait };
  return spec.verify ? {} : { annotations: skipRolloutWait };
}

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
  { on = "everywhere", ...pod }: PlacedPod,
  checksums: Record<string, Input<string>>,
): DaemonSet {
  const labels = objectLabels("contiv", name);
  const annotations = Object.fromEntries(Object.entries(checksums).map(([key, sum]) => [`checksum/${key}`, sum]));
  const offline = offlineCount(spec, on);
  return {
    metadata: { name, namespace, labels, ...waiting(spec, offline) },
    spec: {
      selector: { matchLabels: selectorLabels(name) },
      updateStrategy: rollingUpdate(1 + offline),
      template: {
        metadata: { labels, annotations },
        spec: {
          ...nodeAgent,
          ...placements[on],
          // The cluster's DNS runs on the network that these pods bring up.
          dnsPolicy: "Default",
          automountServiceAccountToken: pod.serviceAccountName !== undefined,
          ...pod,
        },
      },
    },
  };
}
