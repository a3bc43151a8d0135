// The pure side of each component, loaded only when a file has it.
import type { z } from "zod";
import type { Checked, Report } from "../core/report";
import { tidy } from "../core/tidy";
import type { ConfigKey } from "../stack/config-keys";
import type { Tables } from "./plan/table";

export interface CheckedArgs {
  /** As their author meant them: see `tidy`. */
  readonly args: unknown;
  readonly report: Report;
  /** Absent if there is a problem. */
  readonly views?: Views;
}

export interface Views {
  readonly tables: () => Tables;
  readonly mermaid?: () => string;
  readonly dot?: () => string;
}

/** What each file in plan/views exports. */
interface PureComponent<Spec> {
  readonly shape: z.ZodType;
  readonly check: (args: never) => Checked<Spec>;
  readonly viewsOf: (spec: Spec) => Views;
}

function checkWith<Spec>({ shape, check, viewsOf }: PureComponent<Spec>, written: unknown): CheckedArgs {
  const args = tidy(shape, written);
  const { report, spec } = check(args as never);
  return { args, report, views: spec && viewsOf(spec) };
}

export const checkers: Record<ConfigKey, (written: unknown) => Promise<CheckedArgs>> = {
  mesh: async (written) => checkWith(await import("./plan/views/mesh.js"), written),
  calico: async (written) => checkWith(await import("./plan/views/calico.js"), written),
  contiv: async (written) => checkWith(await import("./plan/views/contiv.js"), written),
  multus: async (written) => checkWith(await import("./plan/views/multus.js"), written),
};
