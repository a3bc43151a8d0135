// The links that hang off a NIC of the node.
import { z } from "zod";
import { flag, interfaceName } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { dnsShape, type MultusDnsArgs } from "../dns";
import { count, mac, mtu, resourceName, vlanId } from "../fields";

export const MultusMacvlanMode = { Bridge: "bridge", Private: "private", Vepa: "vepa", Passthru: "passthru" } as const;
export type MultusMacvlanMode = (typeof MultusMacvlanMode)[keyof typeof MultusMacvlanMode];

export const MultusIpvlanMode = { L2: "l2", L3: "l3", L3s: "l3s" } as const;
export type MultusIpvlanMode = (typeof MultusIpvlanMode)[keyof typeof MultusIpvlanMode];

/** Options of the links that are built on a NIC of the node. */
export interface MultusMasterArgs {
  /**
   * The node's NIC.
   * @default the NIC of the node's default route
   */
  readonly master?: string;
  /** Puts the pods on this VLAN of `master`. For macvlan and ipvlan the node gets a VLAN link that survives a reboot. */
  readonly vlanId?: number;
  /**
   * The MTU of the pod's interface.
   * @default the master's, which is also the most that it can be
   */
  readonly mtu?: number;
  /** Set this if `master` names an interface that an earlier attachment has made in the pod. */
  readonly linkInContainer?: boolean;
  /** A device plugin's resource that each pod takes along with the interface, such as a share of the NIC's RDMA device. */
  readonly resourceName?: string;
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
}

const masterShape: Shape<MultusMasterArgs> = object({
  master: interfaceName.optional(),
  mtu: mtu.optional(),
  linkInContainer: flag.optional(),
  vlanId: vlanId.optional(),
  resourceName: resourceName.optional(),
  dns: dnsShape.optional(),
});

/** Each pod gets a MAC address of its own on the node's LAN. The node itself cannot reach its pods over it. */
export interface MultusMacvlanArgs extends MultusMasterArgs {
  /**
   * How pods on the same node reach each other: directly ("bridge"), through the switch ("vepa"), or not at all
   * ("private"). "passthru" gives the NIC to a single pod.
   * @default "bridge"
   */
  readonly mode?: MultusMacvlanMode;
  /** A fixed MAC address for a single pod. To give each pod its own, use `mac` in `podAnnotations`. */
  readonly mac?: string;
  /** The length of the broadcast queue. */
  readonly bcqueuelen?: number;
}

export const macvlanShape: Shape<MultusMacvlanArgs> = object({
  ...masterShape.fields,
  mode: z.enum(MultusMacvlanMode).optional(),
  mac: mac.optional(),
  bcqueuelen: count.optional(),
});

/** Pods share the NIC's MAC address. Use this on networks that allow only one MAC address per port. */
export interface MultusIpvlanArgs extends MultusMasterArgs {
  /**
   * "l2" joins the LAN. "l3" is routed, so the LAN needs routes to the pods; "l3s" also passes the node's firewall.
   * @default "l2"
   */
  readonly mode?: MultusIpvlanMode;
}

export const ipvlanShape: Shape<MultusIpvlanArgs> = object({
  ...masterShape.fields,
  mode: z.enum(MultusIpvlanMode).optional(),
});

/** The pod gets the VLAN interface itself, so only one such pod fits on a node. For more pods, use `macvlan.vlanId`. */
export interface MultusVlanArgs extends MultusMasterArgs {
  /** The VLAN of `master`, from 1 to 4094. */
  readonly vlanId: number;
}

export const vlanShape: Shape<MultusVlanArgs> = object({ ...masterShape.fields, vlanId });
