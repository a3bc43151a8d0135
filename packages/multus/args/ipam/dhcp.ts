import { z } from "zod";
import { absolutePath, flag, nonEmptyText } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { count } from "../fields";

/** An option to ask the DHCP server for. */
export interface MultusDhcpRequestArgs {
  /** An option's name or number. */
  readonly option?: string;
  /** Does not ask for the default options, which include the router. */
  readonly skipDefault?: boolean;
}

const dhcpRequestShape: Shape<MultusDhcpRequestArgs> = object({
  option: nonEmptyText.optional(),
  skipDefault: flag.optional(),
});

/** An option to send to the DHCP server. */
export interface MultusDhcpProvideArgs {
  /** An option's name or number. */
  readonly option: string;
  /** A fixed value for the option. */
  readonly value?: string;
  /** The CNI argument that holds the value, such as K8S_POD_NAME. */
  readonly fromArg?: string;
}

const dhcpProvideShape: Shape<MultusDhcpProvideArgs> = object({
  option: nonEmptyText,
  value: z.string().optional(),
  fromArg: nonEmptyText.optional(),
});

/** Leases from the LAN's DHCP server, kept alive by a daemon on each node. */
export interface MultusDhcpArgs {
  /**
   * The socket of a daemon that you run yourself.
   * @default "/run/cni/dhcp.sock"
   */
  readonly daemonSocketPath?: string;
  /** The options to ask the server for. */
  readonly request?: MultusDhcpRequestArgs[];
  /** The options to send. */
  readonly provide?: MultusDhcpProvideArgs[];
  /** The metric of the server's routes. */
  readonly priority?: number;
}

export const dhcpShape: Shape<MultusDhcpArgs> = object({
  daemonSocketPath: absolutePath.optional(),
  request: z.array(dhcpRequestShape).optional(),
  provide: z.array(dhcpProvideShape).optional(),
  priority: count.optional(),
});
