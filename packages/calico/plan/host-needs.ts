import type { ShellValue } from "../../core/scripts";
import { cniFileName } from "../manifests/cni";
import type { CalicoSpec } from "../spec";
import { felixSettings } from "./felix";

/** The variables of host/obstacles.sh, which the first step and `podnet status` share. */
export function hostNeeds(spec: CalicoSpec): Record<string, ShellValue> {
  const encapsulations = Object.values(spec.pools).map((pool) => pool.encapsulation);
  const tunnels = ["ipip", "vxlan"].filter((module) => encapsulations.some((name) => name.startsWith(module)));
  // Left to choose, Felix follows kube-proxy, which has needed the same modules before it.
  const usesIptables = !spec.ebpf && felixSettings(spec).nftablesMode === "Disabled";
  const tables = [spec.podCidr && "iptables", spec.podCidrV6 && "ip6tables"].filter(Boolean);
  return {
    installs: spec.install,
    cni_dir: spec.cni.configDir,
    cni_bin_dir: spec.cni.binDir,
    cni_file: cniFileName,
    has_ipv6: spec.podCidrV6 !== undefined,
    modules: [...tunnels, ...(usesIptables ? ["ip_set", "xt_set"] : [])].join(" "),
    forwards_through: spec.ebpf ? "" : tables.join(" "),
  };
}
