import { canonicalCidr, contains, type Family, parseCidr } from "../../core/addresses";
import { withoutUndefined } from "../../core/records";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../args";
import { blockSizeOf } from "../rules/upstream/pool";

export interface CalicoPoolSpec extends Required<Omit<CalicoPoolArgs, "namespaceSelector">> {
  readonly namespaceSelector?: string;
  /** Present if the pool is disabled and outside the pods' range. It then stands for another network. */
  readonly foreign?: boolean;
}

type PodRanges = Pick<CalicoNetworkArgs, "podCidr" | "podCidrV6">;

export const familyOf = (pool: Pick<CalicoPoolSpec, "cidr">): Family | undefined => parseCidr(pool.cidr)?.family;

export function defaultPools({
  install = true,
  podCidr,
  podCidrV6,
}: CalicoNetworkArgs): Record<string, CalicoPoolArgs> {
  if (!install) return {};
  return {
    ...(podCidr !== undefined && { "default-pool": { cidr: podCidr } }),
    ...(podCidrV6 !== undefined && { "default-pool-ipv6": { cidr: podCidrV6 } }),
  };
}

export function isInPodRange({ cidr }: Pick<CalicoPoolArgs, "cidr">, ranges: PodRanges): boolean {
  const range = parseCidr(cidr);
  const pods = parseCidr(range?.family === 6 ? ranges.podCidrV6 : ranges.podCidr);
  return range !== undefined && pods !== undefined && contains(pods, range);
}

export function poolSpec(pool: CalicoPoolArgs, args: CalicoNetworkArgs): CalicoPoolSpec {
  const isForBalancers = pool.uses?.includes("loadBalancer") ?? false;
  const foreign = pool.disabled === true && !isForBalancers && !isInPodRange(pool, args);
  const isForPods = !isForBalancers && !foreign;
  return {
    encapsulation: isForPods && args.backend !== "none" ? "vxlan" : "none",
    natOutgoing: isForPods && familyOf(pool) === 4,
    disabled: false,
    nodeSelector: "all()",
    uses: pool.namespaceSelector ? ["workload"] : ["workload", "tunnel"],
    manualAssignment: false,
    disableBgpExport: false,
    adopt: args.adopt ?? false,
    ...withoutUndefined(pool),
    cidr: canonicalCidr(pool.cidr),
    blockSize: blockSizeOf(pool),
    ...(foreign && { foreign }),
  };
}

/** Felix routes VXLAN pools by itself. BGP brings the routes into IPIP, and those to pods without a tunnel. */
export const needsBird = ({ encapsulation, uses, foreign }: CalicoPoolSpec): boolean =>
  encapsulation.startsWith("ipip") || (encapsulation === "none" && !uses.includes("loadBalancer") && !foreign);
