import { dirname } from "node:path/posix";
import { env, fromField, hostMount, mountsOf, nodeAgent, type PodSpec, volumesOf } from "../../core/manifests/pods";
import { sortedEntries } from "../../core/records";
import { readShell } from "../../core/scripts";
import { referencePlugins } from "../plan/distributions";
import { kernelNeeds } from "../plan/host-needs";
import { arrivesLate, type MultusPlannedNeed, needsTable } from "../plan/needs";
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

/** What the check's pod asks of its node. */
export interface Question {
  /** Undefined to ask only for a primary network, as Multus is not there yet. */
  readonly needs?: readonly MultusPlannedNeed[];
  /** Seconds to wait for what another DaemonSet may still bring. */
  readonly patience: number;
}

const usualPatience = ({ timeoutSeconds }: MultusSpec): number => Math.ceil(timeoutSeconds / 5);

export const primaryQuestion = (spec: MultusSpec): Question => ({ patience: usualPatience(spec) });

export const wholeQuestion = (spec: MultusSpec, plan: MultusPlan): Question => ({
  needs: [...plan.needs, ...kernelNeeds(spec)],
  // Beside an offline node nothing has waited for Multus, which may still be pulling its image.
  patience: offlineNodes(spec).length > 0 ? spec.timeoutSeconds : usualPatience(spec),
});

/** The variables on which a node's answer depends. */
export const questionVariables = (spec: MultusSpec, { needs }: Question): Record<string, string> => ({
  config_dir: spec.cniConfigDir,
  primary_file: spec.multus?.primaryConfigFile ?? "",
  ...(needs && {
    bin_dir: spec.cniBinDir,
    needs: needsTable(needs.filter((need) => !arrivesLate(need))),
    late_needs: needsTable(needs.filter(arrivesLate)),
  }),
});

function foldersFor({ kind, subject }: MultusPlannedNeed): string[] {
  if (kind === "file") return [dirname(subject)];
  return kind === "module" ? ["/lib/modules"] : [];
}

/** Runs on a node with or without SSH. It turns ready if the answer is yes, and else ends with what the node lacks. */
export function checkPod(spec: MultusSpec, question: Question, image: string): PodSpec {
  const folders = question.needs ? [spec.cniBinDir, ...question.needs.flatMap(foldersFor)] : [];
  const mounts = [...new Set([spec.cniConfigDir, ...folders])].map((folder, position) =>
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
          reference_plugins: referencePlugins.join(" "),
          ...questionVariables(spec, question),
          wants_multus: question.needs !== undefined,
          patience: question.patience,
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
