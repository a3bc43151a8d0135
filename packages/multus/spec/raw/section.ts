import type { z } from "zod";
import { isRecord, withoutUndefined } from "../../../core/records";
import type { Report } from "../../../core/report";
import { describeIssue, pathOf, valueAt } from "../../../core/shape";
import { nearest } from "../../../core/suggest";

type Rules = Readonly<Record<string, z.ZodType>>;

export type Values<Of extends Rules> = { readonly [Key in keyof Of]?: z.output<Of[Key]> };

/**
 * One object of a CNI configuration, read as Go's JSON decoder reads it: a key matches in any case, null and empty text
 * count as unset, and a key that nobody asks for is ignored. Findings carry the key as the user spelled it.
 */
export class Section {
  private readonly spellings: ReadonlyMap<string, string>;
  private readonly known = new Set<string>();

  constructor(
    private readonly json: Readonly<Record<string, unknown>>,
    readonly report: Report,
  ) {
    this.spellings = new Map(Object.keys(json).map((key) => [key.toLowerCase(), key]));
  }

  /** Whether the key has a value, sound or not. */
  has(key: string): boolean {
    return (this.json[this.spellingOf(key)] ?? "") !== "";
  }

  /** Whether the key has a value, sound or not, other than an empty list. */
  hasEntries(key: string): boolean {
    const value = this.json[this.spellingOf(key)];
    return Array.isArray(value) ? value.length > 0 : this.has(key);
  }

  at(key: string): Report {
    return this.report.at(this.spellingOf(key));
  }

  problem(key: string, message: string): void {
    this.at(key).problem([], message);
  }

  warn(key: string, message: string): void {
    this.at(key).warn([], message);
  }

  /** Undefined if the key is unset, or if its value breaks the rule, which is then a problem. */
  get<Value>(key: string, rule: z.ZodType<Value>): Value | undefined {
    const value = this.take(key);
    if (value === undefined) return undefined;
    const { data, error } = rule.safeParse(value);
    const issues = error?.issues ?? [];
    if (value === "" && !issues.some(({ code }) => code === "invalid_type")) return undefined;
    for (const issue of issues) {
      const path = pathOf(issue);
      this.at(key).problem(path, describeIssue(issue, valueAt(value, path), [key, ...path]));
    }
    return data;
  }

  read<Of extends Rules>(rules: Of): Values<Of> {
    const entries = Object.entries(rules).map(([key, rule]) => [key, this.get(key, rule)]);
    return withoutUndefined(Object.fromEntries(entries) as Values<Of>);
  }

  /** For keys that the plugin knows, and whose values are not judged here. */
  allow(...keys: string[]): void {
    for (const key of keys) this.take(key);
  }

  section(key: string): Section | undefined {
    const value = this.take(key);
    return value === undefined ? undefined : sectionOf(value, this.at(key));
  }

  /** @param forNull What stands for an entry that is null, if the plugin can live with one. */
  sections(key: string, forNull?: object): Section[] {
    return sectionsIn(this.take(key) ?? [], this.at(key), forNull);
  }

  /** A list of lists of objects. */
  sectionSets(key: string): Section[][] {
    const sets = itemsOf(this.take(key) ?? [], this.at(key));
    return sets.map((set, position) => sectionsIn(set, this.at(key).at(position)));
  }

  /** To be called once `reader` has asked for every key that it knows. */
  warnOfIgnored(reader: string): void {
    const asked = new Set([...this.known].map((key) => this.spellingOf(key)));
    for (const key of Object.keys(this.json).filter((given) => !asked.has(given))) {
      const meant = nearest(
        key,
        [...this.known].filter((one) => !this.has(one)),
      );
      const cure = meant === undefined ? "Remove it." : `Did you mean ${JSON.stringify(meant)}?`;
      this.report.warn([key], `is ignored, since ${reader} reads no such key here. ${cure}`);
    }
  }

  private spellingOf(key: string): string {
    return this.spellings.get(key.toLowerCase()) ?? key;
  }

  private take(key: string): unknown {
    this.known.add(key);
    return this.json[this.spellingOf(key)] ?? undefined;
  }
}

function sectionOf(value: unknown, report: Report): Section | undefined {
  if (isRecord(value)) return new Section(value, report);
  report.problem([], "has the wrong type. Give an object.");
  return undefined;
}

const sectionsIn = (list: unknown, report: Report, forNull?: object): Section[] =>
  itemsOf(list, report).flatMap((item, position) => sectionOf(item ?? forNull, report.at(position)) ?? []);

function itemsOf(list: unknown, report: Report): unknown[] {
  if (Array.isArray(list)) return list;
  report.problem([], "has the wrong type. Give a list.");
  return [];
}
