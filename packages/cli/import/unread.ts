// Finds the network variables that no importer has read.
import type { Path } from "../../core/report";
import type { Host } from "./inventory";
import type { Journal } from "./journal";
import { Resolver, Unresolved } from "./templates";
import { roleDefaults } from "./variables";

const networkVariable = new RegExp(
  "^(" +
    [
      "(calico|calicoctl|typha|contiv|multus|macvlan|kubenet|wireguard|cni|ipip|nat_outgoing|peer_with)(_.*)?",
      "kube_(pods?_subnets?|service_addresses|service_subnets|network|etcd_(ca)?cert|etcd_key)(_.*)?",
      "kubernetes|kubernetes_nodes|peers|local_as|global_as_num|cluster_id|external_ip|nodeToNodeMeshEnabled",
      "ipv[46]_stack|enable_dual_stack_networks|enable_network_policy",
      "ansible_(ssh_.*|connection|become_(method|user))",
    ].join("|") +
    ")$",
  "i",
);

const reasons: [RegExp, string][] = [
  [/^nodeToNodeMeshEnabled$/, "the role turns the mesh off where there are routers or reflectors."],
  [/^[^.]*[A-Z]/, "Ansible's names are case-sensitive, so the role did not read it either."],
  [/^calico_apiserver_/, "Calico's API server is not managed. One that runs is left alone."],
  [/^kube_network_node_prefix/, "it sizes each Node's podCIDR, which is Kubernetes's setting."],
  [/^(peers|local_as)$/, "the role reads it only with peer_with_router, and local_as only without reflectors."],
  [/_ipv6$/, "IPv6 is off."],
];

function listUnread(host: Host, path: Path, journal: Journal): void {
  const extent = journal.extentRead(path);
  if (extent === "whole") return;
  try {
    const value = new Resolver(host, roleDefaults).valueAt(path);
    if (value === undefined || value === null || value === "") return;
    if (typeof value === "object" && (extent === "partly" || Object.keys(value).length === 0)) {
      for (const key of Object.keys(value))
        listUnread(host, [...path, Array.isArray(value) ? Number(key) : key], journal);
      return;
    }
    const [, reason] = reasons.find(([names]) => names.test(path.join("."))) ?? [];
    journal.leftOut.add({ path }, reason ?? "no arg stands for it, or the role does not use it with these settings.");
  } catch (error) {
    if (!(error instanceof Unresolved)) throw error;
    if (!extent) journal.leftOut.add({ path }, `${error.message}, and no arg stands for it.`);
  }
}

export function listUnreadVariables(hosts: readonly Host[], journal: Journal): void {
  for (const host of hosts) {
    for (const name of Object.keys(host.vars)) if (networkVariable.test(name)) listUnread(host, [name], journal);
  }
}
