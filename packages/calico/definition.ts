import type { Role } from "../core/ansible/role";
import type { Definition } from "../core/definition";
import type { Importer } from "../core/importer";
import type { Inspection } from "../core/insights/inspection";
import type { CalicoNetworkArgs } from "./args";
import { calicoShape } from "./args/component";
import { audit } from "./insights/audit";
import { effects } from "./insights/effects";
import { policies } from "./insights/policies";
import { ranges } from "./insights/ranges";
import { tables } from "./insights/tables";
import { type CalicoPlan, planFromSpec } from "./plan";
import { checkCalico } from "./rules";
import type { CalicoSpec } from "./spec";

export const calico = {
  className: "CalicoNetwork",
  title: "Calico",
  folder: __dirname,
  configKey: "calico",
  stackOutputs: ["pools", "ready"],
  shape: calicoShape,
  check: checkCalico,
  plan: planFromSpec,
  nodes: (spec: CalicoSpec) => spec.nodes,
  ranges,
  audit,
  policies,
  tables,
  effects,
  loadInspection: async (): Promise<Inspection<CalicoSpec>> => (await import("./insights/inspection.js")).inspection,
  loadRole: async (): Promise<Role> => (await import("./ansible/index.js")).role,
  loadImporter: async (): Promise<Importer> => (await import("./importer/index.js")).importer,
} as const satisfies Definition<CalicoNetworkArgs, CalicoSpec, CalicoPlan>;
