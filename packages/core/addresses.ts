import { isIP } from "node:net";
import { ip2long, long2ip, Netmask } from "netmask";
// netmask's index has no way between IPv6 text and numbers, so package.json pins the version that has this file.
import { bigint2ip6, ip6bigint } from "netmask/dist/netmask6";

export type Family = 4 | 6;

/** A run of addresses of one family, both ends included. Unlike a `Netmask`, it can start and end anywhere. */
export interface Range {
  readonly family: Family;
  readonly first: bigint;
  readonly last: bigint;
}

/** A network. A single address is the network of the longest prefix. */
export interface Cidr extends Range {
  readonly prefixLength: number;
}

export const addressBits = (family: Family): number => (family === 4 ? 32 : 128);

const valueOf = (family: Family, address: string): bigint =>
  family === 4 ? BigInt(ip2long(address)) : ip6bigint(address);

/**
 * Strict: no leading zeros, short forms or zone suffixes, which tools read in different ways. netmask accepts them all,
 * so it only ever gets text that Node has vouched for.
 */
export function parseAddress(text: string | undefined): Cidr | undefined {
  if (text === undefined || text.includes("%") || isIP(text) === 0) return undefined;
  const family = text.includes(":") ? 6 : 4;
  // The deprecated ::192.0.2.1 counts as ::ffff:192.0.2.1, so that `specialUse` knows it for an IPv4 address.
  const value = valueOf(family, text.replace(/^::(?=\d+\.)/, "::ffff:"));
  return { family, first: value, last: value, prefixLength: addressBits(family) };
}

/** An address with a prefix length, as an interface has it: `10.0.0.5/24`. */
export function parseInterfaceAddress(text: string | undefined): { address: Cidr; network: Cidr } | undefined {
  const [, host, length] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text ?? "") ?? [];
  const address = parseAddress(host);
  if (!address || Number(length) > address.prefixLength) return undefined;
  const { family } = address;
  const { base, broadcast, last, bitmask } = new Netmask(`${formatAddress(family, address.first)}/${Number(length)}`);
  return {
    address,
    network: { family, first: valueOf(family, base), last: valueOf(family, broadcast ?? last), prefixLength: bitmask },
  };
}

/** Undefined for malformed text, and for a network with host bits set. */
export function parseCidr(text: string | undefined): Cidr | undefined {
  const parsed = parseInterfaceAddress(text);
  return parsed && parsed.address.first === parsed.network.first ? parsed.network : undefined;
}

/** For text that has passed its checks. */
export function cidrOf(text: string): Cidr {
  const parsed = parseCidr(text) ?? parseAddress(text);
  if (!parsed) throw new Error(`${JSON.stringify(text)} is not a network or an address`);
  return parsed;
}

/** IPv6 as RFC 5952 writes it, but never with a dotted end. States and hosts hold this text, so it must not change. */
export const formatAddress = (family: Family, value: bigint): string =>
  family === 4 ? long2ip(Number(value)) : bigint2ip6(value);

export const formatCidr = (cidr: Cidr): string => `${formatAddress(cidr.family, cidr.first)}/${cidr.prefixLength}`;

/** The one spelling of a network that `ip` and `wg` print and Calico stores. Malformed text stays as it is. */
export function canonicalCidr(text: string): string {
  const cidr = parseCidr(text);
  return cidr ? formatCidr(cidr) : text;
}

/** The one spelling of an address or a DNS name. A last dot stays, since it turns off the resolver's search list. */
export function canonicalHost(host: string): string {
  const address = parseAddress(host);
  return address ? formatAddress(address.family, address.first) : host.toLowerCase();
}

/** For telling whether two addresses or DNS names mean one machine. Never dial it: it has lost its last dot. */
export const comparableHost = (host: string): string => canonicalHost(host).replace(/\.$/, "");

export const sizeOf = (range: Range): bigint => range.last - range.first + 1n;

export const overlaps = (a: Range, b: Range): boolean =>
  a.family === b.family && a.first <= b.last && b.first <= a.last;

export const contains = (outer: Range, inner: Range): boolean =>
  outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last;

/** Address number `offset` of a network; 0 is the network's own. */
export const addressAt = (cidr: Cidr, offset: number | bigint): string =>
  formatAddress(cidr.family, cidr.first + BigInt(offset));

/**
 * Slice number `index` of a network that is cut into slices of `prefixLength`. The rules also ask for slices past the
 * last address, where `Netmask.next` would wrap around.
 */
export function subnetAt(cidr: Cidr, prefixLength: number, index: number): Cidr {
  const size = 1n << BigInt(addressBits(cidr.family) - prefixLength);
  const first = (cidr.first / size + BigInt(index)) * size;
  return { family: cidr.family, first, last: first + size - 1n, prefixLength };
}

/** `host:port`, with the brackets that an IPv6 address needs. */
export const joinHostPort = (host: string, port: number): string =>
  host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;

const specialRanges = Object.entries({
  "0.0.0.0/8": "unspecified",
  "127.0.0.0/8": "loopback",
  "169.254.0.0/16": "link-local",
  "224.0.0.0/4": "multicast",
  "255.255.255.255/32": "broadcast",
  "::/127": "loopback",
  "::ffff:0:0/96": "IPv4-mapped",
  "fe80::/10": "link-local",
  "ff00::/8": "multicast",
}).map(([text, use]) => ({ range: cidrOf(text), description: `the ${use} range ${text}` }));

/** Names the range that keeps these addresses from being routed, if there is one. */
export const specialUse = (range: Range): string | undefined =>
  specialRanges.find((special) => overlaps(special.range, range))?.description;
