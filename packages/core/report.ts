/** Where a value sits in the args: `["nodes", "dione", "index"]`. */
export type Path = readonly (string | number)[];

/** One thing that is wrong or risky. */
export interface Finding {
  /** As a user would write it: `nodes.dione.index`. */
  readonly path: string;
  /** The value, the cause and the way out. */
  readonly message: string;
}

export function formatPath(path: Path): string {
  const steps = path.map((step) =>
    typeof step === "string" && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join("").replace(/^\./, "") || "args";
}

export const formatFinding = ({ path, message }: Finding): string => `${path}: ${message}`;

/** Collects what the checks find, so that a user sees all of it at once. */
export class Report {
  readonly problems: Finding[] = [];
  readonly warnings: Finding[] = [];
  private readonly malformedPaths = new Set<string>();

  problem(path: Path, message: string): void {
    this.problems.push({ path: formatPath(path), message });
  }

  /** For what is legal but risky. */
  warn(path: Path, message: string): void {
    this.warnings.push({ path: formatPath(path), message });
  }

  /** Marks a value that failed the shape check, or that was left out because a part of it did. */
  markMalformed(path: Path): void {
    this.malformedPaths.add(formatPath(path));
  }

  /** False if this value or one around it is malformed. A rule then stays quiet, as it would only echo that. */
  isSound(...path: Path): boolean {
    if (this.malformedPaths.size === 0) return true;
    return !path.some((_, depth) => this.malformedPaths.has(formatPath(path.slice(0, depth + 1))));
  }

  get ok(): boolean {
    return this.problems.length === 0;
  }
}

/** What a component's check returns. There is a `spec` exactly if there is no problem. */
export interface Checked<Spec> {
  readonly report: Report;
  readonly spec?: Spec;
}

export function describeProblems(subject: string, problems: readonly Finding[]): string {
  const count = problems.length === 1 ? "1 problem" : `${problems.length} problems`;
  return [`${subject} has ${count}:`, ...problems.map((problem) => `  - ${formatFinding(problem)}`)].join("\n");
}

/** Thrown by the pure planners when the args fail their checks. */
export class InvalidArgsError extends Error {
  override readonly name = "InvalidArgsError";

  constructor(
    subject: string,
    readonly problems: readonly Finding[],
  ) {
    super(describeProblems(subject, problems));
  }
}

export function specOrThrow<Spec>(subject: string, { report, spec }: Checked<Spec>): Spec {
  if (spec === undefined) throw new InvalidArgsError(subject, report.problems);
  return spec;
}

/** `a, b and c`; a long list is cut short. */
export function listWords(words: readonly string[], conjunction = "and", limit = 8): string {
  const shown = words.length > limit ? [...words.slice(0, limit - 1), `${words.length - limit + 1} more`] : words;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1) ?? ""}`;
}
