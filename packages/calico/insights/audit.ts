import { type Audit, makeException, type Supply } from "../../core/insights/audit";
import type { Covers, Instance } from "../../core/insights/instance";
import { formatPath, listWords } from "../../core/report";
import { nodeName } from "../manifests/node";
import { declaredPeers } from "../plan/peers";
import { blockSupplies } from "../rules/blocks";
import type { CalicoSpec } from "../spec";

/** Only the nodes that the args name can be counted. */
const supplies = (spec: CalicoSpec): Supply[] =>
  blockSupplies(spec).map(({ family, blocks }) => ({
    what: `IPv${family} blocks`,
    used: Object.keys(spec.nodes).length,
    size: blocks,
    cure: "Add a pool.",
  }));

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
  enforcesNetworkPolicies: true,
  supplies,
  images: ({ images }) => ({ ...images }),
  accounts: /calico/i,
  version: ({ version }) => version,
  // `wireguard` is absent where the setting is left to whoever installed Calico.
  clearTraffic: ({ spec }) =>
    spec.wireguard === false ? [`sends pod traffic in clear. Set wireguard to true, or ${makeException}.`] : [],
  openBgpSessions,
};
