import { ipAddress } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";

/** The part of a subnet that pods get their addresses from. */
export interface MultusRangeBounds {
  /**
   * The lowest address that a pod is given.
   * @default the subnet's first address
   */
  readonly rangeStart?: string;
  /**
   * The highest address that a pod is given.
   * @default the subnet's last address
   */
  readonly rangeEnd?: string;
  /** The router. No pod is given this address. */
  readonly gateway?: string;
}

export const boundsShape: Shape<MultusRangeBounds> = object({
  rangeStart: ipAddress().optional(),
  rangeEnd: ipAddress().optional(),
  gateway: ipAddress().optional(),
});
