import type * as core from "../../core/resources/component";
import type { CalicoNetworkArgs } from "../args";
import type { CalicoPlan } from "../plan";
import type { CalicoSpec } from "../spec";

export type Context = core.Context<CalicoNetworkArgs, CalicoSpec, CalicoPlan>;
