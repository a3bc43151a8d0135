import type { Role } from "../core/ansible/role";
import type { Definition } from "../core/definition";
import type { Importer } from "../core/importer";
import type { Inspection } from "../core/insights/inspection";
import type { MultusAttachmentsArgs } from "./args";
import { multusShape } from "./args/component";
import { audit } from "./insights/audit";
import { effects } from "./insights/effects";
import { policies } from "./insights/policies";
import { ranges } from "./insights/ranges";
import { tables } from "./insights/tables";
import { type MultusPlan, planFromSpec } from "./plan";
import { checkMultus } from "./rules";
import type { MultusSpec } from "./spec";

export const multus = {
  className: "MultusAttachments",
  title: "Multus",
  folder: __dirname,
  configKey: "multus",
  stackOutputs: ["attachments"],
  shape: multusShape,
  check: checkMultus,
  plan: planFromSpec,
  nodes: (spec: MultusSpec) => spec.nodes,
  ranges,
  audit,
  policies,
  tables,
  effects,
  loadInspection: async (): Promise<Inspection<MultusSpec>> => (await import("./insights/inspection.js")).inspection,
  loadRole: async (): Promise<Role> => (await import("./ansible/index.js")).role,
  loadImporter: async (): Promise<Importer> => (await import("./importer/index.js")).importer,
} as const satisfies Definition<MultusAttachmentsArgs, MultusSpec, MultusPlan>;
