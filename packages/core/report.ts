import { lookUp } from "./records";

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

/** What all views of one report share. */
interface Findings {
  readonly problems: Finding[];
  readonly warnings: Finding[];
  readonly malformedPaths: Set<string>;
}

/** Where a view stands, and how it reports. */
interface View {
  readonly path: Path;
  readonly names?: Readonly<Record<string, string>>;
  readonly dropsEchoes?: boolean;
}

/**
 * Collects what the checks find, so that a user sees all of it at once. `at` gives a view from one place in the args:
 * the paths that a view is given start there, and what it finds goes into the whole report.
 */
export class Report {
  constructor(
    private readonly findings: Findings = { problems: [], warnings: [], malformedPaths: new Set() },
    private readonly view: View = { path: [] },
  ) {}

  /** The problems of the whole report, from any view. */
  get problems(): Finding[] {
    return this.findings.problems;
  }

  get warnings(): Finding[] {
    return this.findings.warnings;
  }

  get ok(): boolean {
    return this.problems.length === 0;
  }

  /** The view from the top of the args. */
  get root(): Report {
    return new Report(this.findings);
  }

  at(...path: Path): Report {
    return new Report(this.findings, { path: this.fromRoot(path), dropsEchoes: this.view.dropsEchoes });
  }

  /** A view for rules that know this place's keys by other names than the user does: `{ peerIP: "address" }`. */
  withNames(names: Readonly<Record<string, string>>): Report {
    return new Report(this.findings, { ...this.view, names });
  }

  /** A view that drops each problem with a malformed value, for rules that do not ask `isSound` themselves. */
  withoutEchoes(): Report {
    return new Report(this.findings, { ...this.view, dropsEchoes: true });
  }

  /** What the user calls a key of this place. */
  nameOf(key: string): string {
    return lookUp(this.view.names, key) ?? key;
  }

  problem(path: Path, message: string): void {
    if (this.view.dropsEchoes && !this.isSound(...path)) return;
    this.problems.push({ path: formatPath(this.fromRoot(path)), message });
  }

  /** For what is legal but risky. */
  warn(path: Path, message: string): void {
    this.warnings.push({ path: formatPath(this.fromRoot(path)), message });
  }

  /** Marks a value that failed the shape check, or that was left out because a part of it did. */
  markMalformed(path: Path): void {
    this.findings.malformedPaths.add(formatPath(this.fromRoot(path)));
  }

  /** False if this value or one around it is malformed. A rule then stays quiet, as it would only echo that. */
  isSound(...path: Path): boolean {
    const { malformedPaths } = this.findings;
    if (malformedPaths.size === 0) return true;
    const whole = this.fromRoot(path);
    return !whole.some((_, depth) => malformedPaths.has(formatPath(whole.slice(0, depth + 1))));
  }

  /** Whether the user left this key out, rather than gave a value that the shape check dropped. */
  lacks<Key extends string>(options: Partial<Record<Key, unknown>>, key: Key): boolean {
    return options[key] === undefined && this.isSound(key);
  }

  private fromRoot(path: Path): Path {
    const named = path.map((step, depth) => (depth === 0 && typeof step === "string" ? this.nameOf(step) : step));
    return [...this.view.path, ...named];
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

export const quoted = (text: string): string => JSON.stringify(text);
