import { z } from "zod";
import { nonEmptyText } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";

/** Any other plugin. */
export interface MultusRawArgs {
  /** A CNI configuration or a list of plugins, as JSON text. Its parts of a known type are checked like typed ones. */
  readonly config: string;
  /** The device plugin's resource, if the plugin takes a device. */
  readonly resourceName?: string;
}

// Multus accepts any resource, and hands on a device only if the pod has one of it.
export const rawShape: Shape<MultusRawArgs> = object({ config: z.string(), resourceName: nonEmptyText.optional() });
