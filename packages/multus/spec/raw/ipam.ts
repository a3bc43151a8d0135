// How a plugin's `ipam` is read.
import { absolutePath, flag } from "../../../core/fields";
import { lookUp } from "../../../core/records";
import { type Addressing, type Caller, readFixedAddresses, readRoutes } from "./addressing";
import { binaryName, dns, text, texts, whole } from "./fields";
import { readHostLocal } from "./host-local";
import type { Section } from "./section";
import { readWhereabouts } from "./whereabouts";

export interface RawIpam {
  readonly type: string;
  readonly section: Section;
  /** Undefined for a plugin that is not known here. */
  readonly addressing?: Addressing;
}

function readStatic(ipam: Section, { section }: Caller): Addressing {
  ipam.read({ dns });
  const own = readFixedAddresses(ipam, "static");
  // These replace its own addresses, and a pod's annotation replaces them in turn.
  const overrides = [section.section("runtimeConfig"), section.section("args")?.section("cni")];
  const isReplaced = overrides.some((override) => override?.get("ips", texts)?.length);
  const { addresses, gateways } = isReplaced ? { addresses: [], gateways: [] } : own;
  return { typed: { static: { addresses } }, rangeSections: [], gateways, routes: readRoutes(ipam, "static") };
}

function readDhcp(ipam: Section): Addressing {
  const { daemonSocketPath, priority } = ipam.read({ daemonSocketPath: text, priority: whole });
  const request = ipam.sections("request", {}).map((entry) => {
    const options = entry.read({ option: text, skipDefault: flag });
    entry.warnOfIgnored("dhcp");
    return options;
  });
  const provide = ipam.sections("provide").map((entry) => {
    const options = entry.read({ option: text, value: text, fromArg: text });
    if (!entry.has("option")) entry.problem("option", "is required. Set it.");
    entry.warnOfIgnored("dhcp");
    return { option: "", ...options };
  });
  // The nodes' plugin must know each key that is set.
  const lists = { ...(ipam.has("request") && { request }), ...(ipam.has("provide") && { provide }) };
  const isPlain = absolutePath.optional().safeParse(daemonSocketPath).success;
  return {
    typed: isPlain ? { dhcp: { daemonSocketPath, priority, ...lists } } : {},
    rangeSections: [],
    gateways: [],
    routes: [],
  };
}

const readers: Record<string, (ipam: Section, caller: Caller) => Addressing> = {
  "host-local": readHostLocal,
  whereabouts: readWhereabouts,
  static: readStatic,
  dhcp: readDhcp,
};

/** Undefined if it names no plugin, which leaves the interface without an address. */
export function readIpam(section: Section, caller: Caller): RawIpam | undefined {
  const type = section.get("type", binaryName);
  if (!section.has("type")) section.warnOfIgnored('an ipam with no "type"');
  if (type === undefined) return undefined;
  const addressing = lookUp(readers, type)?.(section, caller);
  if (addressing) section.warnOfIgnored(type);
  return { type, section, addressing };
}
