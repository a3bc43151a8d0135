// What the rules of all components share.
import type { z } from "zod";
import { type Checked, listWords, Report } from "./report";
import { checkShape } from "./shape";

/** A component's way from its args to its spec. */
export interface Stages<Args, Spec> {
  readonly shape: z.ZodType;
  /** Fills in the defaults. It also gets malformed text, which the rules have yet to judge, and must not throw. */
  readonly toSpec: (args: Args) => Spec;
  /** All that goes beyond the shape. */
  readonly rules: (args: Args, spec: Spec, report: Report) => void;
}

/** Finds every problem at once: the rules run on whatever the shape check has left usable. */
export function checkArgs<Args, Spec>(given: Args, { shape, toSpec, rules }: Stages<Args, Spec>): Checked<Spec> {
  const report = new Report();
  const args = checkShape(shape, given, report);
  if (!args) return { report };
  const spec = toSpec(args);
  rules(args, spec, report);
  return report.ok ? { report, spec } : { report };
}

/** Alternatives are optional keys of which one is set. A flag that is false chooses nothing. */
export function checkExactlyOne<Key extends string>(
  options: Partial<Record<Key, unknown>> | undefined,
  keys: readonly Key[],
  report: Report,
): void {
  if (!options) return;
  const given = keys.filter((key) => options[key] !== false && !report.lacks(options, key));
  if (given.length === 0) report.problem([], `needs one of ${listWords(keys, "or")}. Set one.`);
  if (given.length > 1) report.problem([], `has ${listWords(given)}, which exclude each other. Keep one.`);
}
