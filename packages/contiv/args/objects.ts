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

/** One of Contiv's networks. A change replaces it, which is refused while pods use it. */
export interface ContivSubnetArgs {
  /** `10.240.0.0/24`, or a part of one as `10.240.0.10-10.240.0.99/24`. Only the two built-in networks have a default. */
  readonly subnet?: string;
  /**
   * The pods' default route.
   * @default the subnet's first address in the two built-in networks, and none in others
   */
  readonly gateway?: string;
  /** An IPv6 network beside `subnet`. */
  readonly subnetV6?: string;
  /** An address in `subnetV6`. */
  readonly gatewayV6?: string;
  /**
   * A key of `tenants`.
   * @default "default"
   */
  readonly tenant?: string;
  /** The name in Contiv, for tenants that use the same one. By default it is the key. */
  readonly name?: string;
  /**
   * An infra network gives each host an interface of the network's name.
   * @default "data"
   */
  readonly type?: ContivNetworkType;
  /**
   * How this network's packets travel between nodes.
   * @default the value of `netMode`
   */
  readonly encapsulation?: ContivNetMode;
  /** The VLAN or VXLAN id. By default netmaster picks the lowest free one, which a later network cannot ask for. */
  readonly tag?: number;
  /** Contiv's `cfgdTag`. */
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

/** A space of its own for networks and their addresses. */
export interface ContivTenantArgs {
  /** The name of one of the tenant's networks. It can change only while the tenant is empty. */
  readonly defaultNetwork?: string;
}

export const tenantShape: Shape<ContivTenantArgs> = object({ defaultNetwork: objectName.optional() });

const ipPool = textRule((text) =>
  parsePool(text) ? undefined : "is not a rising IPv4 range. Write it like 10.240.0.10-10.240.0.19.",
);

/** Pods join a group with the label `io.contiv.net-group`. */
export interface ContivEndpointGroupArgs {
  /** A key of `networks`. The group belongs to that network's tenant. */
  readonly network: string;
  /** The name in Contiv, for tenants that use the same one. By default it is the key. */
  readonly name?: string;
  /** Addresses of the network that only this group gets: `10.240.0.10-10.240.0.19`. */
  readonly ipPool?: string;
  /** Contiv's `cfgdTag`. */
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

/** Settings for the whole fabric. They stay in force after netmaster restarts, though it then reports the defaults. */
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
