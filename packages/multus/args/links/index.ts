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

/** What makes an attachment's interface. Set exactly one key. */
export interface MultusLinkArgs {
  /** A MAC address of the pod's own on a NIC's LAN. */
  readonly macvlan?: MultusMacvlanArgs;
  /** An address behind the NIC's MAC address. */
  readonly ipvlan?: MultusIpvlanArgs;
  /** A port on a bridge of the pod's node. */
  readonly bridge?: MultusBridgeArgs;
  /** A VLAN link of the pod's own. */
  readonly vlan?: MultusVlanArgs;
  /** A whole NIC, moved into the pod. */
  readonly hostDevice?: MultusHostDeviceArgs;
  /** A virtual function of a NIC. It has not been run on a node. */
  readonly sriov?: MultusSriovArgs;
  /** Several interfaces, joined into one. It has been run on a node, but the tests do not run it. */
  readonly bond?: MultusBondArgs;
  /** A port on a bridge of Open vSwitch. */
  readonly ovs?: MultusOvsArgs;
  /** A cable to the pod's node, which routes for it. */
  readonly ptp?: MultusPtpArgs;
  /** A tap device on a NIC's LAN, for a virtual machine. It has been run on a node, but with no such machine. */
  readonly macvtap?: MultusMacvtapArgs;
  /** A second flannel network. It has not been run on a node. */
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
