import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { cidr, dnsSubdomain, flag, ipAddress, port } from "../../core/fields";
import { input, object, record, type Shape } from "../../core/shape";
import { community, ignoredInterface } from "../rules/upstream/bgp";
import { asNumber, duration } from "../rules/upstream/fields";
import { someOf } from "./fields";
import { type CalicoFilterArgs, filterShape } from "./filters";
import { bgpPassword, type CalicoPeerArgs, peerShape } from "./peers";

/** Where nodes listen for BGP sessions: on every address, or on the node's own. */
export const CalicoBindMode = { None: "none", NodeIp: "nodeIp" } as const;
export type CalicoBindMode = (typeof CalicoBindMode)[keyof typeof CalicoBindMode];

/** How much BIRD logs. */
export const CalicoBgpLogSeverity = {
  Trace: "trace",
  Debug: "debug",
  Info: "info",
  Warning: "warning",
  Error: "error",
  Fatal: "fatal",
} as const;
export type CalicoBgpLogSeverity = (typeof CalicoBgpLogSeverity)[keyof typeof CalicoBgpLogSeverity];

/** The service addresses that nodes advertise. */
export interface CalicoAdvertiseArgs {
  /** Advertise `serviceCidr` and `serviceCidrV6`. */
  readonly clusterIps?: boolean;
  /** The networks that services' external addresses come from. */
  readonly externalIps?: string[];
  /** The networks that load balancers' addresses come from. */
  readonly loadBalancerIps?: string[];
  /**
   * Advertise each of `loadBalancerIps` as a whole. False advertises only the addresses that services have.
   * @default true
   */
  readonly aggregateLoadBalancerIps?: boolean;
}

const advertiseShape: Shape<CalicoAdvertiseArgs> = object({
  clusterIps: flag.optional(),
  externalIps: z.array(cidr()).optional(),
  loadBalancerIps: z.array(cidr()).optional(),
  aggregateLoadBalancerIps: flag.optional(),
});

/** The communities of the routes inside one network. It tags what nodes advertise anyway, and adds no route. */
export interface CalicoPrefixAdvertisementArgs {
  /** The network whose routes are tagged, such as a pool's. */
  readonly cidr: string;
  /** Keys of `bgp.communities`, or values such as "64512:120". */
  readonly communities: string[];
}

const prefixAdvertisementShape: Shape<CalicoPrefixAdvertisementArgs> = object({
  cidr: cidr(),
  communities: someOf(z.string()),
});

/** The BGPConfiguration `default`, with its peers and filters. */
export interface CalicoBgpArgs {
  /**
   * The AS number of nodes that have none of their own.
   * @default none is written, and Calico uses 64512
   */
  readonly asNumber?: number;
  /**
   * Let every node peer with every other.
   * @default true until there are peers or reflectors; with `install: false`, left as it is
   */
  readonly nodeMesh?: boolean;
  /** The password of the node mesh's sessions. It is kept in a Secret. */
  readonly nodeMeshPassword?: Input<string>;
  /**
   * How long the node mesh keeps a node's routes while its BIRD restarts, such as "5m".
   * @default "120s"
   */
  readonly nodeMeshMaxRestartTime?: string;
  /**
   * The TCP port on which nodes take BGP sessions.
   * @default 179
   */
  readonly listenPort?: number;
  /**
   * Where nodes listen for BGP sessions. A node takes a change of it when its calico-node next restarts.
   * @default "none", which is every address
   */
  readonly bindMode?: CalicoBindMode;
  /** Routers, and peerings among nodes. */
  readonly peers?: Record<string, CalicoPeerArgs>;
  /**
   * Let every node peer with every reflector. Turn it off to give each group of nodes its own, through `peers`.
   * @default true
   */
  readonly peerWithAllReflectors?: boolean;
  /** Route filters for peers to name, by the name of their BGPFilter. */
  readonly filters?: Record<string, CalicoFilterArgs>;
  /** Service addresses to advertise. */
  readonly advertise?: CalicoAdvertiseArgs;
  /**
   * Names for communities, for `prefixAdvertisements` to use. A value is `aa:nn`, or `aa:nn:mm` for a large one.
   * @example
   * { edge: "64512:120" }
   */
  readonly communities?: Record<string, string>;
  /**
   * The communities that advertised routes carry.
   * @example
   * [{ cidr: "10.233.64.0/18", communities: ["edge"] }]
   */
  readonly prefixAdvertisements?: CalicoPrefixAdvertisementArgs[];
  /** Interfaces whose own routes BIRD does not read; `*` is a wildcard. */
  readonly ignoredInterfaces?: string[];
  /** The IPv4 address at which pods reach their node, for a peer with `localWorkloadSelector`. */
  readonly localWorkloadPeeringIp?: string;
  /** The IPv6 address at which pods reach their node, for a peer with `localWorkloadSelector`. */
  readonly localWorkloadPeeringIpV6?: string;
  /**
   * How much BIRD logs.
   * @default "info"; with `install: false`, left as it is
   */
  readonly logSeverity?: CalicoBgpLogSeverity;
}

export const bgpShape: Shape<CalicoBgpArgs> = object({
  asNumber: asNumber.optional(),
  nodeMesh: flag.optional(),
  nodeMeshPassword: input(bgpPassword).optional(),
  nodeMeshMaxRestartTime: duration.optional(),
  listenPort: port.optional(),
  bindMode: z.enum(CalicoBindMode).optional(),
  peers: record(dnsSubdomain, peerShape).optional(),
  peerWithAllReflectors: flag.optional(),
  filters: record(dnsSubdomain, filterShape).optional(),
  advertise: advertiseShape.optional(),
  communities: record(dnsSubdomain, community).optional(),
  prefixAdvertisements: z.array(prefixAdvertisementShape).optional(),
  ignoredInterfaces: z.array(ignoredInterface).optional(),
  localWorkloadPeeringIp: ipAddress(4).optional(),
  localWorkloadPeeringIpV6: ipAddress(6).optional(),
  logSeverity: z.enum(CalicoBgpLogSeverity).optional(),
});
