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

/** A node's BGP session with its leaf switch. */
export interface ContivBgpNeighborArgs {
  /** The node's own address on the uplink, with its prefix length, such as `192.0.2.21/24`. */
  readonly routerAddress: string;
  /** The switch's address. */
  readonly address: string;
  /** The switch's AS number. It defaults to `bgp.neighborAsNumber`. */
  readonly asNumber?: number;
  /** This node's AS number. It defaults to `bgp.asNumber`. */
  readonly localAsNumber?: number;
}

const neighborShape: Shape<ContivBgpNeighborArgs> = object({
  routerAddress,
  address: ipAddress(4),
  asNumber: asNumber.optional(),
  localAsNumber: asNumber.optional(),
});

/** BGP peering with leaf switches, for routed VLANs. */
export interface ContivBgpArgs {
  /**
   * The AS number of the nodes.
   * @default 65002
   */
  readonly asNumber?: number;
  /**
   * The AS number of the switches.
   * @default 500
   */
  readonly neighborAsNumber?: number;
  /** Each node's switch, keyed by the node's name. Contiv allows one neighbour per node. */
  readonly neighbors: Record<string, ContivBgpNeighborArgs>;
}

export const bgpShape: Shape<ContivBgpArgs> = object({
  asNumber: asNumber.optional(),
  neighborAsNumber: asNumber.optional(),
  neighbors: record(dnsSubdomain, neighborShape),
});
