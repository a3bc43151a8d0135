import { parseInterfaceAddress } from "../../core/addresses";
import { dnsSubdomain, integer, ipAddress, textRule } from "../../core/fields";
import { object, record, type Shape } from "../../core/shape";

const asNumber = integer(1, 2 ** 32 - 1);

const routerAddress = textRule((text) => {
  const network = parseInterfaceAddress(text)?.network;
  return network?.family === 4 && network.prefixLength >= 1 && network.prefixLength <= 31
    ? undefined
    : "is not an IPv4 address with a prefix from /1 to /31. Write it like 192.0.2.21/24.";
});

/** A node's session with its leaf switch. */
export interface ContivBgpNeighborArgs {
  /** The node's own address on the uplink, with its prefix length: `192.0.2.21/24`. */
  readonly routerAddress: string;
  /** The switch's address. */
  readonly address: string;
  /** The switch's AS. By default it is `bgp.neighborAsNumber`. */
  readonly asNumber?: number;
  /** This node's AS. By default it is `bgp.asNumber`. */
  readonly localAsNumber?: number;
}

const neighborShape: Shape<ContivBgpNeighborArgs> = object({
  routerAddress,
  address: ipAddress(4),
  asNumber: asNumber.optional(),
  localAsNumber: asNumber.optional(),
});

/** Peering with leaf switches, for routed VLANs. */
export interface ContivBgpArgs {
  /**
   * The nodes' AS.
   * @default 65002
   */
  readonly asNumber?: number;
  /**
   * The switches' AS.
   * @default 500
   */
  readonly neighborAsNumber?: number;
  /** By node name. Contiv allows one neighbour a node. */
  readonly neighbors: Record<string, ContivBgpNeighborArgs>;
}

export const bgpShape: Shape<ContivBgpArgs> = object({
  asNumber: asNumber.optional(),
  neighborAsNumber: asNumber.optional(),
  neighbors: record(dnsSubdomain, neighborShape),
});
