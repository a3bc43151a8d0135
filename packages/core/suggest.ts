import { distance } from "fastest-levenshtein";
import { listWords } from "./report";

const bare = (word: string): string => word.toLowerCase().replace(/[_-]/g, "");

/** The known name that `name` is most likely a slip for. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  return known
    .map((candidate) => ({ candidate, edits: distance(bare(name), bare(candidate)) }))
    .filter(({ edits }) => edits <= Math.min(3, Math.ceil(name.length / 3)))
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** The way out of an unknown name: the nearest known one, or else the choice. */
export function suggest(name: string, known: readonly string[]): string {
  const meant = nearest(name, known);
  if (meant !== undefined) return `Did you mean ${JSON.stringify(meant)}?`;
  return known.length === 0 ? "Remove it." : `Use ${listWords(known, "or", 30)}.`;
}
