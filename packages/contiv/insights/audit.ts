import { sizeOf } from "../../core/addresses";
import { type Audit, makeException, type Supply } from "../../core/insights/audit";
import { parseSubnet } from "../args/ranges";
import { type ContivSpec, hostNetwork } from "../spec";

function supplies({ networks, nodes }: ContivSpec): Supply[] {
  const subnet = parseSubnet(networks[hostNetwork]?.subnet);
  if (!subnet) return [];
  // Less the network's own address, its gateway and its broadcast address.
  const size = Math.min(Number(sizeOf(subnet.used)), Number(sizeOf(subnet.network)) - 3);
  return [
    { what: `addresses of networks.${hostNetwork}`, used: Object.keys(nodes).length, size, cure: "Widen its subnet." },
  ];
}

export const audit: Audit<ContivSpec> = {
  verifies: ({ verify }) => verify,
  primaryNetwork: () => ({ agent: "contiv-netplugin" }),
  // netmaster watches NetworkPolicies, and only logs them.
  beyondEnforcers:
    "Open vSwitch takes its traffic past any enforcer, so move to a CalicoNetwork, or to a KubenetMesh with an enforcer",
  supplies,
  images: ({ images }) => images,
  accounts: /contiv/i,
  endOfLife: "runs Contiv, which has had no release since 2018. Move to CalicoNetwork or KubenetMesh.",
  clearTraffic: () => [
    `sends pod traffic in clear, as Contiv cannot encrypt. Move to another network, or ${makeException}.`,
  ],
  openBgpSessions: ({ spec }) =>
    Object.keys(spec.bgpNeighbors).length > 0
      ? [`has BGP sessions, for which Contiv takes no password. Move to Calico, or ${makeException}.`]
      : [],
};
