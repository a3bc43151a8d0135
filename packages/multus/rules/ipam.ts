import {
  addressBits,
  type Cidr,
  contains,
  formatCidr,
  overlaps,
  parseAddress,
  parseCidr,
  parseInterfaceAddress,
  specialUse,
} from "../../core/addresses";
import { pairsOf } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type { MultusIpamArgs, MultusStaticArgs, MultusWhereaboutsArgs } from "../args";
import { poolOf, rangesOf, spanOf, subnetsOf, usable, type WrittenRange } from "../plan/ranges";
import { secondDefaultRoute } from "./links";

const linkLocal = (address: Cidr): boolean =>
  address.family === 6 && specialUse(address)?.includes("link-local") === true;

/** Whether a host on `subnet` can have that address. Point-to-point subnets have no address to spare. */
export const isHostOn = (subnet: Cidr, address: Cidr): boolean =>
  contains(subnet.prefixLength > addressBits(subnet.family) - 2 ? subnet : usable(subnet), address);

/** An IPv6 router may be known by its link-local address. */
export const isRouterOn = (subnet: Cidr, address: Cidr): boolean =>
  isHostOn(subnet, address) || (subnet.family === 6 && linkLocal(address));

/** As a route's gateway, 0.0.0.0 stands for the link itself. */
const isNextHopOn = (subnet: Cidr, address: Cidr): boolean =>
  isRouterOn(subnet, address) || (subnet.family === 4 && address.family === 4 && address.first === 0n);

function checkAddress(text: string | undefined, subnet: Cidr, fits: typeof isHostOn, report: Report): void {
  const address = parseAddress(text);
  if (text === undefined || !address || fits(subnet, address)) return;
  const fault = contains(subnet, address) ? "is the network or broadcast address of" : "is outside";
  report.problem([], `${quoted(text)} ${fault} ${formatCidr(subnet)}. Give a host's address in that subnet.`);
}

function checkRange(range: WrittenRange, isHostLocal: boolean, report: Report): void {
  if (range.subnet === undefined && report.isSound(range.subnetKey))
    report.problem([range.subnetKey], "is required. Set it.");
  const subnet = parseCidr(range.subnet);
  if (!subnet) return;
  const text = formatCidr(subnet);
  const longest = addressBits(subnet.family) - 2;
  if (subnet.prefixLength > longest) {
    report.problem([range.subnetKey], `${text} has no room for pods. Give a /${longest} or larger.`);
    return;
  }
  // Link-local ranges are a fair choice for a network that is never routed.
  const use = specialUse(subnet);
  if (use && !use.includes("link-local"))
    report.problem([range.subnetKey], `${text} overlaps ${use}. Choose another subnet.`);

  checkAddress(range.rangeStart, subnet, isHostOn, report.at("rangeStart"));
  checkAddress(range.rangeEnd, subnet, isHostOn, report.at("rangeEnd"));
  checkAddress(range.gateway, subnet, isRouterOn, report.at("gateway"));
  const gateway = parseAddress(range.gateway);
  if (isHostLocal && gateway && isRouterOn(subnet, gateway) && !contains(subnet, gateway)) {
    report.warn(
      ["gateway"],
      `is outside ${text}, which host-local refuses from release 1.10 on. Remove it, and make it the gw of each route.`,
    );
  }
  const [start, end] = [parseAddress(range.rangeStart), parseAddress(range.rangeEnd)];
  if (start && end?.family === start.family && start.first > end.first) {
    report.problem(["rangeStart"], `${quoted(range.rangeStart ?? "")} comes after rangeEnd. Swap them.`);
  }
  for (const [position, excluded] of (range.exclude ?? []).entries()) {
    const hole = parseCidr(excluded);
    if (hole && !overlaps(hole, subnet))
      report.problem(["exclude", position], `${quoted(excluded)} is outside ${text}. Correct it, or remove it.`);
  }
  if (spanOf(range) && poolOf(range, isHostLocal).length === 0) {
    report.problem([], "has no address left for a pod, once the gateway and what is excluded are taken out. Widen it.");
  }
}

/** The rules for the ranges of host-local and whereabouts. `report` stands at the `ipam` that holds the source. */
export function checkRanges(ipam: MultusIpamArgs, report: Report): void {
  const source = ipam.hostLocal ? "hostLocal" : "whereabouts";
  const flat = ipam[source];
  if (!flat) return;
  const beside = Object.entries(flat).find(
    ([key, value]) => value !== undefined && /^(subnet|range(Start|End)?|gateway|exclude)$/.test(key),
  );
  if (flat.ranges && beside)
    report.problem([source, beside[0]], "does not go with ranges. Move it into an entry of ranges.");
  if (flat.ranges?.length === 0) report.problem([source, "ranges"], "is empty. Add a range.");
  if (!report.isSound(source, "ranges")) return;

  const ranges = rangesOf(ipam);
  for (const range of ranges) checkRange(range, source === "hostLocal", report.at(...range.path));
  for (const [a, b] of pairsOf(ranges)) {
    const [first, second] = [spanOf(a), spanOf(b)];
    if (first && second && overlaps(first, second))
      report.problem([...b.path], `overlaps entry ${String(a.path.at(-1))}. Move one of them.`);
  }
}

