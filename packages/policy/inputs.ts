// A resource's inputs as plain data. Pulumi hands them over behind a proxy that throws on an unknown value, and turns a
// policy that lets this escape into a mere advisory.
import { isRecord } from "../core/records";
import type { Path } from "../core/report";

/** Stands for a value that another resource has yet to produce. `pulumi preview --json` prints the same text. */
export const unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

function fieldOf(holder: object, key: string | number): unknown {
  try {
    return (holder as Record<string, unknown>)[key];
  } catch {
    // Not `instanceof UnknownValueError`: the user's pack may run another copy of @pulumi/policy.
    return unknownValue;
  }
}

/** A copy that is safe to read. */
export function plainCopy(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value.keys(), (position) => plainCopy(fieldOf(value, position)));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.keys(value).map((key) => [key, plainCopy(fieldOf(value, key))]));
}

export function unknownPaths(value: unknown, path: Path = []): Path[] {
  if (value === unknownValue) return [path];
  if (Array.isArray(value)) return value.flatMap((item, position) => unknownPaths(item, [...path, position]));
  return isRecord(value) ? Object.entries(value).flatMap(([key, field]) => unknownPaths(field, [...path, key])) : [];
}

/** Undefined for what is not text, or not known yet. */
export const knownText = (value: unknown): string | undefined =>
  typeof value === "string" && value !== unknownValue ? value : undefined;
