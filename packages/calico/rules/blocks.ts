// Each node claims at least one block of each family, so the pools bound the size of the cluster.
import { type Family, parseCidr } from "../../core/addresses";
import type { Report } from "../../core/report";
import type { CalicoPoolSpec, CalicoSpec } from "../spec";

export interface BlockSupply {
  readonly family: Family;
  readonly blocks: number;
}

export const servesAnyPod = ({ disabled, manualAssignment, uses }: CalicoPoolSpec): boolean =>
  !disabled && !manualAssignment && uses.includes("workload");

/** None with host-local addresses, which use no blocks, or with `install: false`, where the cluster has other pools. */
export function blockSupplies({ pools, install, ipam }: CalicoSpec): BlockSupply[] {
  const open = install && !ipam?.hostLocal ? Object.values(pools).filter(servesAnyPod) : [];
  return ([4, 6] as const).flatMap((family) => {
    const blocks = open.reduce((sum, { cidr, blockSize }) => {
      const range = parseCidr(cidr);
      return range?.family === family ? sum + 2 ** (blockSize - range.prefixLength) : sum;
    }, 0);
    return blocks > 0 ? [{ family, blocks }] : [];
  });
}

export function warnOfFewBlocks(spec: CalicoSpec, nodeCount: number, report: Report): void {
  const fate = spec.ipam?.strictAffinity
    ? "can start no pod, as ipam.strictAffinity is set"
    : "borrows addresses from the others, at the cost of one route for each pod";
  for (const { family, blocks } of blockSupplies(spec).filter(({ blocks }) => blocks < nodeCount)) {
    const supply = `${blocks} IPv${family} ${blocks === 1 ? "block" : "blocks"} for ${nodeCount} nodes`;
    const cure = "Add a pool, or migrate to one with a higher blockSize.";
    report.warn(["pools"], `have ${supply}. A node without a block ${fate}. ${cure}`);
  }
}
