// How host-local reads its section.
import { contains, formatCidr, parseAddress, parseCidr } from "../../../core/addresses";
import { cidr, ipAddress } from "../../../core/fields";
import { quoted } from "../../../core/report";
import type { MultusHostLocalRangeArgs } from "../../args";
import { type Addressing, hasRoom, type RawRouter, readRoutes, routerAt } from "./addressing";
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

function readSet(ipam: Section, set: readonly Section[], position: number, caller: string): RawRange[] {
  const ranges = set.flatMap((section) => readRange(section, caller) ?? []);
  for (const section of set) section.warnOfIgnored(reader);
  if (new Set(ranges.map(({ typed }) => parseCidr(typed.subnet)?.family)).size > 1) {
    ipam.at("ranges").problem([position], "mixes IPv4 and IPv6. Give each family a list of its own.");
  }
  return ranges;
}

/** @param caller The plugin that runs it. */
export function readHostLocal(ipam: Section, caller: string): Addressing {
  ipam.read({ dataDir: text, resolvConf: text });
  const own = readOwnRange(ipam, caller);
  const before = ipam.report.problems.length;
  const sets = ipam.sectionSets("ranges");
  if (ipam.report.problems.length === before) {
    if (sets.some((set) => set.length === 0)) ipam.problem("ranges", "holds an empty list. Remove that.");
    if (sets.length === 0 && !ipam.has("subnet"))
      ipam.report.problem([], 'has no range. Give it "subnet" or "ranges".');
  }
  const ranges = [...(own ? [own] : []), ...sets.flatMap((set, position) => readSet(ipam, set, position, caller))];
  return {
    typed: { hostLocal: { ranges: ranges.map(({ typed }) => typed) } },
    rangeSections: ranges.map(({ section }) => section),
    gateways: ranges.flatMap(({ gateway }) => gateway ?? []),
    routes: readRoutes(ipam, reader),
  };
}
