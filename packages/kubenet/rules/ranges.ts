import { type Cidr, formatCidr, overlaps, parseCidr, specialUse } from "../../core/addresses";
import { pairsOf, sortedEntries } from "../../core/records";
import { formatPath, listWords, type Path, type Report } from "../../core/report";
import type { Slices } from "../plan/slices";
import type { KubenetSpec } from "../spec";
import { describeSubnet, podSubnets, soundFamilies } from "./subnets";

/** A range that the mesh routes. */
export interface Claim {
  readonly use: "pods" | "tunnels" | "services" | "zone" | "lan";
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
    ...(["tunnelCidr", "tunnelCidrV6"] as const).flatMap((key) => claim("tunnels", spec[key], [key])),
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

/** These may lie inside the pod range, as they do in the Ansible role, but only where no node has its pods. */
const mayUseFreeSlices = (claim: Claim): boolean => ["tunnels", "services", "zone"].includes(claim.use);

function checkFreeSlices(spec: KubenetSpec, slices: Slices, claim: Claim, report: Report): void {
  const range = formatCidr(claim.cidr);
  if (spec[slices.keys.tunnels] === undefined && overlaps(claim.cidr, slices.tunnelNetwork)) {
    report.problem(
      claim.path,
      `${range} overlaps the tunnel network ${formatCidr(slices.tunnelNetwork)}. Move it to slices that no node uses.`,
    );
    return;
  }
  const hit = podSubnets(spec, slices, report).filter(({ cidr }) => overlaps(claim.cidr, cidr));
  if (hit.length === 0) return;
  const cure = hit.every(({ isOwn }) => isOwn) ? "Move the range" : "Move the range, or change the index";
  report.problem(claim.path, `${range} overlaps the pods of ${listWords(hit.map(describeSubnet))}. ${cure}.`);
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
  for (const slices of soundFamilies(spec, report)) {
    // `checkIndexes` has refused a range that the tunnel network fills.
    if (slices.count < 2 && spec[slices.keys.tunnels] === undefined) continue;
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
