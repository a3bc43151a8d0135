import { z } from "zod";
import { ipAddress } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { dnsShape, type MultusDnsArgs } from "../dns";
import { interfaceAddress } from "../fields";

/** One fixed address. */
export interface MultusStaticAddressArgs {
  /** The address with its prefix length, such as 10.56.0.5/24. */
  readonly address: string;
  /** The router on the address's subnet. */
  readonly gateway?: string;
}

const staticAddressShape: Shape<MultusStaticAddressArgs> = object({
  address: interfaceAddress,
  gateway: ipAddress().optional(),
});

/** Addresses that you choose. */
export interface MultusStaticArgs {
  /** Fixed addresses for a single pod. Leave them out to give each pod its own `ips` in `podAnnotations`. */
  readonly addresses?: MultusStaticAddressArgs[];
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
}

export const staticShape: Shape<MultusStaticArgs> = object({
  addresses: z.array(staticAddressShape).optional(),
  dns: dnsShape.optional(),
});