function checkStatic({ addresses = [] }: MultusStaticArgs, report: Report): void {
  if (addresses.length > 0) {
    report.warn(
      [],
      "go to every pod, so they suit exactly one. Without them, podAnnotations gives each pod its own ips.",
    );
  }
  for (const [position, { address, gateway }] of addresses.entries()) {
    const network = parseInterfaceAddress(address)?.network;
    if (!network) continue;
    checkAddress(address.replace(/\/.*/, ""), network, isHostOn, report.at(position, "address"));
    checkAddress(gateway, network, isNextHopOn, report.at(position, "gateway"));
  }
}

/** The routes must fit the subnets of each node, so `variants` holds the attachment's IPAM as each has it. */
export function checkRoutes(ipam: MultusIpamArgs, variants: MultusIpamArgs[], hasSbr: boolean, report: Report): void {
  const subnetsByNode = variants.map(subnetsOf).filter((subnets) => subnets.length > 0);
  for (const [position, { dst, gw, priority }] of (ipam.routes ?? []).entries()) {
    const here = report.at("routes", position);
    const [target, router] = [parseCidr(dst), parseAddress(gw)];
    if (!target) continue;
    if (target.prefixLength === 0 && !hasSbr && !priority)
      here.warn([], `${quoted(dst)} gives pods ${secondDefaultRoute}`);
    if (router && router.family !== target.family) {
      here.problem(["gw"], `is IPv${router.family}, but dst is IPv${target.family}. Give both in one family.`);
    } else if (subnetsByNode.some((subnets) => !subnets.some(({ family }) => family === target.family))) {
      here.problem(
        ["dst"],
        `${quoted(dst)} is IPv${target.family}, and pods get no such address. Add a range, or remove the route.`,
      );
    } else if (router && subnetsByNode.some((subnets) => !subnets.some((subnet) => isNextHopOn(subnet, router)))) {
      here.problem(
        ["gw"],
        `${quoted(gw ?? "")} is not on the attachment's subnet, so pods cannot reach it. Give a router that is.`,
      );
    }
  }
}

function checkSlices({ nodeSliceSize, range, ranges }: MultusWhereaboutsArgs, report: Report): void {
  if (nodeSliceSize === undefined) return;
  const [length, subnet] = [Number(nodeSliceSize.slice(1)), parseCidr(range)];
  if (ranges) report.problem([], "cuts up a single range. Use range in place of ranges.");
  if (subnet && (length < subnet.prefixLength || length > addressBits(subnet.family) - 2)) {
    report.problem(
      [],
      `${quoted(nodeSliceSize)} does not fit. Give /${subnet.prefixLength} to /${addressBits(subnet.family) - 2}.`,
    );
  }
}

/** Kubernetes' library for the lock refuses other orders, and then no pod gets an address. */
function checkLockTimes(options: MultusWhereaboutsArgs, report: Report): void {
  const { leaderLeaseDuration = 1500, leaderRenewDeadline = 1000, leaderRetryPeriod = 500 } = options;
  if (leaderLeaseDuration <= leaderRenewDeadline) {
    report.problem(["leaderLeaseDuration"], `must be above leaderRenewDeadline, ${leaderRenewDeadline}. Raise it.`);
  }
  if (leaderRenewDeadline <= 1.2 * leaderRetryPeriod) {
    report.problem(
      ["leaderRenewDeadline"],
      `must be above 1.2 times leaderRetryPeriod, ${leaderRetryPeriod}. Raise it.`,
    );
  }
}

/** The rules for what a source has beside ranges. */
export function checkSource(ipam: MultusIpamArgs, hasSbr: boolean, report: Report): void {
  if (ipam.static) checkStatic(ipam.static, report.at("static", "addresses"));
  if (ipam.whereabouts) checkSlices(ipam.whereabouts, report.at("whereabouts", "nodeSliceSize"));
  if (ipam.whereabouts) checkLockTimes(ipam.whereabouts, report.at("whereabouts"));
  if (!ipam.dhcp) return;
  if (ipam.routes?.length) report.warn(["routes"], "are ignored with dhcp. Let the server send them.");
  if (!hasSbr && !ipam.dhcp.request?.some(({ skipDefault }) => skipDefault)) {
    report.warn(["dhcp"], `takes the server's router, if it names one, as ${secondDefaultRoute}`);
  }
}
