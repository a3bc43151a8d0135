// What the readers of all IPAM plugins have in common.
import type { z } from "zod";
import { type Cidr, formatCidr, parseAddress, parseInterfaceAddress } from "../../../core/addresses";
import { ipAddress } from "../../../core/fields";
import { quoted } from "../../../core/report";
import type { MultusIpamArgs } from "../../args";
import { network, whole } from "./fields";
import type { Section } from "./section";

/** An address that pods are told to send to, and the key that names it. */
export interface RawRouter {
  readonly address: Cidr;
  readonly section: Section;
  readonly key: string;
}

export interface RawRoute {
  readonly section: Section;
  readonly target: Cidr;
  readonly router?: RawRouter;
  /** Whether it has a table or a priority, which keeps it from competing with eth0's routes. */
  readonly standsApart: boolean;
  readonly hasLinkScope: boolean;
}

/** The plugin that runs an IPAM plugin, and hands it the whole of its own configuration. */
export interface Caller {
  readonly type: string;
  readonly section: Section;
}

/** What an IPAM plugin makes of its section. */
export interface Addressing {
  /** The same as typed args, for the rules that compare attachments. */
  readonly typed: MultusIpamArgs;
  /** Where each of the typed ranges is written. */
  readonly rangeSections: readonly Section[];
  readonly gateways: readonly RawRouter[];
  readonly routes: readonly RawRoute[];
}

export function routerAt(section: Section, key: string, given = section.get(key, ipAddress())): RawRouter | undefined {
  const address = parseAddress(given);
  return address && { address, section, key };
}

function readRoute(section: Section, reader: string): RawRoute | undefined {
  const { dst, table, priority, scope } = section.read({
    dst: network,
    mtu: whole,
    advmss: whole,
    priority: whole,
    table: whole,
    scope: whole,
  });
  const router = routerAt(section, "gw");
  section.warnOfIgnored(reader);
  if (!section.has("dst")) section.problem("dst", "is required. Set it.");
  const { address, network: target } = parseInterfaceAddress(dst) ?? {};
  if (!address || !target) return undefined;
  if (target.family === 4 && address.first !== target.first) {
    section.problem(
      "dst",
      `has host bits set, which the kernel refuses in a route. Give ${quoted(formatCidr(target))}.`,
    );
  }
  if (router && router.address.family !== target.family) {
    section.problem("gw", `is IPv${router.address.family}, but dst is IPv${target.family}. Give both in one family.`);
    return undefined;
  }
  return {
    section,
    target,
    router,
    standsApart: table !== undefined || Boolean(priority),
    hasLinkScope: Boolean(scope),
  };
}

export const readRoutes = (ipam: Section, reader: string): RawRoute[] =>
  ipam.sections("routes").flatMap((route) => readRoute(route, reader) ?? []);

/** The `addresses` of static and of whereabouts. */
export function readFixedAddresses(ipam: Section, reader: string, rule: z.ZodType<string> = network) {
  const entries = ipam.sections("addresses").map((section) => {
    const [address, gateway] = [section.get("address", rule), routerAt(section, "gateway")];
    if (!section.has("address")) section.problem("address", "is required. Set it.");
    section.warnOfIgnored(reader);
    return { address, gateway };
  });
  if (entries.length > 0) ipam.warn("addresses", "go to every pod, so they suit exactly one.");
  return {
    addresses: entries.flatMap(({ address }) => (address === undefined ? [] : [{ address }])),
    gateways: entries.flatMap(({ gateway }) => gateway ?? []),
  };
}

/** host-local and whereabouts keep a subnet's first and last address back. */
export function hasRoom(subnet: Cidr, section: Section, key: string): boolean {
  if (subnet.last - subnet.first >= 3n) return true;
  section.problem(
    key,
    `${formatCidr(subnet)} has no room for pods. Give a /${subnet.family === 4 ? 30 : 126} or larger.`,
  );
  return false;
}
