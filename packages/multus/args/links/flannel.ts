import { absolutePath, flag, interfaceName } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";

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
