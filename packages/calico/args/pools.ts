import { z } from "zod";
import { cidr, flag, integer } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import { selector } from "../rules/upstream/selector";
import { someOf } from "./fields";

/**
 * How packets between nodes are encapsulated. The cross-subnet modes encapsulate only what leaves the node's subnet.
 */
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

/** An IPPool: a range from which Calico assigns addresses. */
export interface CalicoPoolArgs {
  /**
   * The pool's address range. It cannot change; migrate to a second pool instead. A pool for pods belongs inside
   * `podCidr` or `podCidrV6`. An enabled pool outside them must state `encapsulation` and `natOutgoing`.
   */
  readonly cidr: string;
  /**
   * The prefix length of the address blocks that nodes claim from the pool. It cannot change.
   * @default 26, or 122 for IPv6
   */
  readonly blockSize?: number;
  /**
   * How the pool's packets travel between nodes.
   * @default "vxlan"; "none" for load balancers, a disabled pool outside the pods' range, and the backend "none"
   */
  readonly encapsulation?: CalicoEncapsulation;
  /**
   * Whether to masquerade traffic from this pool to addresses outside all pools.
   * @default true for IPv4 pods, else false
   */
  readonly natOutgoing?: boolean;
  /**
   * Whether Calico stops assigning addresses from the pool. Running pods keep theirs. A disabled pool outside the pods'
   * range exempts traffic to the pool's network from NAT.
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
   * What may get addresses from the pool.
   * @default ["workload", "tunnel"], or ["workload"] with a `namespaceSelector`
   */
  readonly uses?: CalicoPoolUse[];
  /**
   * Whether only pods that ask for this pool in an annotation get its addresses.
   * @default false
   */
  readonly manualAssignment?: boolean;
  /**
   * Whether to keep the pool's routes out of BGP.
   * @default false
   */
  readonly disableBgpExport?: boolean;
  /**
   * Whether to take over an existing IPPool. An adopted pool stays in the cluster when you remove this entry.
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
