import { z } from "zod";
import { flag, integer, interfaceName } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { mtu } from "../fields";

export const MultusBondMode = {
  BalanceRr: "balance-rr",
  ActiveBackup: "active-backup",
  BalanceXor: "balance-xor",
  Broadcast: "broadcast",
  Lacp: "802.3ad",
  BalanceTlb: "balance-tlb",
  BalanceAlb: "balance-alb",
} as const;
export type MultusBondMode = (typeof MultusBondMode)[keyof typeof MultusBondMode];

export const MultusBondHashPolicy = {
  Layer2: "layer2",
  Layer2And3: "layer2+3",
  Layer3And4: "layer3+4",
  Encap2And3: "encap2+3",
  Encap3And4: "encap3+4",
  VlanAndSourceMac: "vlan+srcmac",
} as const;
export type MultusBondHashPolicy = (typeof MultusBondHashPolicy)[keyof typeof MultusBondHashPolicy];

/**
 * Bonds several interfaces into one. You install the `bond` plugin yourself.
 * @example { mode: "active-backup", links: ["net1", "net2"], linksInContainer: true }
 */
export interface MultusBondArgs {
  /** How the links share the traffic. "active-backup" needs no configuration on the switch. */
  readonly mode: MultusBondMode;
  /**
   * Two or more NICs of the node, which move into the pod. With `linksInContainer`, these are interfaces of the pod.
   */
  readonly links: string[];
  /** Set this if `links` names interfaces that earlier attachments have made in the pod. */
  readonly linksInContainer?: boolean;
  /**
   * The time between checks of each link's carrier, in milliseconds. With 0, the bond never notices a dead link.
   * @default 100
   */
  readonly miimon?: number;
  /**
   * How "active-backup" assigns MAC addresses. With 0, all links get the bond's address. With 1, the bond takes the
   * address of its active link. With 2, only the active link gets the bond's address.
   * @default 0
   */
  readonly failOverMac?: number;
  /**
   * The bond's MTU. Every link's MTU must be at least as large.
   * @default 1500
   */
  readonly mtu?: number;
  /** Also delivers the frames that arrive on an inactive link. */
  readonly allSlavesActive?: boolean;
  /**
   * For "balance-tlb" and "balance-alb": moves flows between the links by their load.
   * @default true
   */
  readonly tlbDynamicLb?: boolean;
  /**
   * The headers that choose a packet's link.
   * @default "layer2"
   */
  readonly xmitHashPolicy?: MultusBondHashPolicy;
}

export const bondShape: Shape<MultusBondArgs> = object({
  mode: z.enum(MultusBondMode),
  links: z.array(interfaceName),
  linksInContainer: flag.optional(),
  miimon: integer(0, 2 ** 31 - 1).optional(),
  failOverMac: integer(0, 2).optional(),
  mtu: mtu.optional(),
  allSlavesActive: flag.optional(),
  tlbDynamicLb: flag.optional(),
  xmitHashPolicy: z.enum(MultusBondHashPolicy).optional(),
});
