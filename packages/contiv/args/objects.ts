// The args of what netmaster stores: its global settings, tenants, networks, endpoint groups and BGP.

export const ContivNetMode = { Vxlan: "vxlan", Vlan: "vlan" } as const;
export type ContivNetMode = (typeof ContivNetMode)[keyof typeof ContivNetMode];

export const ContivArpMode = { Proxy: "proxy", Flood: "flood" } as const;
export type ContivArpMode = (typeof ContivArpMode)[keyof typeof ContivArpMode];

export const ContivNetworkType = { Data: "data", Infra: "infra" } as const;
export type ContivNetworkType = (typeof ContivNetworkType)[keyof typeof ContivNetworkType];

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

/** A space of its own for networks and their addresses. */
export interface ContivTenantArgs {
  /** The name of one of the tenant's networks. It can change only while the tenant is empty. */
  readonly defaultNetwork?: string;
}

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
