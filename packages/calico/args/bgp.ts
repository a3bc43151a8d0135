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

/** The Service addresses that nodes advertise over BGP. */
export interface CalicoAdvertiseArgs {
  /** Whether to advertise `serviceCidr` and `serviceCidrV6`. */
  readonly clusterIps?: boolean;
  /** The networks to advertise for Services' external IPs. */
  readonly externalIps?: string[];
  /** The networks to advertise for Services of type LoadBalancer. */
  readonly loadBalancerIps?: string[];
  /**
   * Whether to advertise each network of `loadBalancerIps` as one route. With false, nodes advertise only the addresses
   * that Services have.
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

/**
 * Attaches BGP communities to the routes inside one network. It tags routes that nodes already advertise, and adds
 * none.
 */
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

/** Calico's BGP settings: the BGPConfiguration named `default`, the peers and the filters. */
export interface CalicoBgpArgs {
  /**
   * The AS number of nodes that have none of their own.
   * @default none is written, and Calico uses 64512
   */
  readonly asNumber?: number;
  /**
   * Whether every node peers with every other node.
   * @default true until there are peers or reflectors; with `install: false`, left as it is
   */
  readonly nodeMesh?: boolean;
  /** The password of the node mesh's sessions. It is kept in a Secret. */
  readonly nodeMeshPassword?: Input<string>;
  /**
   * How long the other nodes keep a node's routes while its BGP daemon, BIRD, restarts, such as "5m".
   * @default "120s"
   */
  readonly nodeMeshMaxRestartTime?: string;
  /**
   * The TCP port on which nodes accept BGP sessions.
   * @default 179
   */
  readonly listenPort?: number;
  /**
   * The addresses on which nodes listen for BGP sessions. A change takes effect when calico-node next restarts.
   * @default "none", which is every address
   */
  readonly bindMode?: CalicoBindMode;
  /** BGP sessions with routers or between nodes. Each entry becomes a BGPPeer. */
  readonly peers?: Record<string, CalicoPeerArgs>;
  /**
   * Whether every node peers with every route reflector. To give each group of nodes its own reflectors, set this to
   * false and list the sessions in `peers`.
   * @default true
   */
  readonly peerWithAllReflectors?: boolean;
  /** Route filters, keyed by the name of their BGPFilter. A peer uses one by listing its key in `filters`. */
  readonly filters?: Record<string, CalicoFilterArgs>;
  /** The Service addresses to advertise. */
  readonly advertise?: CalicoAdvertiseArgs;
  /**
   * Names for BGP communities, for use in `prefixAdvertisements`. A value is `aa:nn`, or `aa:nn:mm` for a large
   * community.
   * @example
   * { edge: "64512:120" }
   */
  readonly communities?: Record<string, string>;
  /**
   * The communities to attach to advertised routes, by network.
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
