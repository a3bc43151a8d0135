// Finds the network variables that no importer has read.
import type { Host } from "../../core/ansible/inventory";
import type { Journal } from "../../core/ansible/journal";
import type { Role } from "../../core/ansible/role";
import { Resolver, Unresolved } from "../../core/ansible/templates";
import { roleDefaults } from "../../core/ansible/variables";
import { lookUp } from "../../core/records";
import type { Path } from "../../core/report";

type Reasons = NonNullable<Role["unreadReasons"]>;

/** The network's variables that belong to no one role. */
const sharedVariable = new RegExp(
  "^(" +
    [
      "cni(_.*)?",
      "kube_(pods?_subnets?|service_addresses|service_subnets|network|etcd_(ca)?cert|etcd_key)(_.*)?",
      "ipv[46]_stack|enable_dual_stack_networks|enable_network_policy",
      "ansible_(ssh_.*|connection|become_(method|user))",
    ].join("|") +
    ")$",
  "i",
);

const asTheComponentsDo = { ansible_connection: "ssh", ansible_become_method: "sudo", ansible_become_user: "root" };

const sharedReasons: Reasons = [
  [/^ansible_connection$/, "every host is reached over SSH, even this machine. Check each node's host."],
  [/^ansible_become_(method|user)$/, "the components become root, with sudo."],
  [/^[^.]*[A-Z]/, "Ansible's names are case-sensitive, so the role did not read it either."],
  [/^kube_network_node_prefix/, "it sizes each Node's podCIDR, which is Kubernetes's setting."],
  [/^(kube_pods_subnet|kube_service_addresses)_ipv6$/, "only Calico with IPv6 turned on reads it."],
];

function listUnread(host: Host, path: Path, reasons: Reasons, journal: Journal): void {
  const extent = journal.extentRead(path);
  if (extent === "whole") return;
  try {
    const value = new Resolver(host, roleDefaults).valueAt(path);
    if (value === undefined || value === null || value === "") return;
    if (typeof value === "object" && (extent === "partly" || Object.keys(value).length === 0)) {
      for (const key of Object.keys(value))
        listUnread(host, [...path, Array.isArray(value) ? Number(key) : key], reasons, journal);
      return;
    }
    if (lookUp(asTheComponentsDo, path.join(".")) === value) return;
  } catch (error) {
    if (!(error instanceof Unresolved)) throw error;
    if (extent) return;
  }
  const [, reason] = reasons.find(([names]) => names.test(path.join("."))) ?? [];
  journal.leftOut.add({ path }, reason ?? "no arg stands for it, or the role does not use it with these settings.");
}

export function listUnreadVariables(hosts: readonly Host[], roles: readonly Role[], journal: Journal): void {
  const patterns = [sharedVariable, ...roles.map(({ variables }) => variables)];
  const reasons = [...roles.flatMap(({ unreadReasons = [] }) => unreadReasons), ...sharedReasons];
  for (const host of hosts) {
    const names = Object.keys(host.vars).filter((name) => patterns.some((pattern) => pattern.test(name)));
    for (const name of names) listUnread(host, [name], reasons, journal);
  }
}
