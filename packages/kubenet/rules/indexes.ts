import { formatCidr, parseCidr, sizeOf } from "../../core/addresses";
import { duplicates, entryOf, lookUp, sortedEntries } from "../../core/records";
import { formatPath, listWords, type Report } from "../../core/report";
import type { Slices } from "../plan/slices";
import type { KubenetSpec } from "../spec";
import { soundFamilies } from "./subnets";

/** A node or an external peer. */
interface Holder {
  readonly key: "nodes" | "externalPeers";
  readonly name: string;
  readonly index: number;
}

function checkCapacity(spec: KubenetSpec, slices: Slices, holders: readonly Holder[], report: Report): void {
  const { keys, count, lastHost } = slices;
  const sliceSize = `/${slices.prefixLength}`;
  const takesSlice = ({ key, name }: Holder) => key === "nodes" && entryOf(spec.nodes, name)[keys.pods] === undefined;
  const tunnelsTakeSlice = spec[keys.tunnels] === undefined;
  if (count < 2 && (tunnelsTakeSlice || holders.some(takesSlice))) {
    const cure = `Use a /${slices.prefixLength - 1} or wider${slices.family === 4 ? ", or raise nodePrefixLength" : ""}.`;
    const uses = tunnelsTakeSlice ? "one for the tunnels and one for a node" : "and index 1 stands for the second";
    report.problem(
      [keys.pods],
      `${formatCidr(slices.range)} has no room for two ${sliceSize} slices, ${uses}. ${cure}`,
    );
    return;
  }
  for (const holder of holders) {
    const { key, name, index } = holder;
    if (takesSlice(holder) && index >= count) {
      report.problem(
        [key, name, "index"],
        `${index} is past the last ${sliceSize} slice of ${keys.pods}. Use 1 to ${Math.min(count - 1, lastHost)}, or widen ${keys.pods}.`,
      );
    } else if (index > lastHost) {
      const widen = tunnelsTakeSlice ? "lower nodePrefixLength" : `widen ${keys.tunnels}`;
      report.problem(
        [key, name, "index"],
        `${index} is past the last host of the tunnel network ${formatCidr(slices.tunnelNetwork)}. ` +
          (lastHost > 0 ? `Use 1 to ${lastHost}, or ${widen}.` : `That network has no hosts, so ${widen}.`),
      );
    }
  }
}

function checkZoneCapacity(spec: KubenetSpec, report: Report): void {
  for (const [name, zone] of sortedEntries(spec.zones)) {
    const transfer = report.isSound("zones", name, "transferCidr") && parseCidr(zone.transferCidr);
    if (!transfer) continue;
    for (const node of Object.keys(zone.interfaces)) {
      const index = lookUp(spec.nodes, node)?.index;
      if (index === undefined || !report.isSound("nodes", node, "index") || index <= sizeOf(transfer) - 2n) continue;
      report.problem(
        ["zones", name, "transferCidr"],
        `${zone.transferCidr} has no host number ${index}, the index of ${node}. ` +
          `Use a /${32 - Math.ceil(Math.log2(index + 2))} or wider, or a lower index.`,
      );
    }
  }
}

/** An index is a slice number and a host number at once, and must fit as both. */
export function checkIndexes(spec: KubenetSpec, report: Report): void {
  const holders = (["nodes", "externalPeers"] as const)
    .flatMap((key) => sortedEntries<{ index: number }>(spec[key]).map(([name, { index }]) => ({ key, name, index })))
    .filter(({ key, name }) => report.isSound(key, name, "index"));

  for (const [first, ...others] of duplicates(holders, (holder) => holder.index)) {
    const names = listWords(others.map(({ key, name }) => formatPath([key, name])));
    report.problem(
      [first.key, first.name, "index"],
      `${first.index} is also the index of ${names}. Give each its own.`,
    );
  }

  for (const slices of soundFamilies(spec, report)) checkCapacity(spec, slices, holders, report);
  checkZoneCapacity(spec, report);
}
