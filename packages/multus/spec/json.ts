import { isRecord, mapRecord, withoutUndefined } from "../../core/records";

/** A copy with sorted keys and no undefined values, so that reordering the args changes nothing. */
export function sortKeys<T>(value: T): T {
  if (Array.isArray(value)) return value.map(sortKeys) as T;
  return isRecord(value) ? (mapRecord(withoutUndefined(value), sortKeys) as T) : value;
}

export const stableJson = (value: unknown): string => JSON.stringify(sortKeys(value));

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
