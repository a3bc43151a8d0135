import type { Definition } from "../core/definition";
import type { MultusAttachmentsArgs } from "./args";
import { multusShape } from "./args/shape";
import { type MultusPlan, planFromSpec } from "./plan";
import { checkMultus } from "./rules";
import type { MultusSpec } from "./spec";

export const multus: Definition<MultusAttachmentsArgs, MultusSpec, MultusPlan> = {
  className: "MultusAttachments",
  configKey: "multus",
  shape: multusShape,
  check: checkMultus,
  plan: planFromSpec,
};
