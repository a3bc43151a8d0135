// The options of each plugin, under the plugin's own names but for the few that it writes in snake case.
import { z } from "zod";
import { absolutePath, flag, integer, interfaceName, ipAddress, matching, nonEmptyText } from "../../core/fields";
import { object, record, type Shape } from "../../core/shape";
import { count, mac } from "./fields";

export const MultusMacvlanMode = { Bridge: "bridge", Private: "private", Vepa: "vepa", Passthru: "passthru" } as const;
export type MultusMacvlanMode = (typeof MultusMacvlanMode)[keyof typeof MultusMacvlanMode];

export const MultusIpvlanMode = { L2: "l2", L3: "l3", L3s: "l3s" } as const;
export type MultusIpvlanMode = (typeof MultusIpvlanMode)[keyof typeof MultusIpvlanMode];

export const MultusMasqueradeBackend = { Iptables: "iptables", Nftables: "nftables" } as const;
export type MultusMasqueradeBackend = (typeof MultusMasqueradeBackend)[keyof typeof MultusMasqueradeBackend];

export const MultusVlanProtocol = { Dot1q: "802.1q", Dot1ad: "802.1ad" } as const;
export type MultusVlanProtocol = (typeof MultusVlanProtocol)[keyof typeof MultusVlanProtocol];

export const MultusLinkState = { Auto: "auto", Enable: "enable", Disable: "disable" } as const;
export type MultusLinkState = (typeof MultusLinkState)[keyof typeof MultusLinkState];

const mtu = integer(68, 65535);
const vlanId = integer(1, 4094);

const pciAddress = matching(
  /^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$/,
  "is not a PCI address. Write it like 0000:3d:00.1.",
);

const resourceName = matching(
  /^[a-z0-9][a-z0-9.-]*\/\w[\w.-]{0,62}$/,
  "is not a device plugin's resource. Write it like example.com/fast_nics.",
);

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
}

const masterShape: Shape<MultusMasterArgs> = object({
  master: interfaceName.optional(),
  mtu: mtu.optional(),
  linkInContainer: flag.optional(),
  vlanId: vlanId.optional(),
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

/** One VLAN (`id`), or a run of them (`minID` and `maxID`). */
export interface MultusVlanTrunkArgs {
  /** A single VLAN. */
  readonly id?: number;
  /** The first of the run. */
  readonly minID?: number;
  /** The last of the run. */
  readonly maxID?: number;
}

const vlanTrunkShape: Shape<MultusVlanTrunkArgs> = object({
  id: vlanId.optional(),
  minID: vlanId.optional(),
  maxID: vlanId.optional(),
});

/** A Linux bridge on each node, made if it is missing. */
export interface MultusBridgeArgs {
  /** The bridge's name. Required, since the plugin's default is the primary network's bridge. */
  readonly bridge: string;
  /** Gives the bridge the gateway's address. */
  readonly isGateway?: boolean;
  /** As `isGateway`, and gives the pod a default route through it. */
  readonly isDefaultGateway?: boolean;
  /** Replaces another address that the bridge has. */
  readonly forceAddress?: boolean;
  /** Masquerades what leaves the subnet. */
  readonly ipMasq?: boolean;
  /** What writes the rules of `ipMasq`. */
  readonly ipMasqBackend?: MultusMasqueradeBackend;
  /** The MTU of the bridge and of the pod's interface. */
  readonly mtu?: number;
  /** Lets a pod's frames return to it. Excludes `promiscMode`. */
  readonly hairpinMode?: boolean;
  /** Makes the bridge promiscuous. Excludes `hairpinMode`. */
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
  /** Leaves the pod's interface down. Excludes `ipam`. */
  readonly disableContainerInterface?: boolean;
  /** Keeps pods from reaching each other over the bridge. */
  readonly portIsolation?: boolean;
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
});

const deviceFolder = matching(
  /^\/sys\/devices\/[\w:./@+-]+$/,
  "is not a device's folder. Give one under /sys/devices/.",
);

/** Moves a whole NIC into the pod. Set exactly one key. */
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

/** A virtual function. The `sriov` plugin and its device plugin are installed apart. */
export interface MultusSriovArgs {
  /** The device plugin's resource, such as example.com/fast_nics. Set this or `deviceID`. */
  readonly resourceName?: string;
  /** The PCI address of one virtual function. */
  readonly deviceID?: string;
  /** 0 for none. */
  readonly vlan?: number;
  /** 0 to 7. Needs `vlan`. */
  readonly vlanQoS?: number;
  /**
   * The kind of VLAN tag. "802.1ad" needs `vlan`.
   * @default "802.1q"
   */
  readonly vlanProto?: MultusVlanProtocol;
  /** A fixed address, which suits exactly one pod. */
  readonly mac?: string;
  /** In Mbit/s; 0 for no guarantee. */
  readonly minTxRate?: number;
  /** In Mbit/s; 0 for no limit. */
  readonly maxTxRate?: number;
  /** Drops frames from any MAC address but the function's. */
  readonly spoofchk?: boolean;
  /** Lets the pod change the function's MAC address and make it promiscuous. */
  readonly trust?: boolean;
  /** Holds the link up or down; "auto" follows the NIC's. */
  readonly linkState?: MultusLinkState;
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
});

