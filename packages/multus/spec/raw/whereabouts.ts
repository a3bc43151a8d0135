// How whereabouts reads its section.
import { z } from "zod";
import {
  type Cidr,
  contains,
  formatAddress,
  formatCidr,
  overlaps,
  parseAddress,
  parseInterfaceAddress,
} from "../../../core/addresses";
import { flag, ipAddress, textRule } from "../../../core/fields";
import { quoted } from "../../../core/report";
import type { MultusWhereaboutsRangeArgs } from "../../args";
import { type Addressing, hasRoom, readFixedAddresses, readRoutes, routerAt } from "./addressing";
import { dns, network, text, whole } from "./fields";
import type { Section } from "./section";

const reader = "whereabouts";

/** whereabouts still takes 010.007.0.1, and reads it as decimal. */
const lenient = text.transform((given) => (given.includes(":") ? given : given.replace(/\b0+(?=\d)/g, "")));

/** A network, which may have host bits set, or first-last/length. The bounds keep their spelling. */
export function parseRange(given: string): { subnet: Cidr; first?: string; last?: string } | undefined {
  const [first, end] = given.split(/-(.*)/s);
  const subnet = parseInterfaceAddress(end ?? first)?.network;
  if (!subnet || end === undefined) return subnet && { subnet };
  const start = parseAddress(first);
  return start && contains(subnet, start) ? { subnet, first, last: end.split("/")[0] } : undefined;
}

const rangeRule = lenient.pipe(
  textRule((given) =>
    parseRange(given) ? undefined : "is not a range. Write it like 10.56.0.0/24, or like 10.56.0.10-10.56.0.99/24.",
  ),
);

const parseExcluded = (given: string): Cidr | undefined => parseInterfaceAddress(given)?.network ?? parseAddress(given);

const excludeRule = z.array(
  textRule((given) => (parseExcluded(given) ? undefined : "is not a network. Write it like 10.56.0.1/32.")),
);

/** A bound that does not fit is passed over, without a word. */
function readBound(section: Section, key: string, given: string | undefined, subnet: Cidr): Cidr | undefined {
  const bound = parseAddress(given);
  if (given === undefined || (bound && contains(subnet, bound))) return bound;
  section.warn(key, `${quoted(given)} is ignored, since it is no address in ${formatCidr(subnet)}. Give one that is.`);
  return undefined;
}

function readRange(section: Section, boundRule: z.ZodType<string>): MultusWhereaboutsRangeArgs | undefined {
  const given = section.read({ range: rangeRule, range_start: boundRule, range_end: boundRule, exclude: excludeRule });
  const range = parseRange(given.range ?? "");
  if (!range || !hasRoom(range.subnet, section, "range")) return undefined;
  const { subnet } = range;

  const [rangeStart, rangeEnd] = (["range_start", "range_end"] as const).map((key, position) => {
    const own = parseAddress([range.first, range.last][position]);
    if (own && section.has(key)) section.warn(key, "is ignored, since range has bounds of its own. Keep one of them.");
    const bound = own ?? readBound(section, key, given[key], subnet);
    const isEdge = bound?.first === subnet.first || bound?.first === subnet.last;
    return bound && !isEdge ? bound : undefined;
  });
  const isBackwards = rangeStart && rangeEnd && rangeStart.first > rangeEnd.first;
  if (isBackwards) {
    section.warn(range.last ? "range" : "range_end", "ends before the start, so that end is ignored. Swap the two.");
  }
  const holes = (given.exclude ?? []).flatMap((excluded) => parseExcluded(excluded) ?? []);
  for (const [position, hole] of holes.entries()) {
    if (!overlaps(hole, subnet))
      section.at("exclude").warn([position], `is outside ${formatCidr(subnet)}. Correct it.`);
  }
  const format = (bound: Cidr | undefined) => bound && formatAddress(bound.family, bound.first);
  return {
    range: formatCidr(subnet),
    rangeStart: format(rangeStart),
    rangeEnd: isBackwards ? undefined : format(rangeEnd),
    exclude: holes.map(formatCidr),
  };
}

function readRanges(ipam: Section) {
  const own = readRange(ipam, lenient);
  const entries = ipam.sections("ipRanges").map((section) => {
    const typed = readRange(section, ipAddress());
    if (!section.has("range")) section.problem("range", "is required. Set it.");
    section.warnOfIgnored(reader);
    return { section, typed };
  });
  if (!ipam.has("range") && entries.length > 0) {
    for (const key of ["range_start", "range_end", "exclude"].filter((one) => ipam.has(one))) {
      ipam.warn(key, "is ignored with no range beside it. Move it into its entry of ipRanges.");
    }
  }
  // A settings file may hold the range.
  if (entries.length === 0 && !["range", "addresses", "configuration_path"].some((key) => ipam.has(key))) {
    ipam.report.problem([], 'has no range. Give it "range" or "ipRanges".');
  }
  return [{ section: ipam, typed: own }, ...entries].flatMap(({ section, typed }) =>
    typed ? [{ section, typed }] : [],
  );
}

export function readWhereabouts(ipam: Section): Addressing {
  const options = ipam.read({
    gateway: lenient.pipe(ipAddress()),
    network_name: text,
    node_slice_size: text,
    enable_overlapping_ranges: flag,
    configuration_path: text,
    log_file: text,
    log_level: text,
    reconciler_cron_expression: text,
    leader_lease_duration: whole,
    leader_renew_deadline: whole,
    leader_retry_period: whole,
    sleep_for_race: whole,
    dns,
  });
  ipam.allow("kubernetes", "datastore");
  const ranges = readRanges(ipam);
  const fixed = readFixedAddresses(ipam, reader, lenient.pipe(network));
  const { gateway, network_name: networkName, node_slice_size: nodeSliceSize } = options;
  const subnet = parseInterfaceAddress(ranges[0]?.typed.range)?.network;
  if (subnet && nodeSliceSize && Number(nodeSliceSize.replace(/^\//, "")) < subnet.prefixLength) {
    const cure = `Give /${subnet.prefixLength} or a longer prefix.`;
    ipam.warn("node_slice_size", `is wider than ${formatCidr(subnet)}, so no node gets a slice. ${cure}`);
  }
  const shared = gateway === undefined ? undefined : routerAt(ipam, "gateway", gateway);
  return {
    typed: {
      whereabouts: { ranges: ranges.map(({ typed }) => ({ ...typed, gateway })), networkName, nodeSliceSize },
      ...(fixed.addresses.length > 0 && { static: { addresses: fixed.addresses } }),
    },
    rangeSections: ranges.map(({ section }) => section),
    gateways: [...(shared ? [shared] : []), ...fixed.gateways],
    routes: readRoutes(ipam, reader),
  };
}
