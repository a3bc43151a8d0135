// Reads a hand-written CNI configuration as a typed attachment, so that one set of rules serves both.
import { formatCidr, parseInterfaceAddress } from "../../core/addresses";
import { isRecord, lookUp, withoutUndefined } from "../../core/records";
import { Report } from "../../core/report";
import { checkShape } from "../../core/shape";
import type { MultusAttachmentArgs } from "../args";
import { attachmentShape } from "../args/attachment";
import { listOf } from "./json";

type Json = Record<string, unknown>;

/** A file saved on Windows may start with a byte order mark. */
export const parseConfig = (text: string): unknown => JSON.parse(text.replace(/^\uFEFF/, ""));

/** The plugins of a list, or the one plugin of a plain configuration. */
export const pluginsIn = (config: Json): Json[] =>
  ("plugins" in config ? listOf(config.plugins) : [config]).filter(isRecord);

const keyOfType: Record<string, string> = {
  macvlan: "macvlan",
  ipvlan: "ipvlan",
  bridge: "bridge",
  vlan: "vlan",
  "host-device": "hostDevice",
  sriov: "sriov",
  flannel: "flannel",
  tuning: "tuning",
  sbr: "sbr",
};

const camelCase = (options: Json): Json =>
  Object.fromEntries(
    Object.entries(options).map(([key, value]) => [
      key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()),
      value,
    ]),
  );

const onOff = (value: unknown): unknown => (value === "on" || value === "off" ? value === "on" : value);

function typedOptions(plugin: Json, resourceName: string | undefined): Json {
  const { type, name, cniVersion, capabilities, ipam, dns, args, runtimeConfig, ...given } = plugin;
  // To the plugins, an empty text and an MTU of 0 mean the default.
  const options = Object.fromEntries(
    Object.entries(given).filter(([key, value]) => value !== "" && !(key === "mtu" && value === 0)),
  );
  if (type === "host-device") return { ...options, resourceName };
  if (type === "sriov")
    return { ...camelCase(options), spoofchk: onOff(given.spoofchk), trust: onOff(given.trust), resourceName };
  if (type !== "flannel") return options;
  const { delegate, ...own } = options;
  const { bridge, isDefaultGateway, hairpinMode } = isRecord(delegate) ? delegate : ({} as Json);
  return { ...own, bridge, isDefaultGateway, hairpinMode };
}

function typedWhereaboutsRange(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const range = camelCase(given);
  // whereabouts also takes first-last/length.
  const [, rangeStart, rangeEnd, length] = /^(.+)-(.+)(\/\d+)$/.exec(String(range.range)) ?? [];
  const network = parseInterfaceAddress(`${rangeEnd ?? ""}${length ?? ""}`)?.network;
  return network ? { ...range, range: formatCidr(network), rangeStart, rangeEnd } : range;
}

function typedIpam(ipam: unknown): Json | undefined {
  if (!isRecord(ipam)) return undefined;
  const { type, routes, ...options } = ipam;
  if (type === "static" || type === "dhcp") return { [type]: options, routes };
  if (type === "host-local")
    return { hostLocal: { ...options, ranges: options.ranges && listOf(options.ranges).flat() }, routes };
  if (type !== "whereabouts") return undefined;
  const { ipRanges, kubernetes, datastore, log_file, log_level, ...rest } = options;
  const ranges = ipRanges === undefined ? undefined : listOf(ipRanges).map(typedWhereaboutsRange);
  return { whereabouts: { ...(typedWhereaboutsRange(rest) as Json), ranges }, routes };
}

/** Tolerates any text: the rules report what is wrong with it. */
function pluginsInText(text: string): Json[] {
  try {
    const config = parseConfig(text);
    return isRecord(config) ? pluginsIn(config) : [];
  } catch {
    return [];
  }
}

/** The parts of a known type without their values of the wrong type, and what is wrong with their shape. */
export function readConfig(text: string, resourceName?: string): { attachment: MultusAttachmentArgs; report: Report } {
  const plugins = pluginsInText(text);
  const typed: Json = { ipam: plugins.map(({ ipam }) => typedIpam(ipam)).find(Boolean) };
  for (const plugin of plugins) {
    const key = lookUp(keyOfType, String(plugin.type));
    if (key) typed[key] ??= withoutUndefined(typedOptions(plugin, resourceName));
  }
  const report = new Report();
  return { attachment: checkShape(attachmentShape, typed, report) ?? {}, report };
}

export const hasCapability = (text: string, name: string): boolean =>
  pluginsInText(text).some(({ capabilities }) => isRecord(capabilities) && capabilities[name] === true);

/** Every plugin that the configuration runs. */
export const binariesIn = (text: string): string[] =>
  pluginsInText(text)
    .flatMap(({ type, ipam }) => [type, isRecord(ipam) ? ipam.type : undefined])
    .filter((type) => typeof type === "string");
