// What stands in a resource's inputs for the values that a preview cannot show.
import { isRecord } from "../records";
import type { Path } from "../report";

/** Stands for a value that another resource has yet to produce. `pulumi preview --json` prints the same text. */
export const unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** What a preview prints in place of a secret. */
export const maskedValue = "[secret]";

export function unknownPaths(value: unknown, path: Path = []): Path[] {
  if (value === unknownValue) return [path];
  if (Array.isArray(value)) return value.flatMap((item, position) => unknownPaths(item, [...path, position]));
  return isRecord(value) ? Object.entries(value).flatMap(([key, field]) => unknownPaths(field, [...path, key])) : [];
}

/** Undefined for what is not text, or not known yet. */
export const knownText = (value: unknown): string | undefined =>
  typeof value === "string" && value !== unknownValue ? value : undefined;
