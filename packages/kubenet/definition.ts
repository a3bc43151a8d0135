import type { Definition } from "../core/definition";
import type { KubenetMeshArgs } from "./args";
import { kubenetShape } from "./args/shape";
import { type KubenetPlan, planFromSpec } from "./plan";
import { checkKubenet } from "./rules";
import type { KubenetSpec } from "./spec";

export const kubenet: Definition<KubenetMeshArgs, KubenetSpec, KubenetPlan> = {
  className: "KubenetMesh",
  configKey: "mesh",
  shape: kubenetShape,
  check: checkKubenet,
  plan: planFromSpec,
};
