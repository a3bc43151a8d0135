import { type Effects, type EffectTable, harmless } from "../../core/insights/effects";
import type { EnforcerSpec } from "../spec";

// Most settings restart the enforcer. The DaemonSet's own change tells of that, also where no arg has changed.
const settings: EffectTable = [
  ["namespace", "No node filters traffic until the enforcer runs in its new namespace."],
  ["nodeAgent nodeSelector", "Nodes that it no longer selects stop filtering, and those that it now selects begin to."],
  ["version|images|pullSecrets|nodeAgent|apiServer|failOpen|logVerdicts|metrics", harmless],
  ["maxUnavailable|verify|timeoutSeconds", harmless],
];

export const effects: Effects<EnforcerSpec> = {
  settings,
  creation:
    "The cluster's NetworkPolicies take effect. They cut what they deny, and open connections that they allow may stall.",
  removal: "NetworkPolicies are no longer enforced, so all traffic passes.",
  restart: "Each node's traffic is unfiltered while it does, and connections that open meanwhile may stall afterwards.",
};
