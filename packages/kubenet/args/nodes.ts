import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { cidr, flag, hostAddress, integer, port } from "../../core/fields";
import { type HostArgs, hostShape } from "../../core/hosts";
import { input, object, type Shape } from "../../core/shape";
import { index, name } from "./fields";

/** One machine of the mesh. */
export interface KubenetNodeArgs extends HostArgs {
  /**
   * The node's number, from 1 up and unique in the mesh. It selects the node's slice of the mesh's `podCidr`, and its
   * host address in the tunnel network and in each of its zones.
   */
  readonly index: number;
  /**
   * The subnet of the node's pods, inside the mesh's `podCidr`. Set it to keep an existing `Node.spec.podCIDR`.
   * @default the slice of the mesh's `podCidr` numbered by `index`
   */
  readonly podCidr?: string;
  /**
   * The IPv6 subnet of the node's pods, inside the mesh's `podCidrV6`.
   * @default the /64 of the mesh's `podCidrV6` numbered by `index`
   */
  readonly podCidrV6?: string;
  /**
   * The IP address or DNS name at which other nodes reach this node's WireGuard port. Hosts resolve a name again every
   * 15 seconds.
   * @default the host's own address on its default route
   */
  readonly endpoint?: Input<string>;
  /**
   * The UDP port that other nodes connect to. Set it if a router forwards a different port to the node's `listenPort`.
   * @default the node's `listenPort`
   */
  readonly endpointPort?: number;
  /**
   * The UDP port on which WireGuard listens on this node.
   * @default the mesh's `listenPort`
   */
  readonly listenPort?: number;
  /**
   * Says that other nodes cannot connect to this node. The node opens its tunnels itself, and keeps them open with
   * keepalive packets.
   * @default false
   */
  readonly behindNat?: boolean;
  /**
   * The name of the node that forwards traffic between this node and others that are also `behindNat`. The relay must
   * not be `behindNat` itself.
   */
  readonly relay?: string;
  /**
   * Several relays in order of preference, as an alternative to `relay`. Two nodes use the first relay that both can
   * reach, and fail over without an `up`.
   * @example ["cloud1", "cloud2"]
   */
  readonly relays?: string[];
  /**
   * A name for the private network that this node is in. Nodes with the same `site` tunnel directly between their
   * `siteEndpoint` addresses, even if they are `behindNat`.
   */
  readonly site?: string;
  /**
   * The IP address or DNS name at which nodes of the same `site` reach this node's `listenPort`.
   * @default the host's own address on its default route
   */
  readonly siteEndpoint?: Input<string>;
  /**
   * Networks behind this node, such as its LAN. All pods and external peers can reach them through this node.
   * @example ["192.168.7.0/24"]
   */
  readonly routes?: string[];
  /**
   * Change this number to replace the node's WireGuard key.
   * @default 1
   */
  readonly keyVersion?: number;
  /**
   * Leaves this host with the kubenet Ansible role, or hands it back to the role. The mesh only reads the host's public
   * key. Requires `adopt`.
   * @default false
   */
  readonly leaveToAnsible?: boolean;
}

export const nodeShape: Shape<KubenetNodeArgs> = object({
  ...hostShape.fields,
  index,
  podCidr: cidr(4).optional(),
  podCidrV6: cidr(6).optional(),
  endpoint: input(hostAddress).optional(),
  endpointPort: port.optional(),
  listenPort: port.optional(),
  behindNat: flag.optional(),
  relay: name.optional(),
  relays: z.array(name).optional(),
  site: name.optional(),
  siteEndpoint: input(hostAddress).optional(),
  routes: z.array(cidr()).optional(),
  keyVersion: integer(1, Number.MAX_SAFE_INTEGER).optional(),
  leaveToAnsible: flag.optional(),
});
