import type { GraphFormat, Pair, Tables } from "../../core/insights/tables";
import { mapRecord } from "../../core/records";
import { planFromSpec } from "../plan";
import { toDot, toMermaid } from "../plan/graph";
import type { KubenetSpec } from "../spec";

export function tables(spec: KubenetSpec): Tables {
  const plan = planFromSpec(spec);
  return {
    nodes: mapRecord(plan.nodes, ({ index, podCidr, podCidrV6, tunnelAddress, tunnelAddressV6, zones }) => ({
      index,
      podCidr,
      podCidrV6,
      tunnelAddress,
      tunnelAddressV6,
      zones: mapRecord(zones, ({ address }) => address),
    })),
    externalPeers: mapRecord(plan.externalPeers, (peer) => ({ ...peer })),
  };
}

const writers = { mermaid: toMermaid, dot: toDot };

export const graph = (spec: KubenetSpec, format: GraphFormat, deadPairs?: readonly Pair[]): string =>
  writers[format](planFromSpec(spec), deadPairs);
