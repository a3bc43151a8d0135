import { type Checked, quoted, type Report } from "../../core/report";
import { checkArgs } from "../../core/rules";
import type { NetworkPolicyEnforcerArgs } from "../args";
import { enforcerShape } from "../args/component";
import { type EnforcerSpec, toSpec } from "../spec";

function rules(_: NetworkPolicyEnforcerArgs, { nodeAgent, failOpen }: EnforcerSpec, report: Report): void {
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
