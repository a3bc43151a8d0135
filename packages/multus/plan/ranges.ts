import { type Cidr, overlaps, parseAddress, parseCidr, parseInterfaceAddress, type Range } from "../../core/addresses";
import type { Path } from "../../core/report";
import type { MultusIpamArgs, MultusRangeBounds, MultusWhereaboutsRangeArgs } from "../args";

/** One range of host-local or whereabouts, however it was written. */
export interface WrittenRange extends MultusRangeBounds {
  /** From `ipam`. */
  readonly path: Path;
  /** The key that holds `subnet`. */
  readonly subnetKey: "subnet" | "range";
  readonly subnet?: string;
  readonly exclude?: MultusWhereaboutsRangeArgs["exclude"];
}

export function rangesOf({ hostLocal, whereabouts }: MultusIpamArgs = {}): WrittenRange[] {
  const source = hostLocal ? "hostLocal" : "whereabouts";
  const subnetKey = hostLocal ? "subnet" : "range";
  const flat = hostLocal ?? whereabouts;
  if (!flat) return [];
  return (flat.ranges ?? [flat]).map((range: MultusWhereaboutsRangeArgs & { subnet?: string }, position) => ({
    path: flat.ranges ? [source, "ranges", position] : [source],
    subnetKey,
    subnet: range[subnetKey],
    rangeStart: range.rangeStart,
    rangeEnd: range.rangeEnd,
    gateway: range.gateway,
    exclude: hostLocal ? undefined : range.exclude,
  }));
}

/** A subnet without its own address, and without IPv4's broadcast address. */
export const usable = ({ family, first, last }: Cidr): Range => ({
  family,
  first: first + 1n,
  last: family === 4 ? last - 1n : last,
});

/** From the range's first address to its last. Undefined if any of it is malformed. */
export function spanOf(range: WrittenRange): Range | undefined {
  const subnet = parseCidr(range.subnet);
  if (!subnet) return undefined;
  const whole = usable(subnet);
  const bound = (text: string | undefined, otherwise: bigint): bigint | undefined => {
    if (text === undefined) return otherwise;
    const address = parseAddress(text);
    return address?.family === subnet.family && address.first >= subnet.first && address.first <= subnet.last
      ? address.first
      : undefined;
  };
  const [first, last] = [bound(range.rangeStart, whole.first), bound(range.rangeEnd, whole.last)];
  return first === undefined || last === undefined || first > last ? undefined : { family: subnet.family, first, last };
}

function without(span: Range, holes: readonly Range[]): Range[] {
  const runs: Range[] = [];
  let next = span.first;
  for (const hole of holes.filter((one) => overlaps(one, span)).sort((a, b) => Number(a.first - b.first))) {
    if (hole.first > next) runs.push({ family: span.family, first: next, last: hole.first - 1n });
    if (hole.last >= next) next = hole.last + 1n;
  }
  return next > span.last ? runs : [...runs, { ...span, first: next }];
}

/** The runs of addresses that pods can be given. */
export function poolOf(range: WrittenRange, isHostLocal: boolean): Range[] {
  const [span, subnet] = [spanOf(range), parseCidr(range.subnet)];
  if (!span || !subnet) return [];
  // With no gateway, host-local takes the first address for one.
  const first = usable(subnet).first;
  const gateway =
    range.gateway === undefined && isHostLocal ? { ...span, first, last: first } : parseAddress(range.gateway);
  const holes = [gateway, ...(range.exclude ?? []).map(parseCidr)];
  return without(
    span,
    holes.filter((hole) => hole !== undefined),
  );
}

/** The networks that the interface is on, as far as the attachment says. */
export const subnetsOf = (ipam: MultusIpamArgs | undefined): Cidr[] =>
  [
    ...rangesOf(ipam).map(({ subnet }) => parseCidr(subnet)),
    ...(ipam?.static?.addresses ?? []).map(({ address }) => parseInterfaceAddress(address)?.network),
  ].filter((subnet) => subnet !== undefined);
