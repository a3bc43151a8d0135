import { z } from "zod";
import { flag } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { mtu } from "../fields";
import { dnsShape, type MultusDnsArgs } from "../ipam";
import { MultusMasqueradeBackend } from "./bridge";

/** A cable to the node, which takes the gateway's address and routes for the pod. It needs `ipam`. */
export interface MultusPtpArgs {
  /** Masquerades what leaves the subnet. */
  readonly ipMasq?: boolean;
  /** What writes the rules of `ipMasq`. */
  readonly ipMasqBackend?: MultusMasqueradeBackend;
  /** The MTU of both ends. */
  readonly mtu?: number;
  /** DNS settings to report in the pod's network status. */
  readonly dns?: MultusDnsArgs;
}

export const ptpShape: Shape<MultusPtpArgs> = object({
  ipMasq: flag.optional(),
  ipMasqBackend: z.enum(MultusMasqueradeBackend).optional(),
  mtu: mtu.optional(),
  dns: dnsShape.optional(),
});
