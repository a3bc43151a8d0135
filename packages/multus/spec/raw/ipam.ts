// How a plugin's `ipam` is read.
import { z } from "zod";
import { absolutePath, flag } from "../../../core/fields";
import { lookUp } from "../../../core/records";
import { type Addressing, readFixedAddresses, readRoutes } from "./addressing";
import { binaryName, dns, text, whole } from "./fields";
import { readHostLocal } from "./host-local";
import type { Section } from "./section";
import { readWhereabouts } from "./whereabouts";

export interface RawIpam {
  readonly type: string;
  readonly section: Section;
  /** Undefined for a plugin that is not known here. */
  readonly addressing?: Addressing;
}

function readStatic(ipam: Section): Addressing {
  ipam.read({ dns });
  const { addresses, gateways } = readFixedAddresses(ipam, "static");
  return { typed: { static: { addresses } }, rangeSections: [], gateways, routes: readRoutes(ipam, "static") };
}

function readDhcp(ipam: Section): Addressing {
  const { daemonSocketPath, ...options } = ipam.read({
    daemonSocketPath: text,
    priority: whole,
    request: z.array(z.looseObject({ option: text.optional(), skipDefault: flag.optional() })),
    provide: z.array(z.looseObject({ option: text, value: text.optional(), fromArg: text.optional() })),
  });
  const isPlain = absolutePath.optional().safeParse(daemonSocketPath).success;
  return {
    typed: isPlain ? { dhcp: { daemonSocketPath, ...options } } : {},
    rangeSections: [],
    gateways: [],
    routes: [],
  };
}

const readers: Record<string, (ipam: Section, caller: string) => Addressing> = {
  "host-local": readHostLocal,
  whereabouts: readWhereabouts,
  static: readStatic,
  dhcp: readDhcp,
};

/**
 * Undefined if it names no plugin, which leaves the interface without an address.
 * @param caller The plugin that the section belongs to.
 */
export function readIpam(section: Section, caller: string): RawIpam | undefined {
  const type = section.get("type", binaryName);
  if (!section.has("type")) section.warnOfIgnored('an ipam with no "type"');
  if (type === undefined) return undefined;
  const addressing = lookUp(readers, type)?.(section, caller);
  if (addressing) section.warnOfIgnored(type);
  return { type, section, addressing };
}
