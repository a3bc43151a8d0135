import { mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import type { Path } from "../../core/report";
import { splitFelixSettings } from "./felix";
import { bgpConfiguration, bgpFilter, bgpPeer, ipPool } from "./objects";
import type { CalicoNodeSpec, CalicoPeerSpec, CalicoSpec } from "../spec/types";
import type { BgpConfigurationSpec, BgpFilterSpec } from "../rules/upstream/bgp";
import type { FelixSettings } from "../rules/upstream/felix";
import type { IpamConfigSpec } from "../rules/upstream/ipam";
import type { BgpPeerSpec } from "../rules/upstream/peer";
import type { IpPoolSpec } from "../rules/upstream/pool";

/** One of Calico's objects. */
export interface CalicoObject<Spec> {
  readonly kind: string;
  readonly name: string;
  readonly spec: Spec;
  /** It exists already, and outlives the stack. */
  readonly adopt: boolean;
}

export interface CalicoPeerPlan extends CalicoObject<BgpPeerSpec> {
  /** Where the peer is in the args, which hold its password and a pending address. Absent for the reflectors' own. */
  readonly path?: Path;
}

/** What a Kubernetes Node gets. With etcd, Calico's own Node gets what the annotations would say. */
export interface CalicoNodePlan {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
}

/** Calico's configuration, as plain and sorted data. A singleton is absent if it is left as the cluster has it. */
export interface CalicoPlan {
  readonly spec: CalicoSpec;
  readonly pools: CalicoObject<IpPoolSpec>[];
  readonly filters: CalicoObject<BgpFilterSpec>[];
  readonly peers: CalicoPeerPlan[];
  readonly nodes: Record<string, CalicoNodePlan>;
  readonly bgpConfiguration?: CalicoObject<BgpConfigurationSpec>;
  readonly felixConfiguration?: CalicoObject<FelixSettings>;
  readonly ipamConfig?: CalicoObject<IpamConfigSpec>;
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

export function reflectorPeerings(spec: CalicoSpec): CalicoPeerPlan[] {
  if (!Object.values(spec.nodes).some(isReflector)) return [];
  const reflectors = `has(${reflectorLabel})`;
  const peering = (name: string, nodeSelector: string): CalicoPeerPlan => ({
    kind: "BGPPeer",
    name,
    spec: { nodeSelector, peerSelector: reflectors },
    adopt: spec.adopt,
  });
  const clients = spec.bgp.peerWithAllReflectors ? [peering("peer-to-rrs", `!${reflectors}`)] : [];
  return [...clients, peering("rr-mesh", reflectors)];
}

/** Where a Kubernetes Node holds each of these args. */
export const nodeAnnotations = {
  asNumber: "projectcalico.org/ASNumber",
  routeReflectorClusterId: "projectcalico.org/RouteReflectorClusterID",
};

function nodePlan(node: CalicoNodeSpec, spec: CalicoSpec): CalicoNodePlan {
  const annotations = withoutUndefined({
    [nodeAnnotations.asNumber]: node.asNumber?.toString(),
    [nodeAnnotations.routeReflectorClusterId]: node.routeReflectorClusterId,
  }) as Record<string, string>;
  return {
    labels: { ...node.labels, ...(isReflector(node) && { [reflectorLabel]: "true" }) },
    annotations: spec.etcd ? {} : annotations,
  };
}

/** Plans from a spec that has passed its checks, as a policy finds it in the component's inputs. */
export function planFromSpec(spec: CalicoSpec): CalicoPlan {
  const singleton = <Spec extends object>(kind: string, fields: Spec | undefined, isWanted = false) =>
    fields && (isWanted || Object.keys(fields).length > 0)
      ? { kind, name: "default", spec: fields, adopt: spec.adopt }
      : undefined;
  const { hostLocal, ...ipam } = spec.ipam ?? { hostLocal: false };

  return withoutUndefined({
    spec,
    pools: sortedEntries(spec.pools).map(([name, pool]) => ({
      kind: "IPPool",
      name,
      spec: ipPool(pool),
      adopt: pool.adopt,
    })),
    filters: sortedEntries(spec.bgp.filters).map(([name, filter]) => ({
      kind: "BGPFilter",
      name,
      spec: bgpFilter(filter),
      adopt: filter.adopt,
    })),
    peers: [
      ...reflectorPeerings(spec),
      ...declaredPeers(spec).map(({ path, node, peer }) => ({
        kind: "BGPPeer",
        name: peer.objectName,
        spec: bgpPeer(peer, node),
        adopt: peer.adopt,
        path,
      })),
    ],
    nodes: mapRecord(spec.nodes, (node) => nodePlan(node, spec)),
    bgpConfiguration: singleton("BGPConfiguration", bgpConfiguration(spec), spec.bgp.hasNodeMeshPassword),
    felixConfiguration: singleton("FelixConfiguration", splitFelixSettings(spec).object),
    ipamConfig: singleton("IPAMConfig", "strictAffinity" in ipam && !spec.etcd ? ipam : undefined),
  });
}
