import type { Definition } from "../core/definition";
import type { NetworkPolicyEnforcerArgs } from "./args";
import { enforcerShape } from "./args/component";
import { audit } from "./insights/audit";
import { effects } from "./insights/effects";
import { type EnforcerPlan, planFromSpec } from "./plan";
import { checkEnforcer } from "./rules";
import type { EnforcerSpec } from "./spec";

export const enforcer = {
  className: "NetworkPolicyEnforcer",
  title: "Enforcer",
  folder: __dirname,
  configKey: "enforcer",
  stackOutputs: ["ready"],
  shape: enforcerShape,
  check: checkEnforcer,
  plan: planFromSpec,
  audit,
  effects,
} as const satisfies Definition<NetworkPolicyEnforcerArgs, EnforcerSpec, EnforcerPlan>;
