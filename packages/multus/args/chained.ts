// The plugins that run after the link, and change the interface that it made.
import { z } from "zod";
import { absolutePath, flag, integer, ipAddress, matching, nonEmptyText } from "../../core/fields";
import { object, record, type Shape } from "../../core/shape";
import { count, mac, mtu } from "./fields";

const sysctlKey = matching(
  /^net([./][\w-]+)+$/,
  "is not a network sysctl. A pod can set only keys like net.ipv4.conf.IFNAME.arp_notify.",
);

/** Changes the interface once it is made. */
export interface MultusTuningArgs {
  /** Keys under `net.`, in which IFNAME stands for the interface. */
  readonly sysctl?: Record<string, string>;
  /** A fixed address, which suits exactly one pod. */
  readonly mac?: string;
  /** The interface's MTU. */
  readonly mtu?: number;
  /** Receives frames for any MAC address. */
  readonly promisc?: boolean;
  /** Receives all multicast frames. */
  readonly allmulti?: boolean;
  /** The length of the transmit queue, in packets. */
  readonly txQLen?: number;
  /** Where the former values are kept. */
  readonly dataDir?: string;
}

export const tuningShape: Shape<MultusTuningArgs> = object({
  sysctl: record(sysctlKey, nonEmptyText).optional(),
  mac: mac.optional(),
  mtu: mtu.optional(),
  promisc: flag.optional(),
  allmulti: flag.optional(),
  txQLen: count.optional(),
  dataDir: absolutePath.optional(),
});

/** Source-based routing: what is sent from the interface's address leaves by that interface. */
export interface MultusSbrArgs {
  /**
   * A table that you fill yourself: the plugin then only adds the rule, and moves no route. Excludes the other keys.
   * @default the first free table from 100, which gets the interface's routes
   */
  readonly table?: number;
  /** The table's default routes, one for each family. Needs plugins newer than 1.9.1. */
  readonly gateways?: string[];
  /** Keeps the subnet's routes in the main table, with the interface as their source. Needs plugins newer than 1.9.1. */
  readonly addSourceHints?: boolean;
}

export const sbrShape: Shape<MultusSbrArgs> = object({
  table: integer(1, 2 ** 31 - 1).optional(),
  gateways: z.array(ipAddress()).optional(),
  addSourceHints: flag.optional(),
});
