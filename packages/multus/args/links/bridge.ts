import { z } from "zod";
import { flag, integer, interfaceName } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { dnsShape, type MultusDnsArgs } from "../dns";
import { mtu, resourceName, vlanId } from "../fields";

export const MultusMasqueradeBackend = { Iptables: "iptables", Nftables: "nftables" } as const;
export type MultusMasqueradeBackend = (typeof MultusMasqueradeBackend)[keyof typeof MultusMasqueradeBackend];

/** One VLAN (`id`), or a range of VLANs (`minID` and `maxID`). */
export interface MultusVlanTrunkArgs {
  /** A single VLAN. */
  readonly id?: number;
  /** The first VLAN of the range. */
  readonly minID?: number;
  /** The last VLAN of the range. */
  readonly maxID?: number;
}

const vlanTrunkShape: Shape<MultusVlanTrunkArgs> = object({
  id: vlanId.optional(),
  minID: vlanId.optional(),
  maxID: vlanId.optional(),
});

/** A port on a Linux bridge of the pod's node. The plugin creates the bridge if it is missing. */
export interface MultusBridgeArgs {
  /** The bridge's name. Required, since the plugin's default is the primary network's bridge. */
  readonly bridge: string;
  /** Gives the bridge the gateway's address. */
  readonly isGateway?: boolean;
  /** Gives the bridge the gateway's address, and gives the pod a default route through the bridge. */
  readonly isDefaultGateway?: boolean;
  /** Replaces the bridge's address if it differs from the gateway's. */
  readonly forceAddress?: boolean;
  /** Masquerades the pod's traffic to destinations outside the subnet. */
  readonly ipMasq?: boolean;
  /** Whether the rules of `ipMasq` are written with iptables or nftables. */
  readonly ipMasqBackend?: MultusMasqueradeBackend;
  /** The MTU of the bridge and of the pod's interface. */
  readonly mtu?: number;
  /** Lets the bridge send a pod's frames back to the same pod. Cannot be combined with `promiscMode`. */
  readonly hairpinMode?: boolean;
  /** Makes the bridge promiscuous. Cannot be combined with `hairpinMode`. */
  readonly promiscMode?: boolean;
  /** The port's untagged VLAN; 0 for none. */
  readonly vlan?: number;
  /** The port's tagged VLANs. */
  readonly vlanTrunk?: MultusVlanTrunkArgs[];
  /**
   * Keeps the port in the bridge's default VLAN, beside `vlan` or `vlanTrunk`.
   * @default true
   */
  readonly preserveDefaultVlan?: boolean;
  /** Drops frames from any MAC address but the pod's. */
  readonly macspoofchk?: boolean;
  /** Turns on duplicate address detection. */
  readonly enabledad?: boolean;
  /** Leaves the pod's interface down. Cannot be combined with `ipam`. */
  readonly disableContainerInterface?: boolean;
  /** Keeps pods from reaching each other over the bridge. */
  readonly portIsolation?: boolean;
  /** The resource that steers pods to the nodes with this bridge, such as bridge.network.kubevirt.io/br1. */
  readonly resourceName?: string;
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
}

export const bridgeShape: Shape<MultusBridgeArgs> = object({
  bridge: interfaceName,
  isGateway: flag.optional(),
  isDefaultGateway: flag.optional(),
  forceAddress: flag.optional(),
  ipMasq: flag.optional(),
  ipMasqBackend: z.enum(MultusMasqueradeBackend).optional(),
  mtu: mtu.optional(),
  hairpinMode: flag.optional(),
  promiscMode: flag.optional(),
  vlan: integer(0, 4094).optional(),
  vlanTrunk: z.array(vlanTrunkShape).optional(),
  preserveDefaultVlan: flag.optional(),
  macspoofchk: flag.optional(),
  enabledad: flag.optional(),
  disableContainerInterface: flag.optional(),
  portIsolation: flag.optional(),
  resourceName: resourceName.optional(),
  dns: dnsShape.optional(),
});
