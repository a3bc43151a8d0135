import type { Input } from "@pulumi/pulumi";
import { dnsSubdomain, hostAddress, ipAddress } from "../../core/fields";
import { type HostOptions, hostOptionsShape } from "../../core/hosts";
import { labelsShape } from "../../core/manifests/labels";
import { input, object, record, type Shape } from "../../core/shape";
import { asNumber } from "../rules/upstream/fields";
import { type CalicoNodePeerArgs, nodePeerShape } from "./peers";

/** What is special about one node. Its key is its name in `kubectl get nodes`. */
export interface CalicoNodeArgs extends HostOptions {
  /** The address or DNS name to log in to. With it, the host gets calicoctl and the NetworkManager drop-in. */
  readonly host?: Input<string>;
  /** The node's address in the cluster. It is only checked, against the ranges, the routers and the other nodes. */
  readonly address?: Input<string>;
  /**
   * The node's own AS number.
   * @default `bgp.asNumber`
   */
  readonly asNumber?: number;
  /** Routers that only this node peers with. */
  readonly peers?: Record<string, CalicoNodePeerArgs>;
  /** Makes the node a route reflector. It has the form of an IPv4 address: `244.0.0.1`. */
  readonly routeReflectorClusterId?: string;
  /** Labels for the Kubernetes Node, which the selectors of pools and peers see. */
  readonly labels?: Record<string, string>;
}

export const nodeShape: Shape<CalicoNodeArgs> = object({
  host: input(hostAddress).optional(),
  ...hostOptionsShape.fields,
  address: input(ipAddress()).optional(),
  asNumber: asNumber.optional(),
  peers: record(dnsSubdomain, nodePeerShape).optional(),
  routeReflectorClusterId: ipAddress(4).optional(),
  labels: labelsShape.optional(),
});
