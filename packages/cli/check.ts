import type { Definition } from "../core/definition";
import type { Checked } from "../core/report";
import { tidy } from "../core/tidy";

/** Checks args from a file. `args` are those that their author meant: see `tidy`. */
export function checkWritten(definition: Definition, written: unknown): Checked<unknown> & { args: unknown } {
  const args = tidy(definition.shape, written);
  return { args, ...definition.check(args) };
}
