import type { ContivSpec } from "../../../contiv/spec";
import { mapRecord } from "../../../core/records";
import type { Views } from "../../components";

export { checkContiv as check } from "../../../contiv/rules";
export { contivShape as shape } from "../../../contiv/args/shape";

export const viewsOf = (spec: ContivSpec): Views => ({
  tables: () => ({
    networks: mapRecord(spec.networks, ({ tenant, subnet, gateway, subnetV6, type, encapsulation, tag }) => ({
      tenant,
      subnet,
      gateway,
      subnetV6,
      type,
      encapsulation,
      tag,
    })),
    nodes: mapRecord(spec.nodes, ({ controlPlane }) => ({ controlPlane })),
  }),
});
