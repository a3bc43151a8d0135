import { z } from "zod";
import { integer } from "../../../core/fields";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";

export interface IpamConfigSpec {
  readonly strictAffinity: boolean;
  readonly autoAllocateBlocks: boolean;
  readonly maxBlocksPerHost?: number;
}

export const maxBlocksPerHost = integer(0, 2 ** 31 - 1);

export const ipamConfigShape = object({
  strictAffinity: z.boolean(),
  autoAllocateBlocks: z.boolean(),
  ipCooldownSeconds: integer(0, 1200).optional(),
  maxBlocksPerHost: maxBlocksPerHost.optional(),
  kubeVirtVMAddressPersistence: z.enum(["Enabled", "Disabled"]).optional(),
});

export function checkIpamConfig(config: IpamConfigSpec, report: Report): void {
  if (config.strictAffinity) return;
  if (!config.autoAllocateBlocks) {
    report.problem(["autoAllocateBlocks"], "false needs strictAffinity. Set that to true, or leave this out.");
  }
  // calicoctl will not set this pair, but Calico obeys an object that has it, as Kubespray's can.
  if (config.maxBlocksPerHost) {
    const risk = "is set without strictAffinity, so a node at its limit may still borrow addresses.";
    report.warn(["maxBlocksPerHost"], `${risk} Set that to true, or leave this out.`);
  }
}
