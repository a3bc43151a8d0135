import { type Difference, startsLike } from "../../core/insights/differences";
import type { Effect, Wording } from "../../core/insights/effects";
import { unknownValue } from "../../core/insights/unknown";
import { isRecord } from "../../core/records";
import { formatPath } from "../../core/report";

/** One line of the report. */
export interface Change {
  readonly action: "add" | "remove" | "change";
  readonly text: string;
  /** How it interrupts traffic, if it may. */
  readonly interruption?: string;
}

/** What best tells one entry from another. */
const telling = ["index", "cidr", "transferCidr", "subnet", "address", "asNumber", "namespace"];

function show(value: unknown): string | undefined {
  if (value === unknownValue) return "a value that is not known yet";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (typeof value === "string") return value === "" ? '""' : value;
  if (!Array.isArray(value)) return undefined;
  const items = value.map(show);
  return items.includes(undefined) ? undefined : `[${items.join(", ")}]`;
}

function detailsOf(entry: unknown): string {
  const details = telling.flatMap((key) => {
    const value = isRecord(entry) ? show(entry[key]) : undefined;
    return value === undefined ? [] : [`${key} ${value}`];
  });
  return details.length > 0 ? ` (${details.join(", ")})` : "";
}

function predicate({ path, before, after }: Difference, { withheld = [] }: Wording): string {
  const [was, is] = withheld.some((pattern) => startsLike(path, pattern)) ? [] : [show(before), show(after)];
  if (before === undefined) return is === undefined ? `is added${detailsOf(after)}` : `is set to ${is}`;
  if (after === undefined) return was === undefined ? `is removed${detailsOf(before)}` : `is no longer ${was}`;
  return was === undefined || is === undefined ? "changes" : `changes from ${was} to ${is}`;
}

function subject(path: readonly string[], { nouns, groups = [] }: Wording): string {
  const asInArgs = (steps: readonly string[]) =>
    formatPath(steps.length > 1 && ["host", ...groups].includes(steps[0] ?? "") ? steps.slice(1) : steps);
  for (const [record, noun] of Object.entries({ nodes: "Node", ...nouns })) {
    const depth = record.split(".").length;
    const [name, ...rest] = path.slice(depth);
    if (name === undefined || path.slice(0, depth).join(".") !== record) continue;
    return rest.length > 0 ? `${noun} ${name}: ${asInArgs(rest)}` : `${noun} ${name}`;
  }
  return asInArgs(path);
}

export function describe(difference: Difference, interruption: Effect, wording: Wording = {}): Change {
  const { path, before, after } = difference;
  const action = before === undefined ? "add" : after === undefined ? "remove" : "change";
  return { action, text: `${subject(path, wording)} ${predicate(difference, wording)}.`, interruption };
}
