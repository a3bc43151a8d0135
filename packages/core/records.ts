/** By code point, so that the order does not depend on the locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** A record's entries by name, so that reordering the args changes nothing. */
export const sortedEntries = <T>(record: Readonly<Record<string, T>> | undefined): [string, T][] =>
  Object.entries(record ?? {}).sort(([a], [b]) => compareText(a, b));

export const mapRecord = <T, U>(
  record: Readonly<Record<string, T>> | undefined,
  convert: (value: T, name: string) => U,
): Record<string, U> => Object.fromEntries(sortedEntries(record).map(([name, value]) => [name, convert(value, name)]));

/** `record[name]` for a name that a user chose, which may be `constructor`. */
export const lookUp = <T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;

/** For a name that the checks have shown to be there. */
export function entryOf<T>(record: Readonly<Record<string, T>>, name: string): T {
  const entry = lookUp(record, name);
  if (entry === undefined) throw new Error(`There is no entry named ${JSON.stringify(name)}`);
  return entry;
}

/** Drops the keys whose value is undefined, so that spreading the result overrides nothing by accident. */
export const withoutUndefined = <T extends object>(value: T): T =>
  Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;

/** A copy in the order of its names, without those whose value is undefined. */
export const sortedRecord = <T>(record: Readonly<Record<string, T>> | undefined): Record<string, T> =>
  withoutUndefined(Object.fromEntries(sortedEntries(record)));

/** `base`, with each value that `given` sets in place of its own. */
export const overlay = <T extends object>(base: T, given: Partial<T> | undefined): T => ({
  ...base,
  ...withoutUndefined(given ?? {}),
});

type KeyOf<T> = (item: T) => string | number | undefined;

/** The groups of items that share a key, in the order of their first items. Items without a key are in no group. */
export function groupBy<T>(items: Iterable<T>, keyOf: KeyOf<T>): [T, ...T[]][] {
  const groups = new Map<string | number, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** The groups of more than one item. */
export const duplicates = <T>(items: Iterable<T>, keyOf: KeyOf<T>): [T, T, ...T[]][] =>
  groupBy(items, keyOf).filter((group): group is [T, T, ...T[]] => group.length > 1);

/** Every unordered pair, once. */
export function* pairsOf<T>(items: readonly T[]): Generator<[T, T]> {
  for (const [position, a] of items.entries()) for (const b of items.slice(position + 1)) yield [a, b];
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A scalar as text. Undefined for anything else. */
export const textOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
