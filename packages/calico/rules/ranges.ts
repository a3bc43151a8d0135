// Finds overlaps among many ranges without comparing each with every other. Two networks are nested, or else apart.
import { type Cidr, contains, overlaps, parseCidr, type Range } from "../../core/addresses";

export interface NamedRange {
  readonly name: string;
  readonly cidr: string;
}

type Parsed<Entry> = Entry & { readonly range: Cidr; readonly position: number };

const compareStarts = (a: Range, b: Range): number => a.family - b.family || Number(a.first - b.first);

/** In the order of addresses, each outermost range with those inside it. Malformed ones are passed over. */
export function nests<Entry extends NamedRange>(entries: readonly Entry[]): [Parsed<Entry>, ...Parsed<Entry>[]][] {
  const sorted = entries
    .flatMap((entry, position) => {
      const range = parseCidr(entry.cidr);
      return range ? [{ ...entry, range, position }] : [];
    })
    .sort((a, b) => compareStarts(a.range, b.range) || a.range.prefixLength - b.range.prefixLength);
  const groups: [Parsed<Entry>, ...Parsed<Entry>[]][] = [];
  for (const entry of sorted) {
    const group = groups.at(-1);
    if (group && contains(group[0].range, entry.range)) group.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

/** Gives one of the entries that overlap a range. */
export function overlapFinder(entries: readonly NamedRange[]): (range: Range) => NamedRange | undefined {
  const outermost = nests(entries).map(([entry]) => entry);
  return (range) => {
    let [low, high] = [0, outermost.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compareStarts(outermost[middle]?.range ?? range, range) < 0) low = middle + 1;
      else high = middle;
    }
    return [outermost[low - 1], outermost[low]].find((entry) => entry && overlaps(entry.range, range));
  };
}
