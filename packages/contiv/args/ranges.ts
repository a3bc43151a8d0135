// Contiv's own notations. Each parser gives undefined for malformed text.
import { type Cidr, contains, parseAddress, parseCidr, parseInterfaceAddress, type Range } from "../../core/addresses";

/** `10.0.0.10-10.0.0.19` */
export function parsePool(text: string | undefined): Range | undefined {
  const [from, to, ...rest] = (text ?? "").split("-").map(parseAddress);
  if (from?.family !== 4 || to?.family !== 4 || rest.length > 0 || from.first > to.first) return undefined;
  return { family: 4, first: from.first, last: to.first };
}

export interface Subnet {
  readonly network: Cidr;
  /** The part of it that netmaster hands out. */
  readonly used: Range;
}

/** `10.0.0.0/24` or `10.0.0.10-10.0.0.99/24` */
export function parseSubnet(text: string | undefined): Subnet | undefined {
  const whole = parseCidr(text);
  if (whole) return whole.family === 4 ? { network: whole, used: whole } : undefined;
  const [, first, last, length] = /^([^-]+)-([^/]+)\/(.+)$/.exec(text ?? "") ?? [];
  if (!first || !last || !length) return undefined;
  const used = parsePool(`${first}-${last}`);
  const network = parseInterfaceAddress(`${first}/${length}`)?.network;
  return used && network && contains(network, used) ? { network, used } : undefined;
}

/** `100-199` */
export function parseTagRange(text: string): { min: number; max: number } | undefined {
  const [, min, max] = (/^([1-9]\d*)-([1-9]\d*)$/.exec(text) ?? []).map(Number);
  return min && max && min <= max ? { min, max } : undefined;
}
