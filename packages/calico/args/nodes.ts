import type { Input } from "@pulumi/pulumi";
import { dnsSubdomain, hostAddress, ipAddress } from "../../core/fields";
import { type HostOptions, hostOptionsShape } from "../../core/hosts";
import { labelsShape } from "../../core/manifests/labels";
import { input, object, record, type Shape } from "../../core/shape";
import { asNumber } from "../rules/upstream/fields";
import { type CalicoNodePeerArgs, nodePeerShape } from "./peers";

/** The settings of one node. Its key must be the name that `kubectl get nodes` shows. */
export interface CalicoNodeArgs extends HostOptions {
  /**
   * The address or DNS name to log in to over SSH. If it is set, `up` checks the host, installs calicoctl there, and
   * keeps NetworkManager away from Calico's interfaces.
   */
  readonly host?: Input<string>;
  /**
   * The node's address in the cluster. It configures nothing, and is only checked for conflicts with the address
   * ranges, the routers and the other nodes.
   */
  readonly address?: Input<string>;
  /**
   * The node's own AS number.
   * @default `bgp.asNumber`
   */
  readonly asNumber?: number;
  /** Routers that only this node peers with. */
  readonly peers?: Record<string, CalicoNodePeerArgs>;
  /** Makes the node a route reflector with this cluster ID, which looks like an IPv4 address: `244.0.0.1`. */
  readonly routeReflectorClusterId?: string;
  /** Labels to put on the Kubernetes Node, for the selectors of pools and peers to match. */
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
