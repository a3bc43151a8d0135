import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { cidr, dnsSubdomain, flag, integer, ipAddress, matching, port } from "../../core/fields";
import { input, object, record, type Shape } from "../../core/shape";
import { asNumber, interfacePattern } from "../rules/upstream/fields";
import { selector } from "../rules/upstream/selector";

/** The source address of a BGP session: the node's, or whichever the kernel picks. */
export const CalicoSourceAddress = { UseNodeIp: "useNodeIp", None: "none" } as const;
export type CalicoSourceAddress = (typeof CalicoSourceAddress)[keyof typeof CalicoSourceAddress];

/** What a filter does with a route that a rule matches. */
export const CalicoFilterAction = { Accept: "accept", Reject: "reject" } as const;
export type CalicoFilterAction = (typeof CalicoFilterAction)[keyof typeof CalicoFilterAction];

/** How a route is compared with a rule's `cidr`. */
export const CalicoFilterMatch = { In: "in", NotIn: "notIn", Equal: "equal", NotEqual: "notEqual" } as const;
export type CalicoFilterMatch = (typeof CalicoFilterMatch)[keyof typeof CalicoFilterMatch];

// confd writes the password into BIRD's configuration between double quotes, and TCP MD5 takes 80 bytes.
export const bgpPassword = matching(
  /^[ !#-[\]-~]{1,80}$/,
  "is not a BGP password. Use 1 to 80 printable ASCII characters, with no double quote, backslash or line break.",
);

/** A BGPPeer of one node. */
export interface CalicoNodePeerArgs {
  /** The router's IP address. Set this or `peerSelector`. */
  readonly address?: Input<string>;
  /**
   * The router's TCP port.
   * @default 179
   */
  readonly port?: number;
  /** The router's AS number. Required with `address`. */
  readonly asNumber?: number;
  /** Peer with the nodes that match this Calico selector, instead of a router. */
  readonly peerSelector?: string;
  /** The session's password. It is kept in a Secret. */
  readonly password?: Input<string>;
  /**
   * The address that the node's end of the session has.
   * @default "useNodeIp"
   */
  readonly sourceAddress?: CalicoSourceAddress;
  /** Keys of `bgp.filters`, applied in this order. */
  readonly filters?: string[];
  /** How often the local AS number may occur in a received path. */
  readonly numAllowedLocalAsNumbers?: number;
  /** Pass routes on with their original next hop. */
  readonly keepOriginalNextHop?: boolean;
  /** The gateway to a router that is not on the node's link. */
  readonly reachableBy?: string;
  /**
   * With `verify`, fail `up` unless each of this peer's sessions is established. Otherwise it only warns.
   * @default false
   */
  readonly required?: boolean;
  /**
   * The BGPPeer's name.
   * @default its key, or `<node>-<key>`; when adopted, Kubespray's `global-<address>` or `<node>-<address>`
   */
  readonly objectName?: string;
  /**
   * The BGPPeer exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const nodePeerShape: Shape<CalicoNodePeerArgs> = object({
  address: input(ipAddress()).optional(),
  port: port.optional(),
  asNumber: asNumber.optional(),
  peerSelector: selector.optional(),
  password: input(bgpPassword).optional(),
  sourceAddress: z.enum(CalicoSourceAddress).optional(),
  filters: z.array(dnsSubdomain).optional(),
  numAllowedLocalAsNumbers: integer(0, 255).optional(),
  keepOriginalNextHop: flag.optional(),
  reachableBy: ipAddress().optional(),
  required: flag.optional(),
  objectName: dnsSubdomain.optional(),
  adopt: flag.optional(),
});

/** A BGPPeer of all nodes, or of those that a selector picks. */
export interface CalicoPeerArgs extends CalicoNodePeerArgs {
  /**
   * The nodes that peer, as a Calico selector: `rack == 'a'`.
   * @default all nodes
   */
  readonly nodeSelector?: string;
}

const peerShape: Shape<CalicoPeerArgs> = object({ ...nodePeerShape.fields, nodeSelector: selector.optional() });

/** One rule of a filter. Without `cidr`, it holds for IPv4 and IPv6. */
export interface CalicoFilterRuleArgs {
  /** What happens to a route that matches. */
  readonly action: CalicoFilterAction;
  /** The network to compare routes with. */
  readonly cidr?: string;
  /**
   * How a route is compared with `cidr`.
   * @default "in"
   */
  readonly match?: CalicoFilterMatch;
  /** Match only routes with at least this prefix length. */
  readonly minPrefixLength?: number;
  /** Match only routes with at most this prefix length. */
  readonly maxPrefixLength?: number;
  /** Match only routes through this interface; `*` is a wildcard. */
  readonly interface?: string;
  /** Match only routes that were learnt from other peers. */
  readonly fromRemotePeers?: boolean;
}

const filterRuleShape: Shape<CalicoFilterRuleArgs> = object({
  action: z.enum(CalicoFilterAction),
  cidr: cidr().optional(),
  match: z.enum(CalicoFilterMatch).optional(),
  minPrefixLength: integer(0, 128).optional(),
  maxPrefixLength: integer(0, 128).optional(),
  interface: interfacePattern.optional(),
  fromRemotePeers: flag.optional(),
});

/** A BGPFilter. The first rule that matches decides. */
export interface CalicoFilterArgs {
  /** For the routes that a peer sends. */
  readonly import?: CalicoFilterRuleArgs[];
  /** For the routes that a peer is sent. */
  readonly export?: CalicoFilterRuleArgs[];
  /**
   * The BGPFilter exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

const filterShape: Shape<CalicoFilterArgs> = object({
  import: z.array(filterRuleShape).optional(),
  export: z.array(filterRuleShape).optional(),
  adopt: flag.optional(),
});

/** The service addresses that nodes advertise. */
export interface CalicoAdvertiseArgs {
  /** Advertise `serviceCidr` and `serviceCidrV6`. */
  readonly clusterIps?: boolean;
  /** The networks that services' external addresses come from. */
  readonly externalIps?: string[];
  /** The networks that load balancers' addresses come from. */
  readonly loadBalancerIps?: string[];
}

const advertiseShape: Shape<CalicoAdvertiseArgs> = object({
  clusterIps: flag.optional(),
  externalIps: z.array(cidr()).optional(),
  loadBalancerIps: z.array(cidr()).optional(),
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
   * The TCP port on which nodes take BGP sessions.
   * @default 179
   */
  readonly listenPort?: number;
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
}

export const bgpShape: Shape<CalicoBgpArgs> = object({
  asNumber: asNumber.optional(),
  nodeMesh: flag.optional(),
  nodeMeshPassword: input(bgpPassword).optional(),
  listenPort: port.optional(),
  peers: record(dnsSubdomain, peerShape).optional(),
  peerWithAllReflectors: flag.optional(),
  filters: record(dnsSubdomain, filterShape).optional(),
  advertise: advertiseShape.optional(),
});
