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
import type { MultusIpamArgs, MultusStaticArgs, MultusWhereaboutsArgs } from "../args";
import { poolOf, rangesOf, spanOf, subnetsOf, usable, type WrittenRange } from "../plan/ranges";
import { secondDefaultRoute } from "./links";
import { quoted, type Scope } from "./scope";

const linkLocal = (address: Cidr): boolean =>
  address.family === 6 && specialUse(address)?.includes("link-local") === true;

/** Whether a host on `subnet` can have that address. Point-to-point subnets have no address to spare. */
export const isHostOn = (subnet: Cidr, address: Cidr): boolean =>
  contains(subnet.prefixLength > addressBits(subnet.family) - 2 ? subnet : usable(subnet), address);

/** An IPv6 router may be known by its link-local address. */
export const isRouterOn = (subnet: Cidr, address: Cidr): boolean =>
  isHostOn(subnet, address) || (subnet.family === 6 && linkLocal(address));

function checkAddress(text: string | undefined, subnet: Cidr, fits: typeof isHostOn, scope: Scope): void {
  const address = parseAddress(text);
  if (text === undefined || !address || fits(subnet, address)) return;
  const fault = contains(subnet, address) ? "is the network or broadcast address of" : "is outside";
  scope.problem(`${quoted(text)} ${fault} ${formatCidr(subnet)}. Give a host's address in that subnet.`);
}

function checkRange(range: WrittenRange, isHostLocal: boolean, scope: Scope): void {
  const subnetScope = scope.at(range.subnetKey);
  if (range.subnet === undefined && scope.report.isSound(...subnetScope.path))
    subnetScope.problem("is required. Set it.");
  const subnet = parseCidr(range.subnet);
  if (!subnet) return;
  const text = formatCidr(subnet);
  const longest = addressBits(subnet.family) - 2;
  if (subnet.prefixLength > longest) {
    subnetScope.problem(`${text} has no room for pods. Give a /${longest} or larger.`);
    return;
  }
  // Link-local ranges are a fair choice for a network that is never routed.
  const use = specialUse(subnet);
  if (use && !use.includes("link-local")) subnetScope.problem(`${text} overlaps ${use}. Choose another subnet.`);

  checkAddress(range.rangeStart, subnet, isHostOn, scope.at("rangeStart"));
  checkAddress(range.rangeEnd, subnet, isHostOn, scope.at("rangeEnd"));
  checkAddress(range.gateway, subnet, isRouterOn, scope.at("gateway"));
  const [start, end] = [parseAddress(range.rangeStart), parseAddress(range.rangeEnd)];
  if (start && end?.family === start.family && start.first > end.first) {
    scope.at("rangeStart").problem(`${quoted(range.rangeStart ?? "")} comes after rangeEnd. Swap them.`);
  }
  for (const [position, excluded] of (range.exclude ?? []).entries()) {
    const hole = parseCidr(excluded);
    if (hole && !overlaps(hole, subnet))
      scope.at("exclude", position).problem(`${quoted(excluded)} is outside ${text}. Correct it, or remove it.`);
  }
  if (spanOf(range) && poolOf(range, isHostLocal).length === 0) {
    scope.problem("has no address left for a pod, once the gateway and what is excluded are taken out. Widen it.");
  }
}

/** The rules for the ranges of host-local and whereabouts. `scope` holds the source's key. */
export function checkRanges(ipam: MultusIpamArgs, scope: Scope): void {
  const source = ipam.hostLocal ? "hostLocal" : "whereabouts";
  const flat = ipam[source];
  if (!flat) return;
  const beside = Object.entries(flat).find(
    ([key, value]) => value !== undefined && /^(subnet|range(Start|End)?|gateway|exclude)$/.test(key),
  );
  if (flat.ranges && beside)
    scope.at(source, beside[0]).problem("does not go with ranges. Move it into an entry of ranges.");
  if (flat.ranges?.length === 0) scope.at(source, "ranges").problem("is empty. Add a range.");
  if (!scope.report.isSound(...scope.path, source, "ranges")) return;

  const ranges = rangesOf(ipam);
  for (const range of ranges) checkRange(range, source === "hostLocal", scope.at(...range.path));
  for (const [a, b] of pairsOf(ranges)) {
    const [first, second] = [spanOf(a), spanOf(b)];
    if (first && second && overlaps(first, second))
      scope.at(...b.path).problem(`overlaps entry ${String(a.path.at(-1))}. Move one of them.`);
  }
}

