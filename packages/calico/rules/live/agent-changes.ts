// Refuses the changes to calico-node that the Calico which runs would not survive.
import type { Report } from "../../../core/report";
import type { CalicoSpec } from "../../spec";
import { isDowngrade } from "../upstream/releases";

/** The calico-node DaemonSet, as it is live. */
export interface RunningAgent {
  readonly backend: string;
  readonly version?: string;
  /** How many nodes it is for, how many have its current pod, and on how many that is ready. */
  readonly nodes: number;
  readonly updated: number;
  readonly ready: number;
}

export function checkDowngrade({ version }: RunningAgent, spec: CalicoSpec, report: Report): void {
  if (version === undefined || !isDowngrade(version, spec.version)) return;
  const change = `goes back from ${version} to ${spec.version}. Calico does not support that`;
  if (spec.allowDowngrade) report.warn(["version"], `${change}, and may not read what the later release has stored.`);
  else report.problem(["version"], `${change}. Put it back, or set allowDowngrade to true.`);
}

/** With the mesh on, the first node to start BIRD is not ready until a second one has, so the rollout would never end. */
export function checkBirdCanStart(agent: RunningAgent, spec: CalicoSpec, report: Report): void {
  const startsMesh = agent.backend !== "bird" && spec.backend === "bird" && spec.bgp.nodeMesh === true;
  if (!startsMesh || agent.nodes < 2 || spec.maxUnavailable > 1) return;
  const reason = "the first node to start BIRD is not ready until a second one has";
  report.problem(["maxUnavailable"], `1 would stall the rollout, as ${reason}. Set it to 2 or more for this \`up\`.`);
}
