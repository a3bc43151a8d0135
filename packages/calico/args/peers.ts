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

/**
 * The next hop of the routes that a node sends to a peer: the one that BGP chooses, the node itself, or the original
 * one.
 */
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
   * The AS number that the node presents to this peer.
   * @default the node's own
   */
  readonly localAsNumber?: number;
  /** Peer with the nodes that match this Calico selector, instead of a router. */
  readonly peerSelector?: string;
  /**
   * With `peerSelector`, whether to configure the other end of each session too. With false, the selected nodes need
   * their own peer entry.
   * @default true
   */
  readonly reversePeering?: boolean;
  /** Peer with the node's own pods that match this Calico selector. See `bgp.localWorkloadPeeringIp`. */
  readonly localWorkloadSelector?: string;
  /** The session's password. It is kept in a Secret. */
  readonly password?: Input<string>;
  /**
   * The source address that the node uses for the session.
   * @default "useNodeIp"
   */
  readonly sourceAddress?: CalicoSourceAddress;
  /** The filters for this peer's routes, as keys of `bgp.filters`. They apply in this order. */
  readonly filters?: string[];
  /** How often the local AS number may occur in a received path. */
  readonly numAllowedLocalAsNumbers?: number;
  /** Whether to pass routes on with their original next hop. Set either this or `nextHopMode`. */
  readonly keepOriginalNextHop?: boolean;
  /**
   * The next hop of the routes that the node sends to this peer.
   * @default "auto"
   */
  readonly nextHopMode?: CalicoNextHopMode;
  /** The gateway through which the node reaches a router that is not on its own link. */
  readonly reachableBy?: string;
  /**
   * Ignore the peer's packets if they have travelled more than this many hops (GTSM, RFC 5082). The peer must enable
   * GTSM too.
   * @default 0, which is off
   */
  readonly ttlSecurity?: number;
  /**
   * How long the peer should keep the node's routes while BIRD restarts, such as "5m".
   * @default "120s"
   */
  readonly maxRestartTime?: string;
  /**
   * The time between keepalives, such as "10s". Requires Calico 3.32.
   * @default a third of the session's hold time
   */
  readonly keepaliveTime?: string;
  /**
   * Whether `up` fails if one of this peer's sessions is not established. With false, `up` only warns. The check is
   * part of `verify`.
   * @default false
   */
  readonly required?: boolean;
  /**
   * The BGPPeer's name.
   * @default its key, or `<node>-<key>`; when adopted, Kubespray's `global-<address>` or `<node>-<address>`
   */
  readonly objectName?: string;
  /**
   * Whether to take over an existing BGPPeer. An adopted peer stays in the cluster when you remove this entry.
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

/** A BGPPeer for all nodes, or for the nodes that `nodeSelector` matches. */
export interface CalicoPeerArgs extends CalicoNodePeerArgs {
  /**
   * The nodes that connect to this peer, as a Calico selector such as `rack == 'a'`.
   * @default all nodes
   */
  readonly nodeSelector?: string;
}

export const peerShape: Shape<CalicoPeerArgs> = object({
  ...nodePeerShape.fields,
  nodeSelector: anySelector.optional(),
});
