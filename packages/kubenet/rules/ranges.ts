import { type Cidr, formatCidr, overlaps, parseCidr, specialUse } from "../../core/addresses";
import { pairsOf, sortedEntries } from "../../core/records";
import { formatPath, listWords, type Path, type Report } from "../../core/report";
import type { Slices } from "../plan/slices";
import type { KubenetSpec } from "../spec";
import { soundSlices } from "./indexes";

/** A range that the mesh routes. */
export interface Claim {
  readonly use: "pods" | "services" | "zone" | "lan";
  readonly cidr: Cidr;
  readonly path: Path;
  /** For a LAN: the node that it lies behind. */
  readonly owner?: string;
}

/** Every well-formed range of a spec. */
export function claimsOf(spec: KubenetSpec): Claim[] {
  const claim = (use: Claim["use"], text: string | undefined, path: Path, owner?: string): Claim[] => {
    const cidr = parseCidr(text);
    return cidr ? [{ use, cidr, path, owner }] : [];
  };
  return [
    ...(["podCidr", "podCidrV6"] as const).flatMap((key) => claim("pods", spec[key], [key])),
    ...(["serviceCidr", "serviceCidrV6"] as const).flatMap((key) => claim("services", spec[key], [key])),
    ...sortedEntries(spec.zones).flatMap(([name, zone]) =>
      claim("zone", zone.transferCidr, ["zones", name, "transferCidr"]),
    ),
    ...sortedEntries(spec.nodes).flatMap(([name, node]) =>
      node.routes.flatMap((route) => claim("lan", route, ["nodes", name, "routes"], name)),
    ),
  ];
}

export const describeClaim = ({ cidr, path }: Claim): string => `${formatPath(path)} (${formatCidr(cidr)})`;

/** Services and zones may lie inside the pod range, as they do in the Ansible role, but only in slices that are free. */
const mayUseFreeSlices = (claim: Claim): boolean => claim.use === "services" || claim.use === "zone";

function checkFreeSlices(spec: KubenetSpec, slices: Slices, claim: Claim, report: Report): void {
  const range = formatCidr(claim.cidr);
  if (overlaps(claim.cidr, slices.slice(0))) {
    report.problem(
      claim.path,
      `${range} overlaps the tunnel network ${slices.subnet(0)}. Move it to slices that no node uses.`,
    );
    return;
  }
  const hit = sortedEntries(spec.nodes)
    .filter(([name, { index }]) => report.isSound("nodes", name, "index") && index < slices.count)
    .filter(([, { index }]) => overlaps(claim.cidr, slices.slice(index)))
    .map(([name, { index }]) => `${name} (index ${index}, ${slices.subnet(index)})`);
  if (hit.length > 0)
    report.problem(claim.path, `${range} overlaps the pods of ${listWords(hit)}. Move the range, or change the index.`);
}

export function checkRanges(spec: KubenetSpec, report: Report): void {
  const claims = claimsOf(spec).filter((claim) => {
    if (!report.isSound(...claim.path)) return false;
    const special = specialUse(claim.cidr);
    if (special) report.problem(claim.path, `${formatCidr(claim.cidr)} overlaps ${special}. Use a private range.`);
    return !special;
  });

  for (const [a, b] of pairsOf(claims)) {
    if (!overlaps(a.cidr, b.cidr) || (a.use === "pods" && mayUseFreeSlices(b))) continue;
    report.problem(b.path, `${formatCidr(b.cidr)} overlaps ${describeClaim(a)}. Move one of them.`);
  }
  for (const [, slices] of soundSlices(spec, report)) {
    for (const claim of claims) {
      if (mayUseFreeSlices(claim) && overlaps(claim.cidr, slices.range)) checkFreeSlices(spec, slices, claim, report);
    }
  }
  for (const { cidr, path } of claims) {
    if (cidr.family === 6 && spec.podCidrV6 === undefined) {
      report.problem(
        path,
        `${formatCidr(cidr)} is an IPv6 range, and the mesh has no IPv6. Set podCidrV6, or remove it.`,
      );
    }
  }
}
