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
 * Options of host-local, which keeps a separate record of used addresses on each node. On a link that nodes share, give
 * each node its own range in the attachment's `nodes`.
 */
export interface MultusHostLocalArgs extends MultusHostLocalRangeArgs {
  /** Several ranges, instead of `subnet` and its bounds. A pod gets one address from each range, as for dual stack. */
  readonly ranges?: MultusHostLocalRangeArgs[];
  /**
   * The folder in which each node records the addresses in use.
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

/** DNS settings that are only reported in the pod's network status. They do not change the pod's resolv.conf. */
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
  /** The link's network, such as 10.56.0.0/24. */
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
  /** The path of the kubeconfig file on each node. */
  readonly kubeconfig: string;
}

const whereaboutsAccessShape: Shape<MultusWhereaboutsAccessArgs> = object({ kubeconfig: absolutePath });

/** Options of whereabouts, which keeps one record of used addresses for the whole cluster. */
export interface MultusWhereaboutsArgs extends MultusWhereaboutsRangeArgs {
  /** Several ranges, instead of `range` and its bounds. A pod gets one address from each range, as for dual stack. */
  readonly ranges?: MultusWhereaboutsRangeArgs[];
  /** Gives the attachment a separate record under this name, so that unconnected links can use the same range. */
  readonly networkName?: string;
  /**
   * Also checks each address against the other ranges of that `networkName`.
   * @default true
   */
  readonly enableOverlappingRanges?: boolean;
  /**
   * Gives each node a slice of the range with this prefix length, such as "/28". This needs the node slice controller,
   * so you must run whereabouts yourself.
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
   * How long a starting pod holds the lock on the record, in milliseconds.
   * @default 1500
   */
  readonly leaderLeaseDuration?: number;
  /**
   * How soon the holder must renew the lock on the record, in milliseconds. It must be less than `leaderLeaseDuration`.
   * @default 1000
   */
  readonly leaderRenewDeadline?: number;
  /**
   * The time between attempts to take the lock on the record, in milliseconds.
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
  /** The address with its prefix length, such as 10.56.0.5/24. */
  readonly address: string;
  /** The router on the address's subnet. */
  readonly gateway?: string;
}

const staticAddressShape: Shape<MultusStaticAddressArgs> = object({
  address: interfaceAddress,
  gateway: ipAddress().optional(),
});

/** Addresses that you choose. */
export interface MultusStaticArgs {
  /** Fixed addresses for a single pod. Leave them out to give each pod its own `ips` in `podAnnotations`. */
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
  /** Does not ask for the default options, which include the router. */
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
  /** A fixed value for the option. */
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
  /** The destination network, such as 10.99.0.0/16. */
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
  /** Gives out addresses from a separate record on each node. */
  readonly hostLocal?: MultusHostLocalArgs;
  /** Gives out addresses from one record for the whole cluster. */
  readonly whereabouts?: MultusWhereaboutsArgs;
  /** Uses the pod's `ips`, or addresses that are fixed here. */
  readonly static?: MultusStaticArgs;
  /** Leases addresses from the LAN's DHCP server. */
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
