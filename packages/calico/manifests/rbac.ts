// The rights of Calico's programs. 3.32's manifest also lets kube-controllers delete CRDs, to migrate to the native v3
// API. This component stores its objects in v1, so it grants none of that.
import { allow, coreGroup, type PolicyRule, read, type Verb } from "../../core/manifests/rbac";
import { adminPolicies, calicoGroup, calicoResources } from "./crds";
import type { CalicoSpec } from "../spec";

export const accounts = {
  node: "calico-node",
  cni: "calico-cni-plugin",
  controllers: "calico-kube-controllers",
} as const;

const watch: Verb[] = ["list", "watch"];
const manage: Verb[] = ["get", "list", "create", "update", "delete"];
const addressBooks = ["blockaffinities", "ipamblocks", "ipamhandles"];
const tieredPolicies = [
  "networkpolicies",
  "globalnetworkpolicies",
  "stagednetworkpolicies",
  "stagedglobalnetworkpolicies",
];
const virtualMachines = ["virtualmachines", "virtualmachineinstances"];

const since332 = (spec: CalicoSpec, ...rules: PolicyRule[]): PolicyRule[] => (spec.release === "3.31" ? [] : rules);

function nodeRules(spec: CalicoSpec): PolicyRule[] {
  const always = [
    allow(["create"], coreGroup, ["serviceaccounts/token"], [accounts.cni]),
    allow(["get"], coreGroup, ["pods", "nodes", "namespaces", "configmaps"]),
    allow(read, coreGroup, ["endpoints", "services"]),
    allow(watch, "discovery.k8s.io", ["endpointslices"]),
    allow(["patch"], coreGroup, ["nodes/status"]),
  ];
  if (spec.etcd) return always;
  const unwatched = ["ipamconfigs", "ipamhandles", "kubecontrollersconfigurations"];
  const configuration = ["ippools", "felixconfigurations", "bgpconfigurations", "bgppeers", "clusterinformations"];
  return [
    ...always,
    allow(watch, coreGroup, ["pods", "nodes", "namespaces", "serviceaccounts"]),
    allow(["update"], coreGroup, ["nodes/status"]),
    allow(["patch"], coreGroup, ["pods/status"]),
    allow(["get"], "apps", ["daemonsets"]),
    allow(watch, "networking.k8s.io", ["networkpolicies"]),
    allow(watch, adminPolicies.group, adminPolicies[spec.release]),
    allow(
      read,
      calicoGroup,
      calicoResources.filter((resource) => !unwatched.includes(resource)),
    ),
    allow(["create", "update"], calicoGroup, configuration),
    allow(["create"], calicoGroup, ["tiers"]),
    allow(["update"], calicoGroup, ["caliconodestatuses"]),
    allow(["get", "create"], calicoGroup, ["ipamconfigs"]),
    allow(manage, calicoGroup, addressBooks),
    ...since332(spec, allow(read, "kubevirt.io", ["virtualmachineinstancemigrations"])),
  ];
}

function cniRules(spec: CalicoSpec): PolicyRule[] {
  const always = [allow(["get"], coreGroup, ["pods", "nodes", "namespaces"])];
  if (spec.etcd) return always;
  return [
    ...always,
    allow(["patch"], coreGroup, ["pods/status"]),
    allow(manage, calicoGroup, [...addressBooks, "clusterinformations", "ippools", "ipreservations", "ipamconfigs"]),
    ...since332(spec, allow(["get"], "kubevirt.io", virtualMachines)),
  ];
}

function controllerRules(spec: CalicoSpec): PolicyRule[] {
  const always = [
    allow(read, coreGroup, ["pods", "nodes", "namespaces"]),
    allow([...read, "update"], coreGroup, ["services", "services/status"]),
    ...since332(
      spec,
      allow(read, "apps", ["daemonsets", "deployments"]),
      // With etcd too, it watches for the CRD of a migration.
      allow(read, "apiextensions.k8s.io", ["customresourcedefinitions"]),
    ),
  ];
  if (spec.etcd) {
    return [
      ...always,
      allow(read, coreGroup, ["serviceaccounts"]),
      allow(watch, "networking.k8s.io", ["networkpolicies"]),
    ];
  }
  return [
    ...always,
    allow(watch, calicoGroup, ["ippools", "ipreservations"]),
    allow([...manage, "watch"], calicoGroup, [...addressBooks, "ipamconfigs", "tiers", "hostendpoints"]),
    allow([...read, "create", "update"], calicoGroup, ["clusterinformations", "kubecontrollersconfigurations"]),
    ...since332(
      spec,
      allow(["get", "update"], calicoGroup, ["kubecontrollersconfigurations/status"]),
      allow([...manage, "watch"], calicoGroup, tieredPolicies),
      allow(read, calicoGroup, calicoResources),
      allow(read, "kubevirt.io", virtualMachines),
    ),
  ];
}

export interface ClusterGrant {
  /** Of the ClusterRole and its binding, and of the ServiceAccount unless the rights go to a `user`. */
  readonly name: string;
  readonly rules: PolicyRule[];
  readonly user?: string;
}

export const clusterGrants = (spec: CalicoSpec): ClusterGrant[] => [
  { name: accounts.node, rules: nodeRules(spec) },
  { name: accounts.cni, rules: cniRules(spec) },
  { name: accounts.controllers, rules: controllerRules(spec) },
  // Where Calico's API server is added, the garbage collector must get a tier to see the policies in it.
  {
    name: "calico-tier-getter",
    rules: [allow(["get"], "projectcalico.org", ["tiers"])],
    user: "system:kube-controller-manager",
  },
];
