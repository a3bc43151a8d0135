import { isDeepStrictEqual } from "node:util";
import { compareText, isRecord, lookUp } from "../records";

/** A value that differs. Undefined is a value that is not there. */
export interface Difference {
  readonly path: readonly string[];
  readonly before: unknown;
  readonly after: unknown;
}

/** The smallest parts in which two values differ. A list counts as one part. */
export function differences(before: unknown, after: unknown, path: readonly string[] = []): Difference[] {
  if (!isRecord(before) || !isRecord(after)) return isDeepStrictEqual(before, after) ? [] : [{ path, before, after }];
  return Object.keys({ ...before, ...after })
    .sort(compareText)
    .flatMap((key) => differences(lookUp(before, key), lookUp(after, key), [...path, key]));
}

/** @param pattern A regular expression for each of the path's first steps, with spaces between. `*` is any step. */
export const startsLike = (path: readonly string[], pattern: string): boolean =>
  pattern.split(" ").every((step, depth) => {
    const actual = path[depth];
    return actual !== undefined && (step === "*" || new RegExp(`^(${step})$`).test(actual));
  });
