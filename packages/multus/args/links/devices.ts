// The links that move a device into the pod.
import { z } from "zod";
import { absolutePath, flag, integer, interfaceName, matching } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { count, mac, mtu, pciAddress, resourceName } from "../fields";

export const MultusVlanProtocol = { Dot1q: "802.1q", Dot1ad: "802.1ad" } as const;
export type MultusVlanProtocol = (typeof MultusVlanProtocol)[keyof typeof MultusVlanProtocol];

export const MultusLinkState = { Auto: "auto", Enable: "enable", Disable: "disable" } as const;
export type MultusLinkState = (typeof MultusLinkState)[keyof typeof MultusLinkState];

export const MultusSriovLogLevel = {
  Debug: "debug",
  Info: "info",
  Warning: "warning",
  Error: "error",
  Panic: "panic",
} as const;
export type MultusSriovLogLevel = (typeof MultusSriovLogLevel)[keyof typeof MultusSriovLogLevel];

const deviceFolder = matching(
  /^\/sys\/devices\/[\w:./@+-]+$/,
  "is not a device's folder. Give one under /sys/devices/.",
);

/**
 * Moves a whole NIC into the pod. Set exactly one key, or none if the attachment's `capabilities` has "deviceID" and each
 * pod's annotation names its NIC.
 */
export interface MultusHostDeviceArgs {
  /** The NIC's name. */
  readonly device?: string;
  /** The NIC's MAC address. */
  readonly hwaddr?: string;
  /** The NIC's folder under /sys/devices. */
  readonly kernelpath?: string;
  /** The NIC's PCI address, such as 0000:3d:00.1. */
  readonly pciBusID?: string;
  /** The device plugin's resource, which chooses a NIC for each pod. */
  readonly resourceName?: string;
}

export const hostDeviceShape: Shape<MultusHostDeviceArgs> = object({
  device: interfaceName.optional(),
  hwaddr: mac.optional(),
  kernelpath: deviceFolder.optional(),
  pciBusID: pciAddress.optional(),
  resourceName: resourceName.optional(),
});

/** An SR-IOV virtual function. You install the `sriov` plugin and its device plugin yourself. */
export interface MultusSriovArgs {
  /** The device plugin's resource, such as example.com/fast_nics. Set this or `deviceID`. */
  readonly resourceName?: string;
  /** The PCI address of one virtual function. */
  readonly deviceID?: string;
  /** The virtual function's VLAN, or 0 for none. */
  readonly vlan?: number;
  /** The priority in the VLAN tag, from 0 to 7. Needs `vlan`. */
  readonly vlanQoS?: number;
  /**
   * The kind of VLAN tag. Needs `vlan`.
   * @default "802.1q"
   */
  readonly vlanProto?: MultusVlanProtocol;
  /** A fixed MAC address. Every pod would get the same one, so use it for a single pod. */
  readonly mac?: string;
  /** The guaranteed transmit rate in Mbit/s, or 0 for no guarantee. */
  readonly minTxRate?: number;
  /** The highest transmit rate in Mbit/s, or 0 for no limit. */
  readonly maxTxRate?: number;
  /** Drops frames from any MAC address but the function's. */
  readonly spoofchk?: boolean;
  /** Lets the pod change the function's MAC address and make it promiscuous. */
  readonly trust?: boolean;
  /** Forces the link up or down. With "auto", the link follows the state of the physical NIC. */
  readonly linkState?: MultusLinkState;
  /**
   * How much the plugin logs.
   * @default "info"
   */
  readonly logLevel?: MultusSriovLogLevel;
  /**
   * A file on each node for the plugin's log.
   * @default the container runtime's log
   */
  readonly logFile?: string;
}

export const sriovShape: Shape<MultusSriovArgs> = object({
  resourceName: resourceName.optional(),
  deviceID: pciAddress.optional(),
  vlan: integer(0, 4094).optional(),
  vlanQoS: integer(0, 7).optional(),
  vlanProto: z.enum(MultusVlanProtocol).optional(),
  mac: mac.optional(),
  minTxRate: count.optional(),
  maxTxRate: count.optional(),
  spoofchk: flag.optional(),
  trust: flag.optional(),
  linkState: z.enum(MultusLinkState).optional(),
  logLevel: z.enum(MultusSriovLogLevel).optional(),
  logFile: absolutePath.optional(),
});

/**
 * A tap device on a NIC's LAN, for a virtual machine in the pod. The device gets no address. You install the `macvtap`
 * plugin and its device plugin yourself, and name the NIC in the device plugin's settings.
 */
export interface MultusMacvtapArgs {
  /** The device plugin's resource, such as macvtap.network.kubevirt.io/eno2. */
  readonly resourceName: string;
  /**
   * The MTU of the pod's interface.
   * @default the NIC's, which is also the most that it can be
   */
  readonly mtu?: number;
  /** Receives frames for any MAC address. */
  readonly promiscMode?: boolean;
  /**
   * The id of the user who owns the device's file.
   * @default 107, which is KubeVirt's
   */
  readonly owner?: number;
  /**
   * The id of the file's group.
   * @default 107
   */
  readonly group?: number;
}

export const macvtapShape: Shape<MultusMacvtapArgs> = object({
  resourceName,
  mtu: mtu.optional(),
  promiscMode: flag.optional(),
  owner: count.optional(),
  group: count.optional(),
});
