import { z } from "zod";
import { absolutePath, cidr } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { boundsShape, type MultusRangeBounds } from "./bounds";

/** One range of host-local. */
export interface MultusHostLocalRangeArgs extends MultusRangeBounds {
  /** The link's network, such as 10.56.0.0/24. */
  readonly subnet?: string;
}

export const hostLocalRangeShape: Shape<MultusHostLocalRangeArgs> = object({
  subnet: cidr().optional(),
  ...boundsShape.fields,
});

/**
 * Options of host-local, which keeps a separate record of used addresses on each node. On a link that nodes share, give
 * each node its own range in the attachment's `nodes`.
 */
export interface MultusHostLocalArgs extends MultusHostLocalRangeArgs {
  /** Several ranges, instead of `subnet` and its bounds. A pod gets one address from each range, as for dual stack. */
  readonly ranges?: MultusHostLocalRangeArgs[];
  /**
   * The folder in which each node records the addresses in use.
   * @default "/var/lib/cni/networks"
   */
  readonly dataDir?: string;
  /** A resolv.conf on the node, to report in the pod's network status. */
  readonly resolvConf?: string;
}

export const hostLocalShape: Shape<MultusHostLocalArgs> = object({
  ...hostLocalRangeShape.fields,
  ranges: z.array(hostLocalRangeShape).optional(),
  dataDir: absolutePath.optional(),
  resolvConf: absolutePath.optional(),
});
