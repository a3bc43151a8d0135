import type { Role } from "../core/ansible/role";
import type { Definition } from "../core/definition";
import type { Importer } from "../core/importer";
import type { Inspection } from "../core/insights/inspection";
import type { KubenetMeshArgs } from "./args";
import { kubenetShape } from "./args/component";
import { audit } from "./insights/audit";
import { effects } from "./insights/effects";
import { ranges } from "./insights/ranges";
import { graph, tables } from "./insights/tables";
import { type KubenetPlan, planFromSpec } from "./plan";
import { checkKubenet } from "./rules";
import type { KubenetSpec } from "./spec";

export const kubenet = {
  className: "KubenetMesh",
  title: "Mesh",
  folder: __dirname,
  configKey: "mesh",
  stackOutputs: ["nodes", "externalPeers", "graph"],
  shape: kubenetShape,
  check: checkKubenet,
  plan: planFromSpec,
  nodes: (spec: KubenetSpec) => spec.nodes,
  ranges,
  audit,
  tables,
  graph,
  effects,
  loadInspection: async (): Promise<Inspection<KubenetSpec>> => (await import("./insights/inspection.js")).inspection,
  loadRole: async (): Promise<Role> => (await import("./ansible/index.js")).role,
  loadImporter: async (): Promise<Importer> => (await import("./importer/index.js")).importer,
} as const satisfies Definition<KubenetMeshArgs, KubenetSpec, KubenetPlan>;
