import { z } from "zod";
import { addressBits, cidrOf, overlaps, parseCidr, specialUse } from "../../../core/addresses";
import { cidr, integer } from "../../../core/fields";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import { type NamedRange, nests } from "../ranges";
import { selector } from "./selector";

export type TunnelMode = "Always" | "CrossSubnet" | "Never";

export interface IpPoolSpec {
  readonly cidr: string;
  readonly blockSize?: number;
  readonly ipipMode?: TunnelMode;
  readonly vxlanMode?: TunnelMode;
  readonly natOutgoing?: boolean;
  readonly disabled?: boolean;
  readonly disableBGPExport?: boolean;
  readonly nodeSelector?: string;
  readonly namespaceSelector?: string;
  readonly allowedUses?: readonly ("Workload" | "Tunnel" | "LoadBalancer")[];
  readonly assignmentMode?: "Automatic" | "Manual";
}

const tunnelMode = z.enum(["Always", "CrossSubnet", "Never"]).optional();

export const ipPoolShape = object({
  cidr: cidr(),
  blockSize: integer(0, 128).optional(),
  ipipMode: tunnelMode,
  vxlanMode: tunnelMode,
  natOutgoing: z.boolean().optional(),
  disabled: z.boolean().optional(),
  disableBGPExport: z.boolean().optional(),
  nodeSelector: selector.optional(),
  namespaceSelector: selector.optional(),
  allowedUses: z.array(z.enum(["Workload", "Tunnel", "LoadBalancer"])).optional(),
  assignmentMode: z.enum(["Automatic", "Manual"]).optional(),
});

/** In a stored pool, 0 also stands for the default. */
export const blockSizeOf = ({ cidr, blockSize = 0 }: Pick<IpPoolSpec, "cidr" | "blockSize">): number =>
  blockSize || (parseCidr(cidr)?.family === 6 ? 122 : 26);

const linkLocal = { 4: "169.254.0.0/16", 6: "fe80::/10" };

const isOn = (mode: TunnelMode | undefined): boolean => mode !== undefined && mode !== "Never";

function checkRange(pool: IpPoolSpec, report: Report): void {
  const range = parseCidr(pool.cidr);
  if (!range) return;
  const special = specialUse(range);
  const cure = "Choose a range that can be routed.";
  if (overlaps(range, cidrOf(linkLocal[range.family]))) {
    report.problem(["cidr"], `${pool.cidr} overlaps the link-local range ${linkLocal[range.family]}. ${cure}`);
  } else if (special && !pool.disabled) report.warn(["cidr"], `${pool.cidr} overlaps ${special}. ${cure}`);
  if (range.family === 6 && isOn(pool.ipipMode)) {
    report.problem(["ipipMode"], "IPIP cannot carry IPv6. Use VXLAN, or no encapsulation.");
  }

  const blockSize = blockSizeOf(pool);
  const longest = addressBits(range.family);
  if (blockSize < longest - 12 || blockSize > longest) {
    report.problem(
      ["blockSize"],
      `${blockSize} is not an IPv${range.family} block size. Use ${longest - 12} to ${longest}.`,
    );
  } else if (range.prefixLength > blockSize && !pool.disabled) {
    const fault = `${pool.cidr} is smaller than one /${blockSize} block.`;
    report.problem(["cidr"], `${fault} Widen it, or set blockSize to ${range.prefixLength} or more.`);
  }
}

function checkUses(pool: IpPoolSpec, report: Report): void {
  const { allowedUses: uses = [], nodeSelector = "", namespaceSelector = "" } = pool;
  if (new Set(uses).size < uses.length) {
    report.warn(["allowedUses"], "names a use twice, which upstream's CRDs refuse. Name each once.");
  }
  if (uses.includes("Tunnel") && namespaceSelector !== "") {
    const cure = `Take the tunnel use out of ${report.nameOf("allowedUses")}.`;
    report.problem(["namespaceSelector"], `cannot hold for tunnel addresses, which have no namespace. ${cure}`);
  }
  if (!uses.includes("LoadBalancer")) return;
  if (uses.some((use) => use !== "LoadBalancer")) {
    report.problem(["allowedUses"], "mixes load balancers with another use. Give them a pool of their own.");
  }
  for (const mode of ["ipipMode", "vxlanMode"] as const) {
    if (isOn(pool[mode])) report.problem([mode], "a pool for load balancers cannot be encapsulated. Leave it out.");
  }
  if (nodeSelector !== "" && nodeSelector !== "all()")
    report.problem(["nodeSelector"], "a pool for load balancers is for all nodes. Leave it out.");
  if (pool.disableBGPExport)
    report.problem(["disableBGPExport"], "a pool for load balancers must be exported. Leave it out.");
}

export function checkIpPool(pool: IpPoolSpec, report: Report): void {
  checkRange(pool, report);
  checkUses(pool, report);
  if (isOn(pool.ipipMode) && isOn(pool.vxlanMode)) {
    report.problem(["vxlanMode"], "is on, and so is ipipMode. Set one of them to Never.");
  }
}

/** The pools that overlap, which Calico forbids even if one is disabled. Of two, the later has the message. */
export const overlappingPools = (pools: readonly NamedRange[]): { name: string; message: string }[] =>
  nests(pools).flatMap(([outer, ...inside]) =>
    inside.map((inner) => {
      const [a, b] = outer.position < inner.position ? [outer, inner] : [inner, outer];
      const cure = "Give each pool a range of its own, a disabled one too.";
      return { name: b.name, message: `${b.cidr} overlaps the pool ${a.name} (${a.cidr}). ${cure}` };
    }),
  );
