import { z } from "zod";
import { flag } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { dnsShape, type MultusDnsArgs } from "../dns";
import { mtu } from "../fields";
import { MultusMasqueradeBackend } from "./bridge";

/**
 * A veth pair between the pod and its node. The node takes the gateway's address and routes the pod's traffic. Needs
 * `ipam`.
 */
export interface MultusPtpArgs {
  /** Masquerades the pod's traffic to destinations outside the subnet. */
  readonly ipMasq?: boolean;
  /** Whether the rules of `ipMasq` are written with iptables or nftables. */
  readonly ipMasqBackend?: MultusMasqueradeBackend;
  /** The MTU of both ends of the veth pair. */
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
