import { z } from "zod";
import { nonEmptyText } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";

/** A CNI configuration that you write yourself, for a plugin or an option that the typed links lack. */
export interface MultusRawArgs {
  /**
   * A CNI configuration or a list of plugins, as JSON text. The preview checks known plugins the way they read their
   * options. With empty text, Multus reads the configuration from a file on each node.
   */
  readonly config: string;
  /** The device plugin's resource, if the plugin takes a device. */
  readonly resourceName?: string;
}

// Multus accepts any resource, and hands on a device only if the pod has one of it.
export const rawShape: Shape<MultusRawArgs> = object({ config: z.string(), resourceName: nonEmptyText.optional() });
