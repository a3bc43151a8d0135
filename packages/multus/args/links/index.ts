// The plugins that make an interface. Their options have the plugin's own names, in camel case.
import { object, type Shape } from "../../../core/shape";
import { bondShape, type MultusBondArgs } from "./bond";
import { bridgeShape, type MultusBridgeArgs } from "./bridge";
import {
  hostDeviceShape,
  macvtapShape,
  type MultusHostDeviceArgs,
  type MultusMacvtapArgs,
  type MultusSriovArgs,
  sriovShape,
} from "./devices";
import { flannelShape, type MultusFlannelArgs } from "./flannel";
import {
  ipvlanShape,
  macvlanShape,
  type MultusIpvlanArgs,
  type MultusMacvlanArgs,
  type MultusVlanArgs,
  vlanShape,
} from "./master";
import { type MultusOvsArgs, ovsShape } from "./ovs";
import { type MultusPtpArgs, ptpShape } from "./ptp";
import { type MultusRawArgs, rawShape } from "./raw";

/** The CNI plugin that makes an attachment's interface. Set exactly one key. */
export interface MultusLinkArgs {
  /** Gives the pod its own MAC address on a NIC's LAN. */
  readonly macvlan?: MultusMacvlanArgs;
  /** Gives the pod an IP address behind the NIC's MAC address. */
  readonly ipvlan?: MultusIpvlanArgs;
  /** Connects the pod to a Linux bridge on its node. */
  readonly bridge?: MultusBridgeArgs;
  /** Gives the pod its own VLAN interface. */
  readonly vlan?: MultusVlanArgs;
  /** Moves a whole NIC into the pod. */
  readonly hostDevice?: MultusHostDeviceArgs;
  /** Gives the pod an SR-IOV virtual function. This link has not been tested on a node. */
  readonly sriov?: MultusSriovArgs;
  /** Bonds several interfaces into one. This link has been tried on a node, but the tests do not run it. */
  readonly bond?: MultusBondArgs;
  /** Connects the pod to an Open vSwitch bridge. */
  readonly ovs?: MultusOvsArgs;
  /** Connects the pod to its node with a veth pair. The node routes the pod's traffic. */
  readonly ptp?: MultusPtpArgs;
  /**
   * Gives a virtual machine in the pod a tap device on a NIC's LAN. This link has been tried on a node, but without a
   * virtual machine.
   */
  readonly macvtap?: MultusMacvtapArgs;
  /** Connects the pod to a second flannel network. This link has not been tested on a node. */
  readonly flannel?: MultusFlannelArgs;
  /** Any other plugin, as CNI JSON. */
  readonly raw?: MultusRawArgs;
}

export const linkShape: Shape<MultusLinkArgs> = object({
  macvlan: macvlanShape.optional(),
  ipvlan: ipvlanShape.optional(),
  bridge: bridgeShape.optional(),
  vlan: vlanShape.optional(),
  hostDevice: hostDeviceShape.optional(),
  sriov: sriovShape.optional(),
  bond: bondShape.optional(),
  ovs: ovsShape.optional(),
  ptp: ptpShape.optional(),
  macvtap: macvtapShape.optional(),
  flannel: flannelShape.optional(),
  raw: rawShape.optional(),
});

export const linkKeys = Object.keys(linkShape.fields) as (keyof MultusLinkArgs)[];
