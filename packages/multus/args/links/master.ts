// The links that hang off a NIC of the node.
import { z } from "zod";
import { flag, interfaceName } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { count, mac, mtu, resourceName, vlanId } from "../fields";
import { dnsShape, type MultusDnsArgs } from "../ipam";

export const MultusMacvlanMode = { Bridge: "bridge", Private: "private", Vepa: "vepa", Passthru: "passthru" } as const;
export type MultusMacvlanMode = (typeof MultusMacvlanMode)[keyof typeof MultusMacvlanMode];

export const MultusIpvlanMode = { L2: "l2", L3: "l3", L3s: "l3s" } as const;
export type MultusIpvlanMode = (typeof MultusIpvlanMode)[keyof typeof MultusIpvlanMode];

/** An interface that hangs off a NIC of the node. */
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
  /** `master` names an interface of the pod, made by an earlier attachment. */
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
   * How pods of one node meet: directly ("bridge"), by the switch ("vepa") or not ("private"). "passthru" takes one pod.
   * @default "bridge"
   */
  readonly mode?: MultusMacvlanMode;
  /** A fixed address, which suits exactly one pod. `podAnnotations` gives each pod its own. */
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

/** Pods share the NIC's MAC address, for networks that allow one address a port. */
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

/** The pod gets a VLAN link itself, so a node has room for one such pod. `macvlan.vlanId` has room for many. */
export interface MultusVlanArgs extends MultusMasterArgs {
  /** The VLAN of `master`, from 1 to 4094. */
  readonly vlanId: number;
}

export const vlanShape: Shape<MultusVlanArgs> = object({ ...masterShape.fields, vlanId });
