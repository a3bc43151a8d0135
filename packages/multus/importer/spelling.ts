// Between the plugins' option names and those of the typed args.
import { isRecord } from "../../core/records";
import { parseWithinLimits } from "../spec/raw";

export const camelCase = (key: string): string => key.replace(/[_-](\w)/g, (_, letter: string) => letter.toUpperCase());

function entriesIn(value: unknown): [key: string, value: unknown][] {
  if (Array.isArray(value)) return value.flatMap(entriesIn);
  return isRecord(value) ? Object.entries(value).flatMap((entry) => [entry, ...entriesIn(entry[1])]) : [];
}

/** Rewrites paths of the typed args, or of a normalised configuration, with only the words that `config` has. */
export function asWritten(config: string, paths: readonly string[]): string[] {
  const entries = entriesIn(parseWithinLimits(config));
  const byCamelCase = (words: string[]) => new Map(words.map((word) => [camelCase(word), word]));
  const keys = byCamelCase([...entries.map(([key]) => key), "resourceName"]);
  const types = byCamelCase(
    entries.flatMap(([key, value]) => (key === "type" && typeof value === "string" ? value : [])),
  );

  const written = paths.map((path) => {
    const steps = path.split(".");
    const type = types.get(steps.at(-1) ?? "");
    if (type !== undefined && (steps.length === 1 || path === `ipam.${camelCase(type)}`)) return `plugin ${type}`;
    const own = steps.flatMap((step, position) => {
      const [, name = "", index = ""] = /^(.*?)(\[\d+\])?$/s.exec(step) ?? [];
      const isLink = position === 0 && types.has(name);
      const key = isLink ? undefined : keys.get(camelCase(name));
      return key === undefined ? [] : key + index;
    });
    return own.join(".");
  });
  // A path of which the text has no word, such as that of a missing key, would tell nothing beside the others.
  const distinct = [...new Set(written)].filter(Boolean);
  if (distinct.length === 0) return ["spec.config"];
  const parents = new Set(distinct.map((path) => path.slice(0, Math.max(0, path.lastIndexOf(".")))));
  return distinct.filter((path) => !parents.has(path));
}
