// Calico's objects, as a plan gives them and as tests write them.
import type { CalicoPlan } from "../../../packages/calico/plan";

export const storage = "crd.projectcalico.org/v1";
export const api = "projectcalico.org/v3";

export const objectIn =
  (apiVersion: string) =>
  (kind: string, name: string, spec: object, metadata: object = {}) => ({
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    spec,
  });

export const stored = objectIn(storage);

export const versionSign = (version: string, clusterType = "k8s,bgp,kdd") =>
  stored("ClusterInformation", "default", { calicoVersion: `v${version}`, clusterType });

/** All that the component writes for a plan, in the order of their names. */
export function objectsOf(plan: CalicoPlan) {
  const { pools, filters, peers, reservations, tiers, networkSets, policies } = plan;
  const singletons = [plan.bgpConfiguration, plan.felixConfiguration, plan.ipamConfig].flatMap((one) => one ?? []);
  const all: { kind: string; name: string; namespace?: string; labels?: object; spec: object }[] = [
    ...[pools, filters, peers, reservations, tiers, networkSets, policies, singletons].flat(),
  ];
  const nodes = Object.entries(plan.nodes)
    .filter(([, { labels, annotations }]) => Object.keys({ ...labels, ...annotations }).length > 0)
    .map(([name, metadata]) => ({ apiVersion: "v1", kind: "Node", metadata: { name, ...metadata } }));
  return [
    ...all
      .map(({ kind, name, namespace, labels, spec }) => stored(kind, name, spec, { namespace, labels }))
      .sort((a, b) => JSON.stringify([a.kind, a.metadata]).localeCompare(JSON.stringify([b.kind, b.metadata]))),
    ...nodes,
  ];
}
