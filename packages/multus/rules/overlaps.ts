// No address may be given out twice.
import {
  formatAddress,
  formatCidr,
  overlaps,
  parseCidr,
  parseInterfaceAddress,
  type Range,
} from "../../core/addresses";
import type { Report } from "../../core/report";
import { linkKeys } from "../args/links/index";
import { canMeet, clashSeverity, lowerLink, masterOptions, type Placement, sharesLink } from "../spec/attachment";
import { poolOf, rangesOf, subnetsOf } from "../plan/ranges";

interface Run extends Placement, Range {
  readonly subnet?: string;
}

function runsOf(placement: Placement): Run[] {
  const { ipam } = placement.attachment;
  const fixed = (ipam?.static?.addresses ?? []).flatMap(({ address }) => parseInterfaceAddress(address)?.address ?? []);
  const pooled = rangesOf(ipam).flatMap((range) =>
    poolOf(range, Boolean(ipam?.hostLocal)).map((run) => ({ ...run, subnet: range.subnet })),
  );
  return [...fixed, ...pooled].map((run) => ({ ...placement, ...run }));
}

/** Only host-local has a record on each node. Any other source counts once, however many nodes there are. */
function distinctRuns(placements: readonly Placement[]): Run[] {
  const seen = new Set<string>();
  return placements.flatMap((placement) => {
    const { name, attachment } = placement;
    const ranges = JSON.stringify([name, rangesOf(attachment.ipam)]);
    const isNodeLocal = attachment.ipam?.hostLocal && !sharesLink(attachment);
    if (seen.has(ranges) && !isNodeLocal && !(placement.node && attachment.nodes?.[placement.node]?.hostLocal))
      return [];
    seen.add(ranges);
    return runsOf(placement);
  });
}

const linkOf = ({ attachment }: Run): string => {
  const link = masterOptions(attachment);
  return JSON.stringify([
    link && lowerLink(link),
    attachment.bridge?.bridge,
    attachment.bridge?.vlan,
    attachment.sriov?.vlan,
    attachment.ovs?.bridge,
    attachment.ovs?.vlan,
    attachment.bond?.links,
  ]);
};

/** host-local keeps one record for each network name, as when a node's bridge is offered in two namespaces. */
function shareLocalRecord(a: Run, b: Run): boolean {
  const [first, second] = [a.attachment.ipam?.hostLocal, b.attachment.ipam?.hostLocal];
  if (!first || !second || a.network !== b.network || first.dataDir !== second.dataDir) return false;
  return a.node === b.node || ![a, b].some(({ attachment }) => sharesLink(attachment));
}

function mayOverlap(a: Run, b: Run): boolean {
  const [first, second] = [a.attachment.ipam?.whereabouts, b.attachment.ipam?.whereabouts];
  if (a.name === b.name) return a.node === b.node || !a.attachment.ipam?.hostLocal || !sharesLink(a.attachment);
  if (shareLocalRecord(a, b)) return true;
  if (first && second) {
    // One link with one record, as when it is offered in two namespaces; or two links with a record each.
    const sameRecord = first.networkName === second.networkName;
    return linkOf(a) === linkOf(b) ? sameRecord && a.subnet === b.subnet : !sameRecord;
  }
  return (
    !canMeet(a, b) &&
    [a, b].every(({ attachment }) => (attachment.bridge ?? attachment.ptp) && attachment.ipam?.hostLocal)
  );
}

/** The plugins accept any overlap, so a raw configuration is refused only where two pods of one link would clash. */
function isOnlyRisky(a: Run, b: Run): boolean {
  if (!a.isRaw && !b.isRaw) return false;
  const isKnown = ({ attachment }: Run) => linkKeys.some((key) => attachment[key]);
  const [first, second] = [a.attachment.ipam?.whereabouts, b.attachment.ipam?.whereabouts];
  // Within one record, whereabouts itself keeps overlapping ranges from giving out an address twice.
  const isGuarded = first !== undefined && second !== undefined && first.networkName === second.networkName;
  return isGuarded || !isKnown(a) || !isKnown(b) || linkOf(a) !== linkOf(b);
}

function describeOverlap(a: Run, b: Run): string {
  const [first, last] = [b.first, a.last < b.last ? a.last : b.last].map((address) => formatAddress(a.family, address));
  return first === last ? (first ?? "") : `${first ?? ""} to ${last ?? ""}`;
}

/** Equal for the runs of attachments that differ in name alone, as when one is offered in many namespaces. */
function likenessOf(run: Run): string {
  const { attachment, network, name, node, family, first, last, subnet, isAdopted } = run;
  const { hostLocal, whereabouts } = attachment.ipam ?? {};
  const record = hostLocal
    ? [network, hostLocal.dataDir, sharesLink(attachment)]
    : whereabouts && [whereabouts.networkName];
  return JSON.stringify([family, `${first}-${last}`, subnet, linkOf(run), record, node && [name, node], isAdopted]);
}

export function checkOverlaps(placements: readonly Placement[], report: Report): void {
  const runs = distinctRuns(placements).sort((a, b) => a.family - b.family || Number(a.first - b.first));
  const reported = new Set<string>();
  const known = new Set<string>();
  let open: Run[] = [];
  for (const run of runs) {
    open = open.filter((earlier) => overlaps(earlier, run));
    for (const other of open.filter((earlier) => !mayOverlap(earlier, run))) {
      const isOwn = other.name === run.name;
      const key = isOwn ? `${run.name}/${run.node ?? ""}` : [other.name, run.name].sort().join();
      if (reported.has(key)) continue;
      reported.add(key);
      const addresses = describeOverlap(other, run);
      if (isOwn) {
        report.problem(
          [run.name, "nodes", run.node ?? ""],
          `gives out ${addresses}, and so does ${other.node ?? ""} on the same link. Give each node a hostLocal range of its own, or use ipam.whereabouts.`,
        );
      } else {
        const message = `gives out ${addresses}, and so does ${other.name}. Give each a subnet or a range of its own.`;
        report[isOnlyRisky(other, run) ? "warn" : clashSeverity(other, run)]([run.name], message);
      }
    }
    // One stands for all its likes, which keeps this linear.
    const likeness = likenessOf(run);
    if (!known.has(likeness)) open.push(run);
    known.add(likeness);
  }
}

export function checkReserved(
  placements: readonly Placement[],
  reservedCidrs: readonly string[],
  report: Report,
): void {
  const reserved = reservedCidrs.flatMap((text) => parseCidr(text) ?? []);
  const reported = new Set<string>();
  for (const { name, attachment } of placements) {
    for (const subnet of subnetsOf(attachment.ipam)) {
      const taken = reserved.find((range) => overlaps(range, subnet));
      if (!taken || reported.has(name)) continue;
      reported.add(name);
      report.problem(
        [name],
        `is on ${formatCidr(subnet)}, which overlaps ${formatCidr(taken)} of reservedCidrs. Choose another subnet.`,
      );
    }
  }
}
