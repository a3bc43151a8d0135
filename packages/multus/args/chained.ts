// The plugins that run after the link, and change the interface that it made.
import { z } from "zod";
import { absolutePath, flag, integer, ipAddress, matching, nonEmptyText } from "../../core/fields";
import { object, record, type Shape } from "../../core/shape";
import { count, mac, mtu } from "./fields";

const sysctlKey = matching(
  /^net([./][\w-]+)+$/,
  "is not a network sysctl. A pod can set only keys like net.ipv4.conf.IFNAME.arp_notify.",
);

/** Options of the tuning plugin, which changes the interface after the link has made it. */
export interface MultusTuningArgs {
  /** Sysctls to set in the pod. Keys must start with `net.`, and IFNAME in a key stands for the interface's name. */
  readonly sysctl?: Record<string, string>;
  /** A fixed MAC address. Every pod would get the same one, so use it for a single pod. */
  readonly mac?: string;
  /** The interface's MTU. */
  readonly mtu?: number;
  /** Receives frames for any MAC address. */
  readonly promisc?: boolean;
  /** Receives all multicast frames. */
  readonly allmulti?: boolean;
  /** The length of the transmit queue, in packets. */
  readonly txQLen?: number;
  /** The folder on the node where the plugin saves the interface's previous settings. */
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

/** Source-based routing: packets from the interface's address leave through that interface. */
export interface MultusSbrArgs {
  /**
   * A routing table that you fill yourself. The plugin then only adds the rule, moves no routes, and ignores the other
   * keys.
   * @default the first free table from 100, which gets the interface's routes
   */
  readonly table?: number;
  /** The gateways of the table's default routes, one for each address family. Needs plugins newer than 1.9.1. */
  readonly gateways?: string[];
  /** Keeps the subnet's routes in the main table, with the interface as their source. Needs plugins newer than 1.9.1. */
  readonly addSourceHints?: boolean;
}

export const sbrShape: Shape<MultusSbrArgs> = object({
  table: integer(1, 2 ** 31 - 1).optional(),
  gateways: z.array(ipAddress()).optional(),
  addSourceHints: flag.optional(),
});
