import { listWords, type Report } from "../../core/report";

/** Alternatives are optional keys of which one is set. */
export function checkExactlyOne<Key extends string>(
  options: Partial<Record<Key, unknown>>,
  keys: readonly Key[],
  report: Report,
): void {
  const given = keys.filter((key) => !report.lacks(options, key));
  if (given.length === 0) report.problem([], `needs one of ${listWords(keys, "or")}. Set one.`);
  if (given.length > 1) report.problem([], `has ${listWords(given)}, which exclude each other. Keep one.`);
}
