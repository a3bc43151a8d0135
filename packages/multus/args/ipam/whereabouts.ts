import { z } from "zod";
import { absolutePath, cidr, dnsLabel, flag, integer, matching } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { dnsShape, type MultusDnsArgs } from "../dns";
import { boundsShape, type MultusRangeBounds } from "./bounds";

/** One range of whereabouts. */
export interface MultusWhereaboutsRangeArgs extends MultusRangeBounds {
  /** The link's network, such as 10.56.0.0/24. */
  readonly range?: string;
  /** Networks inside the range that no pod is given. */
  readonly exclude?: string[];
}

const whereaboutsRangeShape: Shape<MultusWhereaboutsRangeArgs> = object({
  range: cidr().optional(),
  ...boundsShape.fields,
  exclude: z.array(cidr()).optional(),
});

export const MultusWhereaboutsLogLevel = {
  Debug: "debug",
  Verbose: "verbose",
  Error: "error",
  Panic: "panic",
} as const;
export type MultusWhereaboutsLogLevel = (typeof MultusWhereaboutsLogLevel)[keyof typeof MultusWhereaboutsLogLevel];

/** How a whereabouts that you run yourself reaches the API server. */
export interface MultusWhereaboutsAccessArgs {
  /** The path of the kubeconfig file on each node. */
  readonly kubeconfig: string;
}

const whereaboutsAccessShape: Shape<MultusWhereaboutsAccessArgs> = object({ kubeconfig: absolutePath });

/** Options of whereabouts, which keeps one record of used addresses for the whole cluster. */
export interface MultusWhereaboutsArgs extends MultusWhereaboutsRangeArgs {
  /** Several ranges, instead of `range` and its bounds. A pod gets one address from each range, as for dual stack. */
  readonly ranges?: MultusWhereaboutsRangeArgs[];
  /** Gives the attachment a separate record under this name, so that unconnected links can use the same range. */
  readonly networkName?: string;
  /**
   * Also checks each address against the other ranges of that `networkName`.
   * @default true
   */
  readonly enableOverlappingRanges?: boolean;
  /**
   * Gives each node a slice of the range with this prefix length, such as "/28". This needs the node slice controller,
   * so you must run whereabouts yourself.
   */
  readonly nodeSliceSize?: string;
  /**
   * The settings file of a whereabouts that you run yourself.
   * @default whereabouts.d/whereabouts.conf in `cniConfigDir`
   */
  readonly configurationPath?: string;
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
  /** A file on each node to which the plugin adds its log. Nothing rotates it. */
  readonly logFile?: string;
  /** How much the plugin logs. */
  readonly logLevel?: MultusWhereaboutsLogLevel;
  /**
   * The plugin's access to the API server.
   * @default what its settings file says
   */
  readonly kubernetes?: MultusWhereaboutsAccessArgs;
  /**
   * How long a starting pod holds the lock on the record, in milliseconds.
   * @default 1500
   */
  readonly leaderLeaseDuration?: number;
  /**
   * How soon the holder must renew the lock on the record, in milliseconds. It must be less than `leaderLeaseDuration`.
   * @default 1000
   */
  readonly leaderRenewDeadline?: number;
  /**
   * The time between attempts to take the lock on the record, in milliseconds.
   * @default 500
   */
  readonly leaderRetryPeriod?: number;
}

const milliseconds = integer(1, 2 ** 31 - 1);

export const whereaboutsShape: Shape<MultusWhereaboutsArgs> = object({
  ...whereaboutsRangeShape.fields,
  ranges: z.array(whereaboutsRangeShape).optional(),
  networkName: dnsLabel.optional(),
  enableOverlappingRanges: flag.optional(),
  nodeSliceSize: matching(/^\/[1-9]\d{0,2}$/, "is not a prefix length. Write it like /28.").optional(),
  configurationPath: absolutePath.optional(),
  logFile: absolutePath.optional(),
  logLevel: z.enum(MultusWhereaboutsLogLevel).optional(),
  kubernetes: whereaboutsAccessShape.optional(),
  leaderLeaseDuration: milliseconds.optional(),
  leaderRenewDeadline: milliseconds.optional(),
  leaderRetryPeriod: milliseconds.optional(),
  dns: dnsShape.optional(),
});
