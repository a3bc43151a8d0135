import { type Checked, quoted, type Report } from "../../core/report";
import { checkArgs } from "../../core/rules";
import type { NetworkPolicyEnforcerArgs } from "../args";
import { enforcerShape } from "../args/component";
import { type EnforcerSpec, toSpec } from "../spec";

/** The probes of `verify` show neither fault. */
function warnOfRelease(version: string, report: Report): void {
  if (!["1.0.0", "1.1.0"].includes(version)) return;
  const faults = [
    "queues a node's own traffic wherever a policy selects a pod on the host's network, so a crash can cut that traffic too",
    ...(version === "1.0.0" ? ["lets every pod reach its own node, whatever its policies say"] : []),
  ];
  report.warn(["version"], `${version} ${faults.join(". It also ")}. Use 1.1.1 or later.`);
}

function rules(_: NetworkPolicyEnforcerArgs, { version, nodeAgent, failOpen }: EnforcerSpec, report: Report): void {
  warnOfRelease(version, report);
  const system = nodeAgent.nodeSelector["kubernetes.io/os"];
  if (system !== undefined && system !== "linux") {
    const path = ["nodeAgent", "nodeSelector", "kubernetes.io/os"];
    report.problem(path, `is ${quoted(system)}, but the enforcer runs on Linux alone. Remove this label.`);
  }
  if (nodeAgent.limits.memory !== undefined && !failOpen) {
    report.warn(
      ["nodeAgent", "limits", "memory"],
      "can get the enforcer killed as the cluster grows, and a node whose enforcer was killed drops the new " +
        "connections of every pod that a policy selects. Leave ample room, or remove the limit.",
    );
  }
}

/** Finds every problem and every risk in the args. */
export const checkEnforcer = (args: NetworkPolicyEnforcerArgs): Checked<EnforcerSpec> =>
  checkArgs(args, { shape: enforcerShape, toSpec, rules });
