import { z } from "zod";
import { integer } from "../../../core/fields";
import { object } from "../../../core/shape";
import type { Faults } from "./fields";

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

export function checkIpamConfig(config: IpamConfigSpec, faults: Faults): void {
  if (config.strictAffinity) return;
  const message = "needs strictAffinity. Set that to true, or leave this out.";
  if (!config.autoAllocateBlocks) faults.problem("autoAllocateBlocks", `false ${message}`);
  if (config.maxBlocksPerHost) faults.problem("maxBlocksPerHost", `a limit ${message}`);
}
