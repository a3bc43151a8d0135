import { absolutePath, flag, interfaceName } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";

/** A flannel network other than the primary one. You run flannel yourself, and flannel provides the addresses. */
export interface MultusFlannelArgs {
  /**
   * The file to which this network's flannel writes the node's subnet.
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
  /** Lets the bridge send a pod's frames back to the same pod. */
  readonly hairpinMode?: boolean;
  /** Replaces another address that the bridge has, as after flannel has given the node a new subnet. */
  readonly forceAddress?: boolean;
}

export const flannelShape: Shape<MultusFlannelArgs> = object({
  subnetFile: absolutePath.optional(),
  dataDir: absolutePath.optional(),
  bridge: interfaceName.optional(),
  isDefaultGateway: flag.optional(),
  hairpinMode: flag.optional(),
  forceAddress: flag.optional(),
});
