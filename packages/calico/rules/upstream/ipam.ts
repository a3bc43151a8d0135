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
  maxBlocksPerHost: maxBlocksPerHost.optional(),
  kubeVirtVMAddressPersistence: z.enum(["Enabled", "Disabled"]).optional(),
});

export function checkIpamConfig(config: IpamConfigSpec, report: Report): void {
  if (config.strictAffinity) return;
  const message = "needs strictAffinity. Set that to true, or leave this out.";
  if (!config.autoAllocateBlocks) report.problem(["autoAllocateBlocks"], `false ${message}`);
  if (config.maxBlocksPerHost) report.problem(["maxBlocksPerHost"], `a limit ${message}`);
}
