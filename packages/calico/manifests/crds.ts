import { compactCrd, type Crd, type CustomKind, openObject, type Schema } from "../../core/manifests/crds";
import type { CalicoRelease } from "../rules/upstream/releases";

export const calicoGroup = "crd.projectcalico.org";

const clusterKinds = [
  ...["BGPConfiguration", "BGPFilter", "BGPPeer", "BlockAffinity", "CalicoNodeStatus", "ClusterInformation"],
  ...["FelixConfiguration", "GlobalNetworkPolicy", "GlobalNetworkSet", "HostEndpoint", "IPAMBlock", "IPAMConfig"],
  ...["IPAMHandle", "IPPool", "IPReservation", "KubeControllersConfiguration", "StagedGlobalNetworkPolicy", "Tier"],
];
const namespacedKinds = ["NetworkPolicy", "NetworkSet", "StagedKubernetesNetworkPolicy", "StagedNetworkPolicy"];

const pluralOf = (kind: string): string => `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`;

export const crdNameOf = (kind: string): string => `${pluralOf(kind)}.${calicoGroup}`;

/** The resources of all of Calico's kinds, as RBAC names them. */
export const calicoResources = [...clusterKinds, ...namespacedKinds].map(pluralOf);

/** Kubernetes' own cluster-wide policies, whose CRDs come with upstream's. Felix does without them. */
export const adminPolicies = {
  group: "policy.networking.k8s.io",
  "3.31": ["adminnetworkpolicies", "baselineadminnetworkpolicies"],
  "3.32": ["clusternetworkpolicies"],
  "3.33": ["clusternetworkpolicies"],
};

/** The names of the CRDs in a release's `crds.yaml`. */
export const upstreamCrdNames = (release: CalicoRelease): string[] => [
  ...calicoResources.map((plural) => `${plural}.${calicoGroup}`),
  ...adminPolicies[release].map((plural) => `${plural}.${adminPolicies.group}`),
];

interface Defaults {
  readonly [field: string]: string | number | Defaults;
}

// With the Kubernetes datastore, Calico leaves these defaults to the API server.
const defaults331: Record<string, Defaults> = {
  BGPConfiguration: { serviceLoadBalancerAggregation: "Enabled" },
  IPAMBlock: { sequenceNumber: 0 },
  KubeControllersConfiguration: { controllers: { loadBalancer: { assignIPs: "AllServices" } } },
};

const defaults332: Record<string, Defaults> = {
  ...defaults331,
  BGPConfiguration: { serviceLoadBalancerAggregation: "Enabled", logSeverityScreen: "Info" },
  FelixConfiguration: { nftablesMode: "Auto" },
  GlobalNetworkPolicy: { tier: "default" },
  IPPool: { assignmentMode: "Automatic" },
  KubeControllersConfiguration: {
    controllers: { loadBalancer: { assignIPs: "AllServices" }, policyMigration: { enabled: "Enabled" } },
    healthChecks: "Enabled",
  },
  NetworkPolicy: { tier: "default" },
  StagedGlobalNetworkPolicy: { stagedAction: "Set", tier: "default" },
  StagedKubernetesNetworkPolicy: { stagedAction: "Set" },
  StagedNetworkPolicy: { stagedAction: "Set", tier: "default" },
  Tier: { defaultAction: "Deny" },
};

function schemaWith(defaults: Defaults[string]): Schema {
  if (typeof defaults !== "object")
    return { type: typeof defaults === "number" ? "integer" : "string", default: defaults };
  return openObject(Object.fromEntries(Object.entries(defaults).map(([field, value]) => [field, schemaWith(value)])));
}

/** For the releases that this library installs. The rules refuse them with any other. */
export function compactCrds(release: CalicoRelease): Crd[] {
  const crdOf = (scope: CustomKind["scope"]) => (kind: string) => {
    const defaults = (release === "3.31" ? defaults331 : defaults332)[kind];
    return compactCrd({
      group: calicoGroup,
      kind,
      plural: pluralOf(kind),
      scope,
      properties: defaults && { spec: schemaWith(defaults) },
      hasStatus: kind === "KubeControllersConfiguration" && release !== "3.31",
    });
  };
  return [...clusterKinds.map(crdOf("Cluster")), ...namespacedKinds.map(crdOf("Namespaced"))];
}
