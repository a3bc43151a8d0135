import type * as core from "../../core/resources/component";
import type { NetworkPolicyEnforcerArgs } from "../args";
import type { EnforcerPlan } from "../plan";
import type { EnforcerSpec } from "../spec";

export type Context = core.Context<NetworkPolicyEnforcerArgs, EnforcerSpec, EnforcerPlan>;
