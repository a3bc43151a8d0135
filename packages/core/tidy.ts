import type { z } from "zod";
import { type Change, pathOf, valueAt, withValuesAt } from "./shape";

function meaningOf(value: unknown, expected: string): unknown {
  // A fraction has lost its spelling: 3.30 arrives as 3.3.
  if (expected === "string" && Number.isSafeInteger(value)) return String(value);
  if (typeof value !== "string") return value;
  if (expected === "object" && value === "{}") return {};
  if (expected === "number" && /^-?(0|[1-9]\d*)$/.test(value.trim())) return Number(value);
  if (expected === "boolean" && /^(true|yes|on)$/i.test(value.trim())) return true;
  if (expected === "boolean" && /^(false|no|off)$/i.test(value.trim())) return false;
  return value;
}

/**
 * Reads args from a file as their author meant them: quoted numbers, `yes` and `True`, choices in any letter case, and
 * keys left empty. What has no clear meaning stays as it is, for the check to report.
 */
export function tidy(schema: z.ZodType, written: unknown): unknown {
  const changes: Change[] = [];
  for (const issue of schema.safeParse(written).error?.issues ?? []) {
    const path = pathOf(issue);
    const value = valueAt(written, path);
    let meant = value;
    if (value === null || (value === "" && issue.code === "invalid_type")) {
      const wantsEntries = issue.code === "invalid_type" && ["object", "record"].includes(issue.expected);
      meant = wantsEntries ? {} : undefined;
    } else if (issue.code === "invalid_type") {
      meant = meaningOf(value, issue.expected);
    } else if (issue.code === "invalid_value" && typeof value === "string") {
      meant = issue.values.find((choice) => String(choice).toLowerCase() === value.toLowerCase()) ?? value;
    }
    if (meant !== value) changes.push([path, meant]);
  }
  return withValuesAt(written, changes);
}
