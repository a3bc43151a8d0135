import { sortedEntries } from "../../core/records";
import type { Path } from "../../core/report";
import type { BgpPeerSpec } from "../rules/upstream/peer";
import type { CalicoNodeSpec, CalicoPeerSpec, CalicoSpec } from "../spec";
import type { CalicoObject } from "./objects";

export interface CalicoPeerPlan extends CalicoObject<BgpPeerSpec> {
  /** Where the peer is in the args, which hold its password and a pending address. Absent for the reflectors' own. */
  readonly path?: Path;
}

/** Kubespray's name, so that its reflectors can be taken over. */
export const reflectorLabel = "i-am-a-route-reflector";

export interface DeclaredPeer {
  readonly path: Path;
  readonly node?: string;
  readonly peer: CalicoPeerSpec;
}

/** The peers of `bgp` and those of every node. */
export const declaredPeers = (spec: CalicoSpec): DeclaredPeer[] => [
  ...sortedEntries(spec.bgp.peers).map(([key, peer]) => ({ path: ["bgp", "peers", key], peer })),
  ...sortedEntries(spec.nodes).flatMap(([node, { peers }]) =>
    sortedEntries(peers).map(([key, peer]) => ({ path: ["nodes", node, "peers", key], node, peer })),
  ),
];

export const isReflector = (node: CalicoNodeSpec): boolean => node.routeReflectorClusterId !== undefined;

const reflectors = `has(${reflectorLabel})`;

/** The peers that come with reflectors, under Kubespray's names. */
export const reflectorPeers = {
  clients: { name: "peer-to-rrs", spec: { nodeSelector: `!${reflectors}`, peerSelector: reflectors } },
  mesh: { name: "rr-mesh", spec: { nodeSelector: reflectors, peerSelector: reflectors } },
};

export function reflectorPeerings(spec: CalicoSpec): CalicoPeerPlan[] {
  if (!Object.values(spec.nodes).some(isReflector)) return [];
  const { clients, mesh } = reflectorPeers;
  const peers = spec.bgp.peerWithAllReflectors ? [clients, mesh] : [mesh];
  return peers.map((peer) => ({ kind: "BGPPeer", ...peer, adopt: spec.adopt }));
}
