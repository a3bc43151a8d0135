import { CalicoNetwork, type CalicoNodeArgs, type CalicoPeerArgs, type CalicoPoolArgs } from "pulumi-podnet";

// Each rack is an AS of its own. Its nodes peer with its reflector, and the reflector with its router.
const racks = {
  a: { asNumber: 65001, router: "192.0.2.1", pods: "10.233.64.0/19", reflector: "a1", others: ["a2", "a3"] },
  b: { asNumber: 65002, router: "198.51.100.1", pods: "10.233.96.0/19", reflector: "b1", others: ["b2", "b3"] },
};

const pools: Record<string, CalicoPoolArgs> = {};
const peers: Record<string, CalicoPeerArgs> = {};
const nodes: Record<string, CalicoNodeArgs> = {};

for (const [rack, { asNumber, router, pods, reflector, others }] of Object.entries(racks)) {
  const inRack = `rack == '${rack}'`;
  const member = { asNumber, labels: { rack } };
  pools[`rack-${rack}`] = { cidr: pods, encapsulation: "none", natOutgoing: false, nodeSelector: inRack };
  peers[`rack-${rack}`] = { nodeSelector: inRack, peerSelector: `${inRack} && has(i-am-a-route-reflector)` };
  for (const name of others) nodes[name] = member;
  nodes[reflector] = {
    ...member,
    routeReflectorClusterId: router,
    // The router then sends each packet straight to its node, not through the reflector.
    peers: { router: { address: router, asNumber: 65000, keepOriginalNextHop: true } },
  };
}

const calico = new CalicoNetwork("calico", {
  version: "3.32.1",
  podCidr: "10.233.64.0/18",
  serviceCidr: "10.233.0.0/18",
  pools,
  nodes,
  bgp: { peers, peerWithAllReflectors: false, advertise: { clusterIps: true } },
});

export const { ready } = calico;
