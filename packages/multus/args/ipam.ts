import { z } from "zod";
import {
  absolutePath,
  cidr,
  dnsLabel,
  flag,
  hostAddress,
  integer,
  ipAddress,
  matching,
  nonEmptyText,
} from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { count, interfaceAddress } from "./fields";

/** The part of a subnet that pods get their addresses from. */
export interface MultusRangeBounds {
  /**
   * The lowest address that a pod is given.
   * @default the subnet's first address
   */
  readonly rangeStart?: string;
  /**
   * The highest address that a pod is given.
   * @default the subnet's last address
   */
  readonly rangeEnd?: string;
  /** The router. No pod is given this address. */
  readonly gateway?: string;
}

const boundsShape: Shape<MultusRangeBounds> = object({
  rangeStart: ipAddress().optional(),
  rangeEnd: ipAddress().optional(),
  gateway: ipAddress().optional(),
});

/** One range of host-local. */
export interface MultusHostLocalRangeArgs extends MultusRangeBounds {
  /** The link's network, such as 10.56.0.0/24. */
  readonly subnet?: string;
}

export const hostLocalRangeShape: Shape<MultusHostLocalRangeArgs> = object({
  subnet: cidr().optional(),
  ...boundsShape.fields,
});

/**
 * Each node keeps its own record of the addresses in use. On a link that nodes share, each therefore needs a range of
 * its own: see the attachment's `nodes`.
 */
export interface MultusHostLocalArgs extends MultusHostLocalRangeArgs {
  /** In place of `subnet` and its bounds: a pod gets one address from each, such as an IPv4 and an IPv6 one. */
  readonly ranges?: MultusHostLocalRangeArgs[];
  /**
   * Where a node keeps its record.
   * @default "/var/lib/cni/networks"
   */
  readonly dataDir?: string;
  /** A resolv.conf on the node, to report in the pod's network status. */
  readonly resolvConf?: string;
}

const hostLocalShape: Shape<MultusHostLocalArgs> = object({
  ...hostLocalRangeShape.fields,
  ranges: z.array(hostLocalRangeShape).optional(),
  dataDir: absolutePath.optional(),
  resolvConf: absolutePath.optional(),
});

/** Reported in the pod's network status. The pod's resolv.conf stays as kubelet wrote it. */
export interface MultusDnsArgs {
  /** The servers' addresses. */
  readonly nameservers?: string[];
  /** The local domain. */
  readonly domain?: string;
  /** The domains in which short names are looked up. */
  readonly search?: string[];
  /** The resolver's options, such as ndots:2. */
  readonly options?: string[];
}

export const dnsShape: Shape<MultusDnsArgs> = object({
  nameservers: z.array(ipAddress()).optional(),
  domain: hostAddress.optional(),
  search: z.array(hostAddress).optional(),
  options: z.array(nonEmptyText).optional(),
});

/** One range of whereabouts. */
export interface MultusWhereaboutsRangeArgs extends MultusRangeBounds {
  /** The subnet. */
  readonly range?: string;
  /** Networks inside the range that no pod is given. */
  readonly exclude?: string[];
}

const whereaboutsRangeShape: Shape<MultusWhereaboutsRangeArgs> = object({
  range: cidr().optional(),
  ...boundsShape.fields,
  exclude: z.array(cidr()).optional(),
});

export const MultusWhereaboutsLogLevel = {
  Debug: "debug",
  Verbose: "verbose",
  Error: "error",
  Panic: "panic",
} as const;
export type MultusWhereaboutsLogLevel = (typeof MultusWhereaboutsLogLevel)[keyof typeof MultusWhereaboutsLogLevel];

/** How a whereabouts that you run yourself reaches the API server. */
export interface MultusWhereaboutsAccessArgs {
  /** The file on each node. */
  readonly kubeconfig: string;
}

const whereaboutsAccessShape: Shape<MultusWhereaboutsAccessArgs> = object({ kubeconfig: absolutePath });

/** One record of the addresses in use for the whole cluster. */
export interface MultusWhereaboutsArgs extends MultusWhereaboutsRangeArgs {
  /** In place of `range` and its bounds: a pod gets one address from each, such as an IPv4 and an IPv6 one. */
  readonly ranges?: MultusWhereaboutsRangeArgs[];
  /** Sets the record apart, so that separate links can use the same range. */
  readonly networkName?: string;
  /**
   * Also checks each address against the other ranges of that `networkName`.
   * @default true
   */
  readonly enableOverlappingRanges?: boolean;
  /**
   * Gives each node a slice of this prefix length, such as "/28". It needs whereabouts's node slice controller, so a
   * whereabouts that you run yourself.
   */
  readonly nodeSliceSize?: string;
  /**
   * The settings file of a whereabouts that you run yourself.
   * @default whereabouts.d/whereabouts.conf in `cniConfigDir`
   */
  readonly configurationPath?: string;
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
  /** A file on each node to which the plugin adds its log. Nothing rotates it. */
  readonly logFile?: string;
  /** How much the plugin logs. */
  readonly logLevel?: MultusWhereaboutsLogLevel;
  /**
   * The plugin's access to the API server.
   * @default what its settings file says
   */
  readonly kubernetes?: MultusWhereaboutsAccessArgs;
  /**
   * Milliseconds for which one pod's start holds the lock on the record.
   * @default 1500
   */
  readonly leaderLeaseDuration?: number;
  /**
   * Milliseconds within which the holder must renew that lock. Less than `leaderLeaseDuration`.
   * @default 1000
   */
  readonly leaderRenewDeadline?: number;
  /**
   * Milliseconds between two tries to take that lock.
   * @default 500
   */
  readonly leaderRetryPeriod?: number;
}

