import { canonicalCidr, type Family, parseCidr } from "../../core/addresses";
import { withoutUndefined } from "../../core/records";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../args";
import { defaultBlockSize } from "../rules/upstream/pool";

export interface CalicoPoolSpec extends Required<Omit<CalicoPoolArgs, "namespaceSelector">> {
  readonly namespaceSelector?: string;
}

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

export function poolSpec(pool: CalicoPoolArgs, args: CalicoNetworkArgs): CalicoPoolSpec {
  const isForPods = !pool.uses?.includes("loadBalancer");
  return {
    blockSize: defaultBlockSize(familyOf(pool)),
    encapsulation: isForPods && args.backend !== "none" ? "vxlan" : "none",
    natOutgoing: isForPods && familyOf(pool) === 4,
    disabled: false,
    nodeSelector: "all()",
    uses: pool.namespaceSelector === undefined ? ["workload", "tunnel"] : ["workload"],
    manualAssignment: false,
    disableBgpExport: false,
    adopt: args.adopt ?? false,
    ...withoutUndefined(pool),
    cidr: canonicalCidr(pool.cidr),
  };
}

/** Felix routes VXLAN pools by itself. Any other pool of pods gets its routes over BGP. */
export const needsBird = (pool: CalicoPoolSpec): boolean =>
  !pool.encapsulation.startsWith("vxlan") && !pool.uses.includes("loadBalancer");
