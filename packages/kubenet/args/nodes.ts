import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { cidr, flag, hostAddress, integer, port } from "../../core/fields";
import { type HostArgs, hostShape } from "../../core/hosts";
import { input, object, type Shape } from "../../core/shape";
import { index, name } from "./fields";

/** One machine of the mesh. */
export interface KubenetNodeArgs extends HostArgs {
  /**
   * The node's number, unique in the mesh. It gets host number `index` in `tunnelCidr` (its tunnel address) and in each
   * of its zones.
   */
  readonly index: number;
  /**
   * The subnet of its pods, inside the mesh's `podCidr`. Set it to follow `Node.spec.podCIDR`.
   * @default slice `index` of the mesh's `podCidr`
   */
  readonly podCidr?: string;
  /**
   * The IPv6 subnet of its pods, inside the mesh's `podCidrV6`.
   * @default /64 number `index` of the mesh's `podCidrV6`
   */
  readonly podCidrV6?: string;
  /**
   * Where the others dial its tunnel: an IPv4 or IPv6 address, or a DNS name, which they keep resolving.
   * @default the address of the host's default route
   */
  readonly endpoint?: Input<string>;
  /**
   * The UDP port that the others dial, where a router forwards another one.
   * @default the node's `listenPort`
   */
  readonly endpointPort?: number;
  /**
   * The UDP port of this node's tunnel.
   * @default the mesh's `listenPort`
   */
  readonly listenPort?: number;
  /**
   * Nobody can dial this node: it dials out, and keeps the way back open.
   * @default false
   */
  readonly behindNat?: boolean;
  /** A node that is not `behindNat`. It carries this node's traffic to those that it has no direct path to. */
  readonly relay?: string;
  /**
   * In place of `relay`: several, in order of preference. A pair takes the first one that both ends reach, and moves by
   * itself when that changes.
   * @example ["cloud1", "cloud2"]
   */
  readonly relays?: string[];
  /** Nodes of one site tunnel over their `siteEndpoint`s, whether or not they are `behindNat`. */
  readonly site?: string;
  /**
   * Where the nodes of its site dial this one, at its `listenPort`.
   * @default the address of the host's default route
   */
  readonly siteEndpoint?: Input<string>;
  /**
   * Networks behind this node, which every pod can then reach.
   * @example ["192.168.7.0/24"]
   */
  readonly routes?: string[];
  /**
   * Change it to replace the node's key.
   * @default 1
   */
  readonly keyVersion?: number;
  /**
   * With `adopt`: this host stays with the Ansible role, or goes back to it. The mesh only reads its public key.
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
