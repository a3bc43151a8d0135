import type { CustomKind } from "../../core/manifests/crds";
import {
  env,
  type EnvVar,
  fromField,
  hostMount,
  mountsOf,
  nodeAgent,
  type PodSpec,
  volumesOf,
} from "../../core/manifests/pods";
import { allow, coreGroup, read, write } from "../../core/manifests/rbac";
import { readShell } from "../../core/scripts";
import { stableJson } from "../spec/json";
import type { MultusSpec } from "../spec";
import { agentContainer, attachmentKind, plainRoot, reportEvents } from "./multus";

const group = "whereabouts.cni.cncf.io";

export const whereaboutsKinds = ["IPPool", "OverlappingRangeIPReservation", "NodeSlicePool"].map(
  (kind): CustomKind => ({ group, kind, plural: `${kind.toLowerCase()}s`, scope: "Namespaced", version: "v1alpha1" }),
);

const records = whereaboutsKinds.map(({ plural }) => plural);

export const whereaboutsRights = {
  rules: [
    allow(read, group, records),
    allow(read, attachmentKind.group, [attachmentKind.plural]),
    allow(read, coreGroup, ["pods", "nodes"]),
    reportEvents,
  ],
  namespaceRules: [
    allow(write, group, records),
    allow(["create"], "coordination.k8s.io", ["leases"]),
    // Not every lease: those of the control plane may be in the same namespace.
    allow(["get", "update"], "coordination.k8s.io", ["leases"], ["whereabouts"]),
  ],
};

/** When the reconciler frees the addresses of pods that vanished with their node. */
const schedule = "30 4 * * *";

export function whereaboutsPod(spec: MultusSpec, image: string, apiServer: EnvVar[]): PodSpec {
  const folder = `${spec.cniConfigDir}/whereabouts.d`;
  const mounts = [
    hostMount("settings", folder, { at: "/host/etc/cni/net.d/whereabouts.d", type: "DirectoryOrCreate" }),
    hostMount("cni-bin", spec.cniBinDir, { at: "/host/bin", type: "DirectoryOrCreate" }),
  ];
  const variables = {
    NODENAME: fromField("spec.nodeName"),
    WHEREABOUTS_NAMESPACE: spec.namespace,
    schedule,
    settings: stableJson({
      datastore: "kubernetes",
      kubernetes: { kubeconfig: `${folder}/whereabouts.kubeconfig` },
    }),
  };
  return {
    ...nodeAgent,
    containers: [
      {
        name: "whereabouts",
        image,
        command: ["/bin/sh", "-c", readShell("multus/host/whereabouts-pod.sh")],
        env: [...env(variables), ...apiServer],
        ...agentContainer,
        ...plainRoot,
        volumeMounts: [...mountsOf(...mounts), { name: "schedule", mountPath: "/cron-schedule" }],
      },
    ],
    volumes: [...volumesOf(...mounts), { name: "schedule", emptyDir: {} }],
  };
}
