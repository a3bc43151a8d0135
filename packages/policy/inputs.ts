// A resource's inputs as plain data. Pulumi hands them over behind a proxy that throws on an unknown value, and turns a
// policy that lets this escape into a mere advisory.
import { unknownValue } from "../core/insights/unknown";
import { isRecord } from "../core/records";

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
