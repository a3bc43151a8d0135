// One spelling for CNI configurations that Multus and the plugins read alike. What is not known to be the same differs.
import { isDeepStrictEqual } from "node:util";
import { formatCidr, overlaps, parseAddress, parseInterfaceAddress } from "../../core/addresses";
import { differences } from "../../core/insights/differences";
import { isRecord, textOf, withoutUndefined } from "../../core/records";
import { spanOf } from "../plan/ranges";
import { listOf } from "./json";
import { isOnePlugin, parseWithinLimits } from "./raw";
import { parseRange } from "./raw/whereabouts";

export type Json = Record<string, unknown>;

export interface Meaning extends Json {
  readonly plugins: Json[];
}

/** The plugins that are known to read an empty option as a missing one. */
const knownTypes = /^(macvlan|ipvlan|bridge|vlan|ptp|host-device|sriov|tuning|sbr|host-local|static|dhcp|whereabouts)$/;

const isEmpty = (value: unknown): boolean => [undefined, null, "", [], {}].some((one) => isDeepStrictEqual(one, value));

const withoutEmpty = (options: Json): Json =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => !isEmpty(value)));

const optionsOf = (plugin: Json): Json =>
  knownTypes.test(textOf(plugin.type) ?? "") ? withoutEmpty(plugin) : withoutUndefined(plugin);

/** host-local puts a range at the top before those of `ranges`. */
function hostLocalMeaning(ipam: Json): Json {
  const { subnet, rangeStart, rangeEnd, gateway, ranges = [], ...rest } = ipam;
  if (subnet === undefined || !Array.isArray(ranges)) return ipam;
  return { ...rest, ranges: [[withoutUndefined({ subnet, rangeStart, rangeEnd, gateway })], ...listOf(ranges)] };
}

/** whereabouts takes first-last/length too, and masks the host bits of a range. */
function rangeMeaning(given: unknown): unknown {
  if (!isRecord(given) || typeof given.range !== "string") return given;
  const { subnet, first, last } = parseRange(given.range) ?? {};
  if (!subnet) return given;
  const range: Json = { ...given, range: formatCidr(subnet), ...(first && { range_start: first, range_end: last }) };
  const { exclude } = range;
  return withoutEmpty({ ...range, exclude: Array.isArray(exclude) ? [...new Set(listOf(exclude))] : exclude });
}

/** To exclude an address that no pod can get anyway says nothing. */
function withoutIdleExcludes(range: unknown): unknown {
  if (!isRecord(range) || !Array.isArray(range.exclude)) return range;
  const [subnet, rangeStart, rangeEnd] = [range.range, range.range_start, range.range_end].map(textOf);
  const span = spanOf({ path: [], subnetKey: "range", subnet, rangeStart, rangeEnd });
  const holes = range.exclude.map((text) => parseInterfaceAddress(textOf(text))?.network);
  const wide = holes.filter((hole) => hole && hole.first < hole.last);
  const exclude = range.exclude.filter((_, position) => {
    const hole = holes[position];
    if (!hole || !span || hole.first < hole.last) return true;
    return overlaps(span, hole) && !wide.some((other) => other && overlaps(other, hole));
  });
  return withoutEmpty({ ...range, exclude: exclude.sort() });
}

function whereaboutsMeaning(ipam: Json): Json {
  const { range, range_start, range_end, exclude, ipRanges = [], datastore, routes, ...rest } = ipam;
  if (!Array.isArray(ipRanges) || (range === undefined && ipRanges.length === 0)) return ipam;
  const top = range === undefined ? [] : [{ range, range_start, range_end, exclude }];
  const family = parseAddress(textOf(rest.gateway))?.family;
  // A route without a router goes by the gateway of its family.
  const routed = (route: unknown): unknown =>
    isRecord(route) && family && parseInterfaceAddress(textOf(route.dst))?.network.family === family
      ? { gw: rest.gateway, ...route }
      : route;
  return withoutUndefined({
    ...rest,
    ipRanges: [...top, ...listOf(ipRanges)].map(rangeMeaning),
    routes: Array.isArray(routes) ? routes.map(routed) : routes,
    // It has had no other store since 0.6.
    datastore: datastore === "kubernetes" ? undefined : datastore,
  });
}

function ipamMeaning(ipam: unknown): unknown {
  if (!isRecord(ipam)) return ipam;
  const options = optionsOf(ipam);
  if (options.type === "host-local") return hostLocalMeaning(options);
  return options.type === "whereabouts" ? whereaboutsMeaning(options) : options;
}

/** A bridge is often given a `master`, which no release of its plugin has read. */
export const hasIdleMaster = (plugin: Json): boolean => plugin.type === "bridge" && plugin.master !== undefined;

const bridgeMeaning = (options: Json): Json =>
  options.type === "bridge" ? withoutUndefined({ bridge: "cni0", ...options, master: undefined }) : options;

/** The runtime gives each plugin the `name` and the `cniVersion` of its list. */
function pluginMeaning({ name, cniVersion, capabilities, ipam, ...options }: Json): Json {
  const declared = isRecord(capabilities)
    ? Object.fromEntries(Object.entries(capabilities).filter(([, isOn]) => isOn !== false))
    : capabilities;
  return { ...bridgeMeaning(optionsOf(options)), ...withoutEmpty({ capabilities: declared, ipam: ipamMeaning(ipam) }) };
}

/**
 * A list of plugins with a name, which Multus takes from the object where the configuration has none. Undefined for a
 * text that is no configuration.
 */
export function meaningOf(text: string, objectName: string): Meaning | undefined {
  const config = parseWithinLimits(text);
  if (!isRecord(config)) return undefined;
  const list = isOnePlugin(config) ? { name: config.name, cniVersion: config.cniVersion, plugins: [config] } : config;
  const { name, cniVersion, plugins } = list;
  if (!Array.isArray(plugins) || !plugins.every(isRecord)) return undefined;
  return withoutUndefined({
    ...list,
    name: isEmpty(name) ? objectName : name,
    cniVersion: isEmpty(cniVersion) ? "0.1.0" : cniVersion,
    plugins: plugins.map(pluginMeaning),
  });
}

/** The plugins by their place, so that a difference names the option. */
function comparable({ plugins, ...list }: Meaning): Json {
  const entries = plugins.map((plugin, position): [string, Json] => {
    const { ipam } = plugin;
    const ipRanges = isRecord(ipam) && ipam.type === "whereabouts" && ipam.ipRanges;
    const pruned = Array.isArray(ipRanges) && {
      ipam: { ...(ipam as Json), ipRanges: ipRanges.map(withoutIdleExcludes) },
    };
    return [`plugins[${position}]`, { ...plugin, ...pruned }];
  });
  return { ...list, ...Object.fromEntries(entries) };
}

/** The keys in which two configurations differ, such as `plugins[0].master`. Never their values, which may be secret. */
export function differingKeys(a: string, b: string, objectName: string): string[] {
  if (a === b) return [];
  const [first, second] = [meaningOf(a, objectName), meaningOf(b, objectName)];
  if (!first || !second) return ["spec.config"];
  return differences(comparable(first), comparable(second)).map(({ path }) => path.join("."));
}

export const meansTheSame = (a: string, b: string, objectName: string): boolean =>
  differingKeys(a, b, objectName).length === 0;
