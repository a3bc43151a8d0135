import { z } from "zod";
import { type Cidr, parseAddress } from "../../../core/addresses";
import { dnsSubdomain, integer, ipAddress, nonEmptyText, textRule } from "../../../core/fields";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import { duration, orZero, storedAsNumber } from "./fields";
import { anySelector } from "./selector";

export interface PasswordRef {
  readonly secretKeyRef: { readonly name: string; readonly key: string };
}

export interface BgpPeerSpec {
  readonly node?: string;
  readonly nodeSelector?: string;
  readonly peerIP?: string;
  readonly peerSelector?: string;
  readonly localWorkloadSelector?: string;
  readonly asNumber?: number;
  readonly localASNumber?: number;
  readonly password?: PasswordRef;
  readonly sourceAddress?: "UseNodeIP" | "None";
  readonly filters?: readonly string[];
  readonly numAllowedLocalASNumbers?: number;
  readonly keepOriginalNextHop?: boolean;
  readonly nextHopMode?: "Auto" | "Self" | "Keep";
  readonly reachableBy?: string;
  readonly reversePeering?: "Auto" | "Manual";
  readonly ttlSecurity?: number;
  readonly maxRestartTime?: string;
  readonly keepaliveTime?: string;
}

/** The address in `192.0.2.1`, `192.0.2.1:179` or `[2001:db8::1]:179`. */
export function parsePeerIp(text: string | undefined): Cidr | undefined {
  const [, v6, v4, port] = /^(?:\[(.*:.*)\]|([\d.]+)):0*([1-9]\d{0,4})$/.exec(text ?? "") ?? [];
  return port !== undefined && Number(port) <= 65535 ? parseAddress(v6 ?? v4) : parseAddress(text);
}

export const passwordRefShape = object({
  secretKeyRef: object({ name: dnsSubdomain, key: nonEmptyText, optional: z.boolean().optional() }).optional(),
});

export const allowedLocalAsNumbers = integer(0, 2 ** 31 - 1);

const peerAddress = textRule((text) =>
  parsePeerIp(text)
    ? undefined
    : "is not a peer's address. Write it like 192.0.2.1, 192.0.2.1:179 or [2001:db8::1]:179.",
);

export const bgpPeerShape = object({
  node: dnsSubdomain.optional(),
  nodeSelector: anySelector.optional(),
  peerIP: peerAddress.optional(),
  peerSelector: anySelector.optional(),
  localWorkloadSelector: anySelector.optional(),
  asNumber: orZero(storedAsNumber),
  localASNumber: orZero(storedAsNumber),
  password: passwordRefShape.optional(),
  sourceAddress: z.enum(["UseNodeIP", "None"]).optional(),
  filters: z.array(dnsSubdomain).optional(),
  numAllowedLocalASNumbers: allowedLocalAsNumbers.optional(),
  keepOriginalNextHop: z.boolean().optional(),
  nextHopMode: z.enum(["Auto", "Self", "Keep"]).optional(),
  reachableBy: ipAddress().optional(),
  reversePeering: z.enum(["Auto", "Manual"]).optional(),
  ttlSecurity: integer(0, 255).optional(),
  maxRestartTime: duration.optional(),
  keepaliveTime: duration.optional(),
});

const exclusive = [
  ["node", "nodeSelector"],
  ["peerIP", "peerSelector"],
  ["peerIP", "localWorkloadSelector"],
  ["peerSelector", "localWorkloadSelector"],
  ["keepOriginalNextHop", "nextHopMode"],
] as const;

export function checkBgpPeer(peer: BgpPeerSpec, report: Report): void {
  const has = (field: keyof BgpPeerSpec): boolean => Boolean(peer[field]);
  for (const [a, b] of exclusive) {
    if (has(a) && has(b)) report.problem([b], `cannot go with ${report.nameOf(a)}. Keep one of them.`);
  }
  if (has("peerSelector")) {
    if (has("asNumber"))
      report.problem(["asNumber"], "cannot go with peerSelector, as each node has its own. Leave it out.");
  } else if (!has("peerIP") && !has("localWorkloadSelector")) {
    report.problem(["peerIP"], "is missing, so this peers with nothing. Set it, or set peerSelector.");
  } else if (!has("asNumber")) {
    report.problem(["asNumber"], "is missing, so no session would come up. Set the router's AS number.");
  }

  const gateway = parseAddress(peer.reachableBy);
  const router = parsePeerIp(peer.peerIP);
  if (gateway && !has("peerIP")) {
    report.problem(["reachableBy"], `needs ${report.nameOf("peerIP")}. Set that, or leave this out.`);
  } else if (gateway && router && gateway.family !== router.family) {
    report.problem(
      ["reachableBy"],
      `is an IPv${gateway.family} address, and the router's is not. Give an IPv${router.family} gateway.`,
    );
  }
}
