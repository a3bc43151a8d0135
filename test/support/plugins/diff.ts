import { isDeepStrictEqual } from "node:util";
import type { Changes } from "./server";
import { isObject, isWrapped, type Properties, type Value } from "./values";

/** What differs in the named properties, down to single elements and entries. A secret is compared whole. */
export function diffProperties(names: readonly string[], olds: Properties, news: Properties): Changes {
  return Object.fromEntries(names.flatMap((name) => differences(name, olds[name], news[name])));
}

function differences(path: string, old: Value | undefined, next: Value | undefined): [string, Changes[string]][] {
  if (isDeepStrictEqual(old ?? null, next ?? null)) return [];
  if (old === undefined || old === null) return [[path, "ADD"]];
  if (next === undefined || next === null) return [[path, "DELETE"]];
  if (Array.isArray(old) && Array.isArray(next)) {
    const longer = old.length > next.length ? old : next;
    return longer.flatMap((_, index) => differences(`${path}[${index}]`, old[index], next[index]));
  }
  if (isObject(old) && isObject(next) && !isWrapped(old) && !isWrapped(next)) {
    const child = (key: string) => (/^\w+$/.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`);
    return Object.keys({ ...old, ...next }).flatMap((key) => differences(child(key), old[key], next[key]));
  }
  return [[path, "UPDATE"]];
}
