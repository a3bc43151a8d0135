import { cidrOf } from "../../core/addresses";
import { type Audit, makeException, type Supply } from "../../core/insights/audit";
import type { Covers, Instance } from "../../core/insights/instance";
import { formatPath, listWords } from "../../core/report";
import { nodeName } from "../manifests/node";
import { declaredPeers } from "../plan/peers";
import type { CalicoSpec } from "../spec";
import { familyOf } from "../spec/pools";

/** Only the nodes that the args name can be counted, and each needs at least one block. */
function supplies({ pools, nodes, install }: CalicoSpec): Supply[] {
  const forPods = Object.values(install ? pools : {}).filter(
    ({ disabled, uses }) => !disabled && uses.includes("workload"),
  );
  return [4, 6].flatMap((family) => {
    const blocks = forPods
      .filter((pool) => familyOf(pool) === family)
      .map(({ cidr, blockSize }) => 2 ** (blockSize - cidrOf(cidr).prefixLength));
    const size = blocks.reduce((sum, count) => sum + count, 0);
    return size > 0
      ? [{ what: `IPv${family} blocks`, used: Object.keys(nodes).length, size, cure: "Add a pool." }]
      : [];
  });
}

function openBgpSessions(component: Instance<CalicoSpec>, covers: Covers): string[] {
  const { bgp, backend } = component.spec;
  const peers = declaredPeers(component.spec)
    .filter(({ path, peer }) => !peer.hasPassword && covers(component, String(path.at(-1))))
    .map(({ path }) => formatPath(path));
  const isMeshOpen = backend === "bird" && bgp.nodeMesh === true && !bgp.hasNodeMeshPassword;
  return [
    ...(peers.length > 0 ? [`has no password for ${listWords(peers)}. Set each peer's password.`] : []),
    ...(isMeshOpen ? ["has no password for its node mesh. Set bgp.nodeMeshPassword."] : []),
  ];
}

export const audit: Audit<CalicoSpec> = {
  verifies: ({ verify }) => verify,
  primaryNetwork: ({ install, nodes }) =>
    install ? { agent: nodeName, takesEveryNode: Object.keys(nodes).length === 0 } : undefined,
  supplies,
  images: ({ images }) => ({ ...images }),
  accounts: /calico/i,
  version: ({ version }) => version,
  // `wireguard` is absent where the setting is left to whoever installed Calico.
  clearTraffic: ({ spec }) =>
    spec.wireguard === false ? [`sends pod traffic in clear. Set wireguard to true, or ${makeException}.`] : [],
  openBgpSessions,
};
