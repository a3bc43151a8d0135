import { listWords, type Path, type Report } from "../../core/report";

/** A report, seen from one place in the args. */
export class Scope {
  constructor(
    readonly report: Report,
    readonly path: Path = [],
  ) {}

  at(...steps: Path): Scope {
    return new Scope(this.report, [...this.path, ...steps]);
  }

  problem(message: string): void {
    this.report.problem(this.path, message);
  }

  warn(message: string): void {
    this.report.warn(this.path, message);
  }

  /** Whether the user left this key out, rather than gave a value that the shape check dropped. */
  lacks<Key extends string>(options: Partial<Record<Key, unknown>>, key: Key): boolean {
    return options[key] === undefined && this.report.isSound(...this.path, key);
  }

  exactlyOne<Key extends string>(options: Partial<Record<Key, unknown>>, keys: readonly Key[]): void {
    const given = keys.filter((key) => !this.lacks(options, key));
    if (given.length === 0) this.problem(`needs one of ${listWords(keys, "or")}. Set one.`);
    if (given.length > 1) this.problem(`has ${listWords(given)}, which exclude each other. Keep one.`);
  }
}

export const quoted = (text: string): string => JSON.stringify(text);
