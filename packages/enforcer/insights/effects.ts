import { type Effects, type EffectTable, harmless } from "../../core/insights/effects";
import { deleteTable } from "../rules/leftovers";
import type { EnforcerSpec } from "../spec";

const leftover = `A node whose enforcer has crashed goes on dropping, until it reboots or you run ${deleteTable} there.`;

// Most settings restart the enforcer. The DaemonSet's own change tells of that, also where no arg has changed.
const settings: EffectTable = [
  ["namespace", "No node filters traffic until the enforcer runs in its new namespace."],
  [
    "nodeAgent nodeSelector",
    `Nodes that it no longer selects stop filtering, and those that it now selects begin to. ${leftover}`,
  ],
  ["version|images|pullSecrets|nodeAgent|apiServer|failOpen|logVerdicts|metrics", harmless],
  ["maxUnavailable|verify|timeoutSeconds", harmless],
];

export const effects: Effects<EnforcerSpec> = {
  settings,
  creation:
    "The cluster's NetworkPolicies take effect. They block what they deny, and open connections that they allow may stall.",
  removal: `NetworkPolicies are no longer enforced, so all traffic passes. ${leftover}`,
  restart: "Each node's traffic is unfiltered while it does, and connections that open meanwhile may stall afterwards.",
};
