import type { Definition } from "../core/definition";
import type { CalicoNetworkArgs } from "./args";
import { calicoShape } from "./args/shape";
import { type CalicoPlan, planFromSpec } from "./plan";
import { checkCalico } from "./rules";
import type { CalicoSpec } from "./spec";

export const calico: Definition<CalicoNetworkArgs, CalicoSpec, CalicoPlan> = {
  className: "CalicoNetwork",
  configKey: "calico",
  shape: calicoShape,
  check: checkCalico,
  plan: planFromSpec,
};
