import { InputError } from "../core/input-error";
import type { Path } from "../core/report";

/** The reverse of `formatPath`. */
export function parsePath(text: string): Path {
  const steps = text === "args" ? [] : (text.match(/\[(\d+|"(\\.|[^"\\])*")\]|[\w-]+/g) ?? []);
  return steps.map((step) => (step.startsWith("[") ? (JSON.parse(step.slice(1, -1)) as string | number) : step));
}

const maxProblemsShown = 100;

/** One error for all problems, each of which is a line. */
export function problemsError(problems: readonly string[]): InputError {
  const count = problems.length === 1 ? "1 problem" : `${problems.length} problems`;
  const rest = problems.length > maxProblemsShown ? `, of which these are the first ${maxProblemsShown}` : "";
  return new InputError([...problems.slice(0, maxProblemsShown), `Found ${count}${rest}.`].join("\n"));
}
