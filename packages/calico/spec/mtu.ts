import type { Family } from "../../core/addresses";
import type { CalicoNetworkArgs } from "../args";
import { type CalicoPoolSpec, familyOf } from "./pools";

/** The bytes that each tunnel adds to a packet, by the Felix setting that holds its MTU. */
export const tunnelOverhead = { ipipMTU: 20, vxlanMTU: 50, vxlanMTUV6: 70, wireguardMTU: 60, wireguardMTUV6: 80 };

export type Tunnel = keyof typeof tunnelOverhead;

interface Network extends Pick<CalicoNetworkArgs, "podCidr" | "podCidrV6" | "wireguard" | "ebpf"> {
  readonly pools: Record<string, CalicoPoolSpec>;
}

/** The tunnels in use. A disabled pool counts, as its pods still run. */
export function tunnelsOf(spec: Network): Tunnel[] {
  const hasPool = (prefix: string, family: Family): boolean =>
    Object.values(spec.pools).some((pool) => pool.encapsulation.startsWith(prefix) && familyOf(pool) === family);
  const { wireguard = false, ebpf = false } = spec;
  const hasV4 = spec.podCidr !== undefined;
  const hasV6 = spec.podCidrV6 !== undefined;
  const inUse: Record<Tunnel, boolean> = {
    ipipMTU: hasPool("ipip", 4),
    // eBPF forwards node ports to other nodes in VXLAN, whatever the pools use.
    vxlanMTU: hasPool("vxlan", 4) || (ebpf && hasV4),
    vxlanMTUV6: hasPool("vxlan", 6) || (ebpf && hasV6),
    wireguardMTU: wireguard && hasV4,
    wireguardMTUV6: wireguard && hasV6,
  };
  return (Object.keys(inUse) as Tunnel[]).filter((tunnel) => inUse[tunnel]);
}

/** WireGuard replaces the pool's encapsulation, so the overheads do not add up: the largest decides. */
export const podMtuOver = (underlayMtu: number, tunnels: readonly Tunnel[]): number =>
  underlayMtu - Math.max(0, ...tunnels.map((tunnel) => tunnelOverhead[tunnel]));
