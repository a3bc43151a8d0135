import { formatCidr } from "../../core/addresses";
import { slicesOf } from "./slices";
import type { KubenetNodeSpec, KubenetSpec } from "../spec";

/** Runtimes use the file that sorts first. Multus's `00-multus.conf` comes before this one and wraps it. */
export const cniFile = (spec: KubenetSpec): string => `${spec.cniConfigDir}/10-kubenet.conflist`;

export function cniConfig(spec: KubenetSpec, node: KubenetNodeSpec): object {
  const ranges = slicesOf(spec).map((slices) => [
    { subnet: formatCidr(slices.subnet(node)), gateway: slices.gateway(node), rangeEnd: slices.lastPodAddress(node) },
  ]);
  return {
    // The newest version that the plugins of every supported distribution know.
    cniVersion: "0.4.0",
    name: spec.cniNetworkName,
    plugins: [
      {
        type: "bridge",
        bridge: spec.bridge,
        mtu: spec.mtu,
        isDefaultGateway: true,
        // Lets a pod reach itself through its Service.
        hairpinMode: true,
        // The plugin's own masquerading would rewrite traffic between nodes too.
        ipMasq: false,
        ipam: { type: "host-local", ranges },
      },
      { type: "portmap", capabilities: { portMappings: true } },
    ],
  };
}
