import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { dnsSubdomain, flag, integer, ipAddress, port, textRule } from "../../core/fields";
import { input, object, type Shape } from "../../core/shape";
import { asNumber, duration } from "../rules/upstream/fields";
import { allowedLocalAsNumbers } from "../rules/upstream/peer";
import { anySelector } from "../rules/upstream/selector";

/** The source address of a BGP session: the node's, or whichever the kernel picks. */
export const CalicoSourceAddress = { UseNodeIp: "useNodeIp", None: "none" } as const;
export type CalicoSourceAddress = (typeof CalicoSourceAddress)[keyof typeof CalicoSourceAddress];

/** The next hop of the routes that a peer is sent: as BGP decides, the node itself, or the one that they came with. */
export const CalicoNextHopMode = { Auto: "auto", Self: "self", Keep: "keep" } as const;
export type CalicoNextHopMode = (typeof CalicoNextHopMode)[keyof typeof CalicoNextHopMode];

// confd writes the password into BIRD's configuration between double quotes, and TCP MD5 takes 80 bytes.
export const bgpPassword = textRule((text) =>
  /^[^"\p{Cc}]+$/u.test(text) && Buffer.byteLength(text) <= 80
    ? undefined
    : "is not a BGP password. Use 1 to 80 bytes, with no double quote, line break or other control character.",
);

/** A BGPPeer of one node. */
export interface CalicoNodePeerArgs {
  /** The router's IP address. Set this, `peerSelector` or `localWorkloadSelector`. */
  readonly address?: Input<string>;
  /**
   * The router's TCP port.
   * @default 179
   */
  readonly port?: number;
  /** The router's AS number. Required with `address` and with `localWorkloadSelector`. */
  readonly asNumber?: number;
  /**
   * The AS number that the node shows this peer.
   * @default the node's own
   */
  readonly localAsNumber?: number;
  /** Peer with the nodes that match this Calico selector, instead of a router. */
  readonly peerSelector?: string;
  /**
   * Also configure the far end of each session with `peerSelector`. Without it, those nodes need a peer of their own.
   * @default true
   */
  readonly reversePeering?: boolean;
  /** Peer with the node's own pods that match this Calico selector. See `bgp.localWorkloadPeeringIp`. */
  readonly localWorkloadSelector?: string;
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
  /** Pass routes on with their original next hop. It excludes `nextHopMode`. */
  readonly keepOriginalNextHop?: boolean;
  /**
   * The next hop of the routes that the peer is sent.
   * @default "auto"
   */
  readonly nextHopMode?: CalicoNextHopMode;
  /** The gateway to a router that is not on the node's link. */
  readonly reachableBy?: string;
  /**
   * Ignore the peer's packets if they have come more than this many hops (GTSM, RFC 5082). The peer must do the same.
   * @default 0, which is off
   */
  readonly ttlSecurity?: number;
  /**
   * How long the peer should keep the node's routes while BIRD restarts, such as "5m".
   * @default "120s"
   */
  readonly maxRestartTime?: string;
  /**
   * The time between keepalives, such as "10s". From Calico 3.32.
   * @default a third of the session's hold time
   */
  readonly keepaliveTime?: string;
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
  localAsNumber: asNumber.optional(),
  peerSelector: anySelector.optional(),
  reversePeering: flag.optional(),
  localWorkloadSelector: anySelector.optional(),
  password: input(bgpPassword).optional(),
  sourceAddress: z.enum(CalicoSourceAddress).optional(),
  filters: z.array(dnsSubdomain).optional(),
  numAllowedLocalAsNumbers: allowedLocalAsNumbers.optional(),
  keepOriginalNextHop: flag.optional(),
  nextHopMode: z.enum(CalicoNextHopMode).optional(),
  reachableBy: ipAddress().optional(),
  ttlSecurity: integer(0, 255).optional(),
  maxRestartTime: duration.optional(),
  keepaliveTime: duration.optional(),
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

export const peerShape: Shape<CalicoPeerArgs> = object({
  ...nodePeerShape.fields,
  nodeSelector: anySelector.optional(),
});
