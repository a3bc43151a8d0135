import { z } from "zod";
import { cidr, flag, integer } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { selector } from "../rules/upstream/selector";
import { someOf } from "./fields";

/** How packets between nodes are wrapped. The cross-subnet modes wrap only what leaves the node's subnet. */
export const CalicoEncapsulation = {
  Ipip: "ipip",
  IpipCrossSubnet: "ipipCrossSubnet",
  Vxlan: "vxlan",
  VxlanCrossSubnet: "vxlanCrossSubnet",
  None: "none",
} as const;
export type CalicoEncapsulation = (typeof CalicoEncapsulation)[keyof typeof CalicoEncapsulation];

/** What takes addresses from a pool. */
export const CalicoPoolUse = { Workload: "workload", Tunnel: "tunnel", LoadBalancer: "loadBalancer" } as const;
export type CalicoPoolUse = (typeof CalicoPoolUse)[keyof typeof CalicoPoolUse];

/** An IPPool. */
export interface CalicoPoolArgs {
  /**
   * It cannot change: migrate to a second pool. A pool of pods belongs inside `podCidr` or `podCidrV6`; one that is
   * outside must state its `encapsulation` and `natOutgoing`.
   */
  readonly cidr: string;
  /**
   * The prefix length of the blocks that nodes claim. It cannot change either.
   * @default 26, or 122 for IPv6
   */
  readonly blockSize?: number;
  /**
   * How the pool's packets travel between nodes.
   * @default "vxlan"; "none" for load balancers, a disabled pool outside the pods' range, and the backend "none"
   */
  readonly encapsulation?: CalicoEncapsulation;
  /**
   * Masquerade what leaves the pools.
   * @default true for IPv4 pods, else false
   */
  readonly natOutgoing?: boolean;
  /**
   * Give out no more addresses. Running pods keep theirs. Outside the pods' range, a disabled pool stands for
   * another network, and keeps the traffic to it out of NAT.
   * @default false
   */
  readonly disabled?: boolean;
  /**
   * The nodes that use this pool, as a Calico selector: `rack == 'a'`.
   * @default "all()"
   */
  readonly nodeSelector?: string;
  /** The namespaces that use this pool, as a Calico selector. */
  readonly namespaceSelector?: string;
  /**
   * What takes addresses from the pool.
   * @default ["workload", "tunnel"], or ["workload"] with a `namespaceSelector`
   */
  readonly uses?: CalicoPoolUse[];
  /**
   * Give addresses only to pods that ask for this pool by annotation.
   * @default false
   */
  readonly manualAssignment?: boolean;
  /**
   * Keep the pool's routes out of BGP.
   * @default false
   */
  readonly disableBgpExport?: boolean;
  /**
   * The pool exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const poolShape: Shape<CalicoPoolArgs> = object({
  cidr: cidr(),
  blockSize: integer(0, 128).optional(),
  encapsulation: z.enum(CalicoEncapsulation).optional(),
  natOutgoing: flag.optional(),
  disabled: flag.optional(),
  nodeSelector: selector.optional(),
  namespaceSelector: selector.optional(),
  uses: someOf(z.enum(CalicoPoolUse)).optional(),
  manualAssignment: flag.optional(),
  disableBgpExport: flag.optional(),
  adopt: flag.optional(),
});
