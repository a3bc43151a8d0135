import { z } from "zod";
import { object, type Shape } from "../../../core/shape";
import { resourceName } from "../fields";

/** Any other plugin. */
export interface MultusRawArgs {
  /** A CNI configuration or a list of plugins, as JSON text. Its parts of a known type are checked like typed ones. */
  readonly config: string;
  /** The device plugin's resource, if the plugin takes a device. */
  readonly resourceName?: string;
}

export const rawShape: Shape<MultusRawArgs> = object({ config: z.string(), resourceName: resourceName.optional() });
