import { mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import { specOrThrow } from "../../core/report";
import type { CalicoNetworkArgs } from "../args";
import { checkCalico } from "../rules";
import { splitFelixSettings } from "./felix";
import { bgpConfiguration, bgpFilter, bgpPeer, type CalicoObject, ipPool } from "./objects";
import type { CalicoNodeSpec, CalicoSpec } from "../spec";
import type { BgpConfigurationSpec, BgpFilterSpec } from "../rules/upstream/bgp";
import type { FelixSettings } from "../rules/upstream/felix";
import type { IpamConfigSpec } from "../rules/upstream/ipam";
import type { IpPoolSpec } from "../rules/upstream/pool";
import { type CalicoPeerPlan, declaredPeers, isReflector, reflectorLabel, reflectorPeerings } from "./peers";
import { type CalicoPoliciesPlan, planPolicies } from "./policies";

/** What a Kubernetes Node gets. With etcd, Calico's own Node gets what the annotations would say. */
export interface CalicoNodePlan {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
}

/** Calico's configuration, as plain and sorted data. A singleton is absent if it is left as the cluster has it. */
export interface CalicoPlan extends CalicoPoliciesPlan {
  readonly spec: CalicoSpec;
  readonly pools: CalicoObject<IpPoolSpec>[];
  readonly filters: CalicoObject<BgpFilterSpec>[];
  readonly peers: CalicoPeerPlan[];
  readonly nodes: Record<string, CalicoNodePlan>;
  readonly bgpConfiguration?: CalicoObject<BgpConfigurationSpec>;
  readonly felixConfiguration?: CalicoObject<FelixSettings>;
  readonly ipamConfig?: CalicoObject<IpamConfigSpec>;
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
    ...planPolicies(spec),
    nodes: mapRecord(spec.nodes, (node) => nodePlan(node, spec)),
    bgpConfiguration: singleton("BGPConfiguration", bgpConfiguration(spec), spec.bgp.hasNodeMeshPassword),
    felixConfiguration: singleton("FelixConfiguration", splitFelixSettings(spec).object),
    ipamConfig: singleton("IPAMConfig", "strictAffinity" in ipam && !spec.etcd ? ipam : undefined),
  });
}

/**
 * Checks the args and plans Calico's configuration, with no Pulumi and no cluster.
 * @throws InvalidArgsError
 */
export const planCalico = (args: CalicoNetworkArgs): CalicoPlan =>
  planFromSpec(specOrThrow("CalicoNetwork", checkCalico(args)));
