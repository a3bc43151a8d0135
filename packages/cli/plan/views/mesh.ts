import { mapRecord } from "../../../core/records";
import { toDot, toMermaid } from "../../../kubenet/plan/graph";
import { planFromSpec } from "../../../kubenet/plan";
import type { KubenetSpec } from "../../../kubenet/spec";
import type { Views } from "../../components";

export { checkKubenet as check } from "../../../kubenet/rules";
export { kubenetShape as shape } from "../../../kubenet/args/shape";

export function viewsOf(spec: KubenetSpec): Views {
  const plan = planFromSpec(spec);
  return {
    tables: () => ({
      nodes: mapRecord(plan.nodes, ({ index, podCidr, podCidrV6, tunnelAddress, tunnelAddressV6, zones }) => ({
        index,
        podCidr,
        podCidrV6,
        tunnelAddress,
        tunnelAddressV6,
        zones: mapRecord(zones, ({ address }) => address),
      })),
      externalPeers: mapRecord(plan.externalPeers, (peer) => ({ ...peer })),
    }),
    mermaid: () => toMermaid(plan),
    dot: () => toDot(plan),
  };
}