function checkStatic({ addresses = [] }: MultusStaticArgs, scope: Scope): void {
  if (addresses.length > 0) {
    scope.warn("go to every pod, so they suit exactly one. Without them, podAnnotations gives each pod its own ips.");
  }
  for (const [position, { address, gateway }] of addresses.entries()) {
    const network = parseInterfaceAddress(address)?.network;
    if (!network) continue;
    checkAddress(address.replace(/\/.*/, ""), network, isHostOn, scope.at(position, "address"));
    checkAddress(gateway, network, isRouterOn, scope.at(position, "gateway"));
  }
}

/** The routes must fit the subnets of each node, so `variants` holds the attachment's IPAM as each has it. */
export function checkRoutes(ipam: MultusIpamArgs, variants: MultusIpamArgs[], hasSbr: boolean, scope: Scope): void {
  const subnetsByNode = variants.map(subnetsOf).filter((subnets) => subnets.length > 0);
  for (const [position, { dst, gw }] of (ipam.routes ?? []).entries()) {
    const here = scope.at("routes", position);
    const [target, router] = [parseCidr(dst), parseAddress(gw)];
    if (!target) continue;
    if (target.prefixLength === 0 && !hasSbr) here.warn(`${quoted(dst)} gives pods ${secondDefaultRoute}`);
    if (router && router.family !== target.family) {
      here.at("gw").problem(`is IPv${router.family}, but dst is IPv${target.family}. Give both in one family.`);
    } else if (subnetsByNode.some((subnets) => !subnets.some(({ family }) => family === target.family))) {
      here
        .at("dst")
        .problem(
          `${quoted(dst)} is IPv${target.family}, and pods get no such address. Add a range, or remove the route.`,
        );
    } else if (router && subnetsByNode.some((subnets) => !subnets.some((subnet) => isRouterOn(subnet, router)))) {
      here
        .at("gw")
        .problem(
          `${quoted(gw ?? "")} is not on the attachment's subnet, so pods cannot reach it. Give a router that is.`,
        );
    }
  }
}

function checkSlices({ nodeSliceSize, range, ranges }: MultusWhereaboutsArgs, scope: Scope): void {
  if (nodeSliceSize === undefined) return;
  const [length, subnet] = [Number(nodeSliceSize.slice(1)), parseCidr(range)];
  if (ranges) scope.problem("cuts up a single range. Use range in place of ranges.");
  if (subnet && (length < subnet.prefixLength || length > addressBits(subnet.family) - 2)) {
    scope.problem(
      `${quoted(nodeSliceSize)} does not fit. Give /${subnet.prefixLength} to /${addressBits(subnet.family) - 2}.`,
    );
  }
}

/** The rules for what a source has beside ranges. */
export function checkSource(ipam: MultusIpamArgs, hasSbr: boolean, scope: Scope): void {
  if (ipam.static) checkStatic(ipam.static, scope.at("static", "addresses"));
  if (ipam.whereabouts) checkSlices(ipam.whereabouts, scope.at("whereabouts", "nodeSliceSize"));
  if (!ipam.dhcp) return;
  if (ipam.routes?.length) scope.at("routes").problem("are ignored with dhcp. Let the server send them.");
  if (!hasSbr && !ipam.dhcp.request?.some(({ skipDefault }) => skipDefault)) {
    scope.at("dhcp").warn(`takes the server's router, if it names one, as ${secondDefaultRoute}`);
  }
}
