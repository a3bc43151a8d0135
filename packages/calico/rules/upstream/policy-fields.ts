// Single values of policies and network sets, as the args and hand-written objects both hold them.
import { type Cidr, parseAddress, parseInterfaceAddress } from "../../../core/addresses";
import { textRule } from "../../../core/fields";

const protocolNames = ["TCP", "UDP", "ICMP", "ICMPv6", "SCTP", "UDPLite"];

/** A protocol as Calico stores it: a name in its own spelling, or a number. */
export function parseProtocol(given: string | number): string | number | undefined {
  const text = String(given).toLowerCase();
  if (/^\d+$/.test(text)) return Number(text) >= 1 && Number(text) <= 255 ? Number(text) : undefined;
  return protocolNames.find((name) => name.toLowerCase() === text);
}

export const notAProtocol = "is not a protocol. Use tcp, udp, icmp, icmpv6, sctp, udplite, or a number from 1 to 255.";

export const hasPorts = (protocol: string | number): boolean =>
  ["TCP", "UDP", "SCTP", 6, 17, 132].includes(parseProtocol(protocol) ?? "");

/** The ends of a range, or one port twice. Undefined for a port's name. */
export function parsePortRange(port: string | number): [first: number, last: number] | undefined {
  const [, first, last = first] = /^(\d+)(?::(\d+))?$/.exec(String(port)) ?? [];
  return first === undefined ? undefined : [Number(first), Number(last)];
}

/** @param name What a port's name must look like. */
export function isPort(port: string | number, name: RegExp): boolean {
  const range = parsePortRange(port);
  return range ? range[0] >= 1 && range[0] <= range[1] && range[1] <= 65535 : name.test(String(port));
}

export const notAPort =
  "is not a port. Give a number from 1 to 65535, a range like 8000:8080, or the name of a container's port.";

/** Calico takes a bare address as a network of one, and drops host bits. */
export const parseNet = (text: string): Cidr | undefined => parseAddress(text) ?? parseInterfaceAddress(text)?.network;

export const net = textRule((text) =>
  parseNet(text) ? undefined : "is not a network or an address. Write it like 198.51.100.0/24.",
);

/** Some of Calico's checks refuse a bare address. */
export function withPrefixLength(text: string): string {
  const address = parseAddress(text);
  return address ? `${text}/${address.prefixLength}` : text;
}
