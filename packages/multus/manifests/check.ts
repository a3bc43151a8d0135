import { dirname } from "node:path/posix";
import { env, fromField, hostMount, mountsOf, nodeAgent, type PodSpec, volumesOf } from "../../core/manifests/pods";
import { sortedEntries } from "../../core/records";
import { readShell } from "../../core/scripts";
import { referencePlugins } from "../plan/distributions";
import { arrivesLate, needsTable } from "../plan/needs";
import type { MultusPlan } from "../plan";
import type { MultusSpec } from "../spec";
import { plainRoot } from "./multus";

export const offlineNodes = (spec: MultusSpec): string[] =>
  sortedEntries(spec.nodes).flatMap(([name, { host }]) => (host.offline ? [name] : []));

function awayFrom(nodes: string[]): Pick<PodSpec, "affinity"> {
  const matchFields = nodes.map((node) => ({ key: "metadata.name", operator: "NotIn", values: [node] }));
  const required = { nodeSelectorTerms: [{ matchFields }] };
  return nodes.length === 0
    ? {}
    : { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } } };
}

/** Runs on every node, with or without SSH, and is ready once the node runs Multus and has what its attachments need. */
export function checkPod(spec: MultusSpec, plan: MultusPlan, image: string): PodSpec {
  const files = plan.needs.filter(({ kind }) => kind === "file").map(({ subject }) => dirname(subject));
  const mounts = [...new Set([spec.cniConfigDir, spec.cniBinDir, ...files])].map((folder, position) =>
    hostMount(`folder-${position}`, folder, { at: `/host${folder}`, type: "DirectoryOrCreate", readOnly: true }),
  );
  const { priorityClassName, ...anyNode } = nodeAgent;
  return {
    ...anyNode,
    ...awayFrom(offlineNodes(spec)),
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 1,
    containers: [
      {
        name: "check",
        image,
        command: ["/bin/sh", "-c", readShell("multus/host/needs.sh", "multus/host/check-pod.sh")],
        env: env({
          LC_ALL: "C",
          node: fromField("spec.nodeName"),
          root: "/host",
          config_dir: spec.cniConfigDir,
          bin_dir: spec.cniBinDir,
          reference_plugins: referencePlugins.join(" "),
          needs: needsTable(plan.needs.filter((need) => !arrivesLate(need))),
          late_needs: needsTable(plan.needs.filter(arrivesLate)),
          patience: Math.min(45, Math.ceil(spec.timeoutSeconds / 5)),
        }),
        // Unlike a readiness probe, this costs nothing once it has passed.
        startupProbe: {
          exec: { command: ["test", "-f", "/checked/ready"] },
          periodSeconds: 1,
          timeoutSeconds: 10,
          failureThreshold: 600,
        },
        resources: { requests: { cpu: "1m", memory: "4Mi" } },
        ...plainRoot,
        volumeMounts: [...mountsOf(...mounts), { name: "checked", mountPath: "/checked" }],
      },
    ],
    volumes: [...volumesOf(...mounts), { name: "checked", emptyDir: {} }],
  };
}
