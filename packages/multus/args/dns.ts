import { z } from "zod";
import { hostAddress, ipAddress, nonEmptyText } from "../../core/fields";
import { object, type Shape } from "../../core/shape";

/** DNS settings that are only reported in the pod's network status. They do not change the pod's resolv.conf. */
export interface MultusDnsArgs {
  /** The servers' addresses. */
  readonly nameservers?: string[];
  /** The local domain. */
  readonly domain?: string;
  /** The domains in which short names are looked up. */
  readonly search?: string[];
  /** The resolver's options, such as ndots:2. */
  readonly options?: string[];
}

export const dnsShape: Shape<MultusDnsArgs> = object({
  nameservers: z.array(ipAddress()).optional(),
  domain: hostAddress.optional(),
  search: z.array(hostAddress).optional(),
  options: z.array(nonEmptyText).optional(),
});
