import { z } from "zod";
import { object } from "../../../core/shape";
import type { CalicoRelease } from "./releases";

export interface TierSpec {
  readonly order: number;
  readonly defaultAction: "Deny" | "Pass";
}

export const tierShape = object({ order: z.number().optional(), defaultAction: z.enum(["Deny", "Pass"]).optional() });

/** The tier `default`, whose values are also the defaults of the args. */
export const defaultTier: TierSpec = { order: 1_000_000, defaultAction: "Deny" };

/** The tiers that calico-node makes, and that nobody may change or delete. */
export function builtInTiers(release: CalicoRelease): Record<string, TierSpec> {
  const [admin, baseline] =
    release === "3.31" ? ["adminnetworkpolicy", "baselineadminnetworkpolicy"] : ["kube-admin", "kube-baseline"];
  return {
    [admin]: { order: 1_000, defaultAction: "Pass" },
    default: defaultTier,
    [baseline]: { order: 10_000_000, defaultAction: "Pass" },
  };
}
