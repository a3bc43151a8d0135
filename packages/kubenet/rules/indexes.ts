import { formatCidr, parseCidr, sizeOf } from "../../core/addresses";
import { duplicates, lookUp, sortedEntries } from "../../core/records";
import { formatPath, listWords, type Report } from "../../core/report";
import { nodePrefixLengthV6, Slices } from "../plan/slices";
import type { KubenetSpec } from "../spec";

/** The pod ranges that can be cut into slices, by their key in the args. */
export function soundSlices(spec: KubenetSpec, report: Report): [key: string, slices: Slices][] {
  return podRanges(spec, report).filter(([, slices]) => slices.count >= 2);
}

function podRanges(spec: KubenetSpec, report: Report): [key: string, slices: Slices][] {
  const v4 = report.isSound("podCidr") && report.isSound("nodePrefixLength") && parseCidr(spec.podCidr);
  const v6 = report.isSound("podCidrV6") && parseCidr(spec.podCidrV6);
  const ranges: [string, Slices][] = [];
  if (v4) ranges.push(["podCidr", new Slices(v4, spec.nodePrefixLength)]);
  if (v6) ranges.push(["podCidrV6", new Slices(v6, nodePrefixLengthV6)]);
  return ranges;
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

  for (const [rangeKey, slices] of podRanges(spec, report)) {
    const sliceSize = `/${slices.prefixLength}`;
    if (slices.count < 2) {
      const cure = `Use a /${slices.prefixLength - 1} or wider${slices.family === 4 ? ", or raise nodePrefixLength" : ""}.`;
      report.problem(
        [rangeKey],
        `${formatCidr(slices.range)} has no room for two ${sliceSize} slices, one for the tunnels and one for a node. ${cure}`,
      );
      continue;
    }
    for (const { key, name, index } of holders) {
      if (key === "nodes" && index >= slices.count) {
        report.problem(
          [key, name, "index"],
          `${index} is past the last ${sliceSize} slice of ${rangeKey}. Use 1 to ${Math.min(slices.count - 1, slices.lastHost)}, or widen ${rangeKey}.`,
        );
      } else if (index > slices.lastHost) {
        report.problem(
          [key, name, "index"],
          `${index} is past the last host of the tunnel network ${slices.subnet(0)}. Use 1 to ${slices.lastHost}, or lower nodePrefixLength.`,
        );
      }
    }
  }
  checkZoneCapacity(spec, report);
}