/** A flannel network that is not the primary one. flannel runs apart, and brings its own addresses. */
export interface MultusFlannelArgs {
  /**
   * Where that flannel writes the node's subnet.
   * @default "/run/flannel/subnet.env"
   */
  readonly subnetFile?: string;
  /**
   * Where the plugin keeps what it needs in order to remove a pod.
   * @default "/var/lib/cni/flannel"
   */
  readonly dataDir?: string;
  /**
   * The bridge that pods join on each node.
   * @default "cni0"
   */
  readonly bridge?: string;
  /** Gives the pod a default route through flannel. */
  readonly isDefaultGateway?: boolean;
  /** Lets a pod's frames return to it. */
  readonly hairpinMode?: boolean;
}

export const flannelShape: Shape<MultusFlannelArgs> = object({
  subnetFile: absolutePath.optional(),
  dataDir: absolutePath.optional(),
  bridge: interfaceName.optional(),
  isDefaultGateway: flag.optional(),
  hairpinMode: flag.optional(),
});

/** Any other plugin. */
export interface MultusRawArgs {
  /** A CNI configuration or a list of plugins, as JSON text. Its parts of a known type are checked like typed ones. */
  readonly config: string;
  /** The device plugin's resource, if the plugin takes a device. */
  readonly resourceName?: string;
}

export const rawShape: Shape<MultusRawArgs> = object({ config: z.string(), resourceName: resourceName.optional() });

const sysctlKey = matching(
  /^net([./][\w-]+)+$/,
  "is not a network sysctl. A pod can set only keys like net.ipv4.conf.IFNAME.arp_notify.",
);

/** Changes the interface once it is made. */
export interface MultusTuningArgs {
  /** Keys under `net.`, in which IFNAME stands for the interface. */
  readonly sysctl?: Record<string, string>;
  /** A fixed address, which suits exactly one pod. */
  readonly mac?: string;
  /** The interface's MTU. */
  readonly mtu?: number;
  /** Receives frames for any MAC address. */
  readonly promisc?: boolean;
  /** Receives all multicast frames. */
  readonly allmulti?: boolean;
  /** The length of the transmit queue, in packets. */
  readonly txQLen?: number;
  /** Where the former values are kept. */
  readonly dataDir?: string;
}

export const tuningShape: Shape<MultusTuningArgs> = object({
  sysctl: record(sysctlKey, nonEmptyText).optional(),
  mac: mac.optional(),
  mtu: mtu.optional(),
  promisc: flag.optional(),
  allmulti: flag.optional(),
  txQLen: count.optional(),
  dataDir: absolutePath.optional(),
});

/** Source-based routing: what is sent from the interface's address leaves by that interface. */
export interface MultusSbrArgs {
  /**
   * A table that you fill yourself: the plugin then only adds the rule, and moves no route. Excludes the other keys.
   * @default the first free table from 100, which gets the interface's routes
   */
  readonly table?: number;
  /** The table's default routes, one for each family. Needs plugins newer than 1.9.1. */
  readonly gateways?: string[];
  /** Keeps the subnet's routes in the main table, with the interface as their source. Needs plugins newer than 1.9.1. */
  readonly addSourceHints?: boolean;
}

export const sbrShape: Shape<MultusSbrArgs> = object({
  table: integer(1, 2 ** 31 - 1).optional(),
  gateways: z.array(ipAddress()).optional(),
  addSourceHints: flag.optional(),
});
