// How host-local reads its section.
import { contains, formatCidr, parseAddress, parseCidr } from "../../../core/addresses";
import { cidr, ipAddress } from "../../../core/fields";
import { quoted, type Report } from "../../../core/report";
import type { MultusHostLocalRangeArgs } from "../../args";
import { type Addressing, type Caller, hasRoom, type RawRouter, readRoutes, routerAt } from "./addressing";
import { text } from "./fields";
import type { Section } from "./section";

const reader = "host-local";
const boundKeys = ["rangeStart", "rangeEnd"] as const;

interface RawRange {
  readonly section: Section;
  readonly typed: MultusHostLocalRangeArgs;
  readonly gateway?: RawRouter;
}

function readRange(section: Section, caller: string): RawRange | undefined {
  const bounds = section.read({ rangeStart: ipAddress(), rangeEnd: ipAddress(), gateway: ipAddress() });
  // Calico puts the node's own range in place of this word.
  if (caller === "calico" && /^usePodCidr(IPv6)?$/i.test(section.get("subnet", text) ?? "")) return undefined;
  const subnet = parseCidr(section.get("subnet", cidr()));
  if (!section.has("subnet")) section.problem("subnet", "is required. Set it.");
  if (!subnet || !hasRoom(subnet, section, "subnet")) return undefined;

  const [start, end] = boundKeys.map((key) => {
    const bound = parseAddress(bounds[key]);
    if (!bound || contains(subnet, bound)) return bound;
    section.problem(
      key,
      `${quoted(bounds[key] ?? "")} is outside ${formatCidr(subnet)}. Give an address in that subnet.`,
    );
    return undefined;
  });
  if (start && end && start.first > end.first) section.problem("rangeStart", "comes after rangeEnd. Swap them.");
  const gateway = bounds.gateway === undefined ? undefined : routerAt(section, "gateway", bounds.gateway);
  if (gateway && !contains(subnet, gateway.address)) {
    section.warn(
      "gateway",
      `is outside ${formatCidr(subnet)}, which host-local refuses from 1.10 on. Give one inside.`,
    );
  }
  return { section, typed: { subnet: formatCidr(subnet), ...bounds }, gateway };
}

/** The range that stands beside `ranges`. host-local uses both. */
function readOwnRange(ipam: Section, caller: string): RawRange | undefined {
  if (ipam.has("subnet")) return readRange(ipam, caller);
  const keys = [...boundKeys, "gateway"];
  ipam.allow("subnet", ...keys);
  for (const key of keys.filter((one) => ipam.has(one))) {
    ipam.warn(key, "is ignored with no subnet beside it. Move it next to its subnet.");
  }
  return undefined;
}

function readSet(set: readonly Section[], report: Report, caller: string): RawRange[] {
  const ranges = set.flatMap((section) => readRange(section, caller) ?? []);
  for (const section of set) section.warnOfIgnored(reader);
  if (new Set(ranges.map(({ typed }) => parseCidr(typed.subnet)?.family)).size > 1) {
    report.problem([], "mixes IPv4 and IPv6. Give each family a list of its own.");
  }
  return ranges;
}

function readSets(section: Section, key: string, caller: string): RawRange[] {
  const before = section.report.problems.length;
  const sets = section.sectionSets(key);
  if (section.report.problems.length === before && sets.some((set) => set.length === 0)) {
    section.problem(key, "holds an empty list. Remove that.");
  }
  return sets.flatMap((set, position) => readSet(set, section.at(key).at(position), caller));
}

export function readHostLocal(ipam: Section, { type, section }: Caller): Addressing {
  ipam.read({ dataDir: text, resolvConf: text });
  const runtime = section.section("runtimeConfig");
  const ranges = [
    ...(runtime ? readSets(runtime, "ipRanges", type) : []),
    ...[readOwnRange(ipam, type) ?? []].flat(),
    ...readSets(ipam, "ranges", type),
  ];
  if (!ipam.has("subnet") && !ipam.hasEntries("ranges") && !runtime?.hasEntries("ipRanges")) {
    ipam.report.problem([], 'has no range. Give it "subnet" or "ranges".');
  }
  return {
    typed: { hostLocal: { ranges: ranges.map(({ typed }) => typed) } },
    rangeSections: ranges.map(({ section }) => section),
    gateways: ranges.flatMap(({ gateway }) => gateway ?? []),
    routes: readRoutes(ipam, reader),
  };
}
