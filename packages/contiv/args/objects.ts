// The args of what netmaster stores: its global settings, tenants, networks and endpoint groups.
import { z } from "zod";
import { parseCidr } from "../../core/addresses";
import { cidr, integer, ipAddress, textRule } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { label, objectName } from "./fields";
import { parsePool, parseSubnet, parseTagRange } from "./ranges";

export const ContivNetMode = { Vxlan: "vxlan", Vlan: "vlan" } as const;
export type ContivNetMode = (typeof ContivNetMode)[keyof typeof ContivNetMode];

export const ContivArpMode = { Proxy: "proxy", Flood: "flood" } as const;
export type ContivArpMode = (typeof ContivArpMode)[keyof typeof ContivArpMode];

export const ContivNetworkType = { Data: "data", Infra: "infra" } as const;
export type ContivNetworkType = (typeof ContivNetworkType)[keyof typeof ContivNetworkType];

const subnet = textRule((text) => {
  const length = parseSubnet(text)?.network.prefixLength;
  if (length !== undefined) {
    return length < 8 || length > 31 ? "is a size that netmaster refuses. Use a prefix from /8 to /31." : undefined;
  }
  return text.includes("-")
    ? "is not a rising range inside one IPv4 network. Write it like 10.240.0.10-10.240.0.99/24."
    : cidr(4).safeParse(text).error?.issues[0]?.message;
});

/** A Contiv network. Any change replaces the network, and is refused while pods use it. */
export interface ContivSubnetArgs {
  /**
   * The network's addresses, such as `10.240.0.0/24`, or `10.240.0.10-10.240.0.99/24` for a part of a subnet. It is
   * required, except for `default-net` and `contivh1`.
   */
  readonly subnet?: string;
  /**
   * The pods' default gateway.
   * @default the subnet's first address in the two built-in networks, and none in others
   */
  readonly gateway?: string;
  /** An IPv6 subnet, in addition to `subnet`. */
  readonly subnetV6?: string;
  /** The pods' IPv6 gateway, inside `subnetV6`. */
  readonly gatewayV6?: string;
  /**
   * The tenant that owns the network, as a key of `tenants`.
   * @default "default"
   */
  readonly tenant?: string;
  /** The network's name in Contiv. It defaults to the key; set it to use one name in several tenants. */
  readonly name?: string;
  /**
   * With "infra", each host gets an interface on the network, named after the network.
   * @default "data"
   */
  readonly type?: ContivNetworkType;
  /**
   * How this network's packets travel between nodes.
   * @default the value of `netMode`
   */
  readonly encapsulation?: ContivNetMode;
  /** The VLAN or VXLAN id. Without it, netmaster picks the lowest free id, which no later network can then use. */
  readonly tag?: number;
  /** Text that Contiv stores with the network, in its field `cfgdTag`. */
  readonly label?: string;
}

export const subnetShape: Shape<ContivSubnetArgs> = object({
  subnet: subnet.optional(),
  gateway: ipAddress(4).optional(),
  subnetV6: cidr(6).optional(),
  gatewayV6: ipAddress(6).optional(),
  tenant: objectName.optional(),
  name: objectName.optional(),
  type: z.enum(ContivNetworkType).optional(),
  encapsulation: z.enum(ContivNetMode).optional(),
  tag: integer(1, 65535).optional(),
  label: label.optional(),
});

/** A tenant, which has its own networks and its own address space. */
export interface ContivTenantArgs {
  /** The tenant's default network, by name. It can change only while the tenant is empty. */
  readonly defaultNetwork?: string;
}

export const tenantShape: Shape<ContivTenantArgs> = object({ defaultNetwork: objectName.optional() });

const ipPool = textRule((text) =>
  parsePool(text) ? undefined : "is not a rising IPv4 range. Write it like 10.240.0.10-10.240.0.19.",
);

/** A group of pods in one network. A pod joins a group with the label `io.contiv.net-group`. */
export interface ContivEndpointGroupArgs {
  /** The group's network, as a key of `networks`. The group belongs to that network's tenant. */
  readonly network: string;
  /** The group's name in Contiv. It defaults to the key; set it to use one name in several tenants. */
  readonly name?: string;
  /** A range of the network's addresses that only this group's pods get, such as `10.240.0.10-10.240.0.19`. */
  readonly ipPool?: string;
  /** Text that Contiv stores with the group, in its field `cfgdTag`. */
  readonly label?: string;
}

export const endpointGroupShape: Shape<ContivEndpointGroupArgs> = object({
  network: z.string(),
  name: objectName.optional(),
  ipPool: ipPool.optional(),
  label: label.optional(),
});

const tagRange = (highest: number, widest: number) =>
  textRule((text) => {
    const range = parseTagRange(text);
    if (!range || range.max > highest) return `is not a rising range within 1-${highest}. Write it like 100-199.`;
    return range.max - range.min > widest ? `is too wide for netmaster. Let it span ${widest} at most.` : undefined;
  });

const privateSubnet = textRule((text) => {
  const network = parseCidr(text);
  return network?.family === 4 && network.prefixLength === 16
    ? undefined
    : "is not an IPv4 /16, the only size that netmaster takes. Write it like 172.19.0.0/16.";
});

/** Settings for all networks. After netmaster restarts, it reports the defaults, but your values stay in force. */
export interface ContivGlobalsArgs {
  /**
   * Whether each node answers its pods' ARP requests itself, or floods them.
   * @default "proxy"
   */
  readonly arpMode?: ContivArpMode;
  /**
   * The tags that VLAN networks may have.
   * @default "1-4094"
   */
  readonly vlanRange?: string;
  /**
   * The tags that VXLAN networks may have.
   * @default "1-10000"
   */
  readonly vxlanRange?: string;
  /**
   * The /16 through which pods reach their host. It cannot change while networks exist.
   * @default "172.19.0.0/16"
   */
  readonly privateSubnet?: string;
}

export const globalsShape: Shape<ContivGlobalsArgs> = object({
  arpMode: z.enum(ContivArpMode).optional(),
  vlanRange: tagRange(4094, 4094).optional(),
  vxlanRange: tagRange(65535, 16000).optional(),
  privateSubnet: privateSubnet.optional(),
});
