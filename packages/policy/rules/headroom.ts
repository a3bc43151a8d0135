import { z } from "zod";
import { rule } from "../rule";

export const addressHeadroom = rule({
  name: "address-headroom",
  description: "The address plan has room for more nodes.",
  enforcementLevel: "advisory",
  settings: { maxUsedPercent: z.number().min(1).max(100).default(80).describe("How full a plan may be.") },
  readsComponent: ({ audit }) => "supplies" in audit,
  checkComponent: ({ definition, spec }, { settings: { maxUsedPercent } }) =>
    (definition.audit.supplies?.(spec) ?? [])
      .filter(({ used, size }) => used * 100 > size * maxUsedPercent)
      .map(
        ({ what, used, size, cure }) => `uses ${used} of ${size} ${what}, which is over ${maxUsedPercent}%. ${cure}`,
      ),
});
