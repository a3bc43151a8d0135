import type { Role } from "../core/ansible/role";
import type { Definition } from "../core/definition";
import type { Inspection } from "../core/insights/inspection";
import type { ContivNetworkArgs } from "./args";
import { contivShape } from "./args/component";
import { audit } from "./insights/audit";
import { effects } from "./insights/effects";
import { ranges } from "./insights/ranges";
import { tables } from "./insights/tables";
import { type ContivPlan, planFromSpec } from "./plan";
import { checkContiv } from "./rules";
import type { ContivSpec } from "./spec";

export const contiv = {
  className: "ContivNetwork",
  title: "Contiv",
  folder: __dirname,
  configKey: "contiv",
  stackOutputs: ["apiProxyUrls", "apiProxyCertificate", "adminPassword"],
  shape: contivShape,
  check: checkContiv,
  plan: planFromSpec,
  nodes: (spec: ContivSpec) => spec.nodes,
  ranges,
  audit,
  tables,
  effects,
  loadInspection: async (): Promise<Inspection<ContivSpec>> => (await import("./insights/inspection.js")).inspection,
  loadRole: async (): Promise<Role> => (await import("./ansible/index.js")).role,
} as const satisfies Definition<ContivNetworkArgs, ContivSpec, ContivPlan>;
