import { isRecord } from "../records";
import { formatPath, listWords, type Path } from "../report";
import type { Journal, Origin } from "./journal";

const switches: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  1: true,
  false: false,
  no: false,
  off: false,
  0: false,
};

const plain = (value: unknown): string => String(value).trim().toLowerCase();

/** A value on its way from a variable to an arg. It keeps its origin, so that a problem can name the variable. */
export class Setting<T = string> {
  constructor(
    readonly value: T | undefined,
    readonly origin: Origin,
    private readonly journal: Journal,
  ) {}

  private with<U>(value: U | undefined): Setting<U> {
    return new Setting(value, this.origin, this.journal);
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get isRefused(): boolean {
    return this.journal.problems.has(this.origin);
  }

  toJSON(): T | undefined {
    return this.value;
  }

  /** For a variable that is not set: another one, or the role's default. */
  or(fallback: T | Setting<T> | undefined): Setting<T> {
    if (this.isSet) return this;
    if (!(fallback instanceof Setting)) return this.with(fallback);
    return fallback.isSet ? fallback : this;
  }

  /** Leaves out what the component does anyway. */
  unless(standard: T): Setting<T> {
    return plain(this.value) === plain(standard) ? this.with<T>(undefined) : this;
  }

  map<U>(convert: (value: T) => U | undefined): Setting<U> {
    return this.with(this.value === undefined ? undefined : convert(this.value));
  }

  flag(): Setting<boolean> {
    return this.map((value) => {
      if (!Object.hasOwn(switches, plain(value))) this.refuse("is neither true nor false. Use one of them.");
      return switches[plain(value)] === true;
    });
  }

  /** One of the choices, in any letter case. */
  choice<Choice extends string>(...choices: Choice[]): Setting<Choice> {
    return this.map((value) => {
      const choice = choices.find((known) => plain(known) === plain(value));
      if (choice === undefined) this.refuse(`is not a choice. Use ${listWords(choices, "or")}.`);
      return choice;
    });
  }

  /** A variable that could not be read is not blamed again for what its absence leads to. */
  refuse(message: string): void {
    if (!this.isRefused) this.journal.problems.add(this.origin, message);
  }

  /** Lists the variable, if it is set, among those that are not carried over. */
  leaveOut(reason: string): void {
    if (this.isSet) this.journal.leftOut.add(this.origin, reason);
  }
}

/** A component's args with settings in place of values. Numbers are still text, which `tidy` converts. */
export type Draft<Args> = Args extends readonly (infer Item)[]
  ? Setting<unknown> | readonly Draft<Item>[]
  : Args extends object
    ? Setting<unknown> | DraftFields<Args>
    : Setting<unknown> | Args;

export type DraftFields<Args> = { readonly [Key in keyof Args]?: Draft<Args[Key]> };

/** An entry that is meant to be there with nothing in it. */
export const empty = Object.freeze({});

/** The draft's values, without what is unset or empty. Each setting's origin goes into `origins`, by its path. */
export function settle(draft: unknown, origins: Map<string, Origin>, path: Path = []): unknown {
  if (draft instanceof Setting) {
    origins.set(formatPath(path), draft.origin);
    return settle(draft.value, origins, path);
  }
  if (Array.isArray(draft)) {
    const items = draft.map((item, position) => settle(item, origins, [...path, position]));
    return items.length > 0 ? items : undefined;
  }
  if (!isRecord(draft) || draft === empty) return draft;
  const entries = Object.entries(draft)
    .map(([key, child]) => [key, settle(child, origins, [...path, key])] as const)
    .filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
