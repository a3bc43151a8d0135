import type { Definition } from "../core/definition";
import type { ContivNetworkArgs } from "./args";
import { contivShape } from "./args/shape";
import { type ContivPlan, planFromSpec } from "./plan";
import { checkContiv } from "./rules";
import type { ContivSpec } from "./spec";

export const contiv: Definition<ContivNetworkArgs, ContivSpec, ContivPlan> = {
  className: "ContivNetwork",
  configKey: "contiv",
  shape: contivShape,
  check: checkContiv,
  plan: planFromSpec,
};
