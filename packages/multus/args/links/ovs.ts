import { z } from "zod";
import { absolutePath, integer, interfaceName, matching } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { count, mtu, pciAddress, resourceName } from "../fields";
import type { MultusVlanTrunkArgs } from "./bridge";

const vlanTag = integer(0, 4095);

const trunkShape: Shape<MultusVlanTrunkArgs> = object({
  id: vlanTag.optional(),
  // The plugin skips a run that starts at 0.
  minID: integer(1, 4095).optional(),
  maxID: integer(1, 4095).optional(),
});

const databaseSocket = matching(
  /^((unix:)?\/[\w./@+-]+|(tcp|ssl):[\w.:[\]-]+:\d+)$/,
  "is not a socket. Write it like unix:/run/openvswitch/db.sock, or tcp:127.0.0.1:6640.",
);

/** A port on an Open vSwitch bridge. You create the bridge and install the `ovs` plugin yourself. */
export interface MultusOvsArgs {
  /**
   * The bridge's name. It is optional for a virtual function, since the plugin then finds the bridge through the NIC.
   */
  readonly bridge?: string;
  /**
   * The port's untagged VLAN.
   * @default none: the port is a trunk
   */
  readonly vlan?: number;
  /**
   * The port's tagged VLANs, in place of `vlan`.
   * @default all
   */
  readonly trunk?: MultusVlanTrunkArgs[];
  /** The MTU of the pod's interface. */
  readonly mtu?: number;
  /** The resource that steers pods to the nodes with this bridge, or that gives each a virtual function. */
  readonly resourceName?: string;
  /** The PCI address of one virtual function, for hardware offload. That has not been run on a node. */
  readonly deviceID?: string;
  /** A fixed OpenFlow port number. Only one pod on each node can get it. */
  readonly ofportRequest?: number;
  /** The type of the port's interface in Open vSwitch, such as "system". */
  readonly interfaceType?: string;
  /**
   * Where the database of Open vSwitch listens.
   * @default "unix:/var/run/openvswitch/db.sock"
   */
  readonly socketFile?: string;
  /**
   * A file on the node with defaults for these options.
   * @default "/etc/cni/net.d/ovs.d/ovs.conf"
   */
  readonly configurationPath?: string;
  /**
   * How many times the plugin checks whether the port is up.
   * @default 5
   */
  readonly linkStateCheckRetries?: number;
  /**
   * The time between checks of whether the port is up, in milliseconds.
   * @default 600
   */
  readonly linkStateCheckInterval?: number;
}

export const ovsShape: Shape<MultusOvsArgs> = object({
  bridge: interfaceName.optional(),
  vlan: vlanTag.optional(),
  trunk: z.array(trunkShape).optional(),
  mtu: mtu.optional(),
  resourceName: resourceName.optional(),
  deviceID: pciAddress.optional(),
  ofportRequest: integer(1, 65279).optional(),
  interfaceType: matching(/^\w+$/, 'is not a type of interface. Write it like "system".').optional(),
  socketFile: databaseSocket.optional(),
  configurationPath: absolutePath.optional(),
  linkStateCheckRetries: count.optional(),
  linkStateCheckInterval: count.optional(),
});