const milliseconds = integer(1, 2 ** 31 - 1);

const whereaboutsShape: Shape<MultusWhereaboutsArgs> = object({
  ...whereaboutsRangeShape.fields,
  ranges: z.array(whereaboutsRangeShape).optional(),
  networkName: dnsLabel.optional(),
  enableOverlappingRanges: flag.optional(),
  nodeSliceSize: matching(/^\/[1-9]\d{0,2}$/, "is not a prefix length. Write it like /28.").optional(),
  configurationPath: absolutePath.optional(),
  logFile: absolutePath.optional(),
  logLevel: z.enum(MultusWhereaboutsLogLevel).optional(),
  kubernetes: whereaboutsAccessShape.optional(),
  leaderLeaseDuration: milliseconds.optional(),
  leaderRenewDeadline: milliseconds.optional(),
  leaderRetryPeriod: milliseconds.optional(),
  dns: dnsShape.optional(),
});

/** One fixed address. */
export interface MultusStaticAddressArgs {
  /** With its prefix length: 10.56.0.5/24. */
  readonly address: string;
  /** The router on that subnet. */
  readonly gateway?: string;
}

const staticAddressShape: Shape<MultusStaticAddressArgs> = object({
  address: interfaceAddress,
  gateway: ipAddress().optional(),
});

/** Addresses that you choose. */
export interface MultusStaticArgs {
  /** These suit exactly one pod. Without them, each pod names its own in `podAnnotations`. */
  readonly addresses?: MultusStaticAddressArgs[];
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
}

const staticShape: Shape<MultusStaticArgs> = object({
  addresses: z.array(staticAddressShape).optional(),
  dns: dnsShape.optional(),
});

/** An option to ask the DHCP server for. */
export interface MultusDhcpRequestArgs {
  /** An option's name or number. */
  readonly option?: string;
  /** Asks for none of the default options, the router among them. */
  readonly skipDefault?: boolean;
}

const dhcpRequestShape: Shape<MultusDhcpRequestArgs> = object({
  option: nonEmptyText.optional(),
  skipDefault: flag.optional(),
});

/** An option to send to the DHCP server. */
export interface MultusDhcpProvideArgs {
  /** An option's name or number. */
  readonly option: string;
  /** A fixed value for it. */
  readonly value?: string;
  /** The CNI argument that holds the value, such as K8S_POD_NAME. */
  readonly fromArg?: string;
}

const dhcpProvideShape: Shape<MultusDhcpProvideArgs> = object({
  option: nonEmptyText,
  value: z.string().optional(),
  fromArg: nonEmptyText.optional(),
});

/** Leases from the LAN's DHCP server, kept alive by a daemon on each node. */
export interface MultusDhcpArgs {
  /**
   * The socket of a daemon that you run yourself.
   * @default "/run/cni/dhcp.sock"
   */
  readonly daemonSocketPath?: string;
  /** The options to ask the server for. */
  readonly request?: MultusDhcpRequestArgs[];
  /** The options to send. */
  readonly provide?: MultusDhcpProvideArgs[];
  /** The metric of the server's routes. */
  readonly priority?: number;
}

const dhcpShape: Shape<MultusDhcpArgs> = object({
  daemonSocketPath: absolutePath.optional(),
  request: z.array(dhcpRequestShape).optional(),
  provide: z.array(dhcpProvideShape).optional(),
  priority: count.optional(),
});

/** A route in the pod. */
export interface MultusRouteArgs {
  /** The network that it leads to, such as 10.99.0.0/16. */
  readonly dst: string;
  /**
   * The router. It must be on the attachment's subnet, and not among the addresses that pods are given.
   * 0.0.0.0 says that `dst` is on the link itself.
   * @default the range's `gateway`
   */
  readonly gw?: string;
  /** The route's metric: of two routes to one network, the lower wins. eth0's default route has 0. */
  readonly priority?: number;
}

const routeShape: Shape<MultusRouteArgs> = object({
  dst: cidr(),
  gw: ipAddress().optional(),
  priority: count.optional(),
});

/** Where addresses come from. Set one of `hostLocal`, `whereabouts`, `static` and `dhcp`. */
export interface MultusIpamArgs {
  /** From a record on each node. */
  readonly hostLocal?: MultusHostLocalArgs;
  /** From one record for the cluster. */
  readonly whereabouts?: MultusWhereaboutsArgs;
  /** From the pod's `ips`, or fixed here. */
  readonly static?: MultusStaticArgs;
  /** From the LAN's DHCP server. */
  readonly dhcp?: MultusDhcpArgs;
  /** Routes through the interface. Routes to 0.0.0.0/1 and 128.0.0.0/1 win over eth0's default route. */
  readonly routes?: MultusRouteArgs[];
}

/** The plugins that give out addresses. */
const sources = {
  hostLocal: hostLocalShape.optional(),
  whereabouts: whereaboutsShape.optional(),
  static: staticShape.optional(),
  dhcp: dhcpShape.optional(),
};

export const sourceKeys = Object.keys(sources) as (keyof typeof sources)[];

export const ipamShape: Shape<MultusIpamArgs> = object({ ...sources, routes: z.array(routeShape).optional() });
