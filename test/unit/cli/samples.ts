import { podnet } from "../../support/podnet";

export const stackConfig = `config:
  podnet:mesh:
    podCidr: 172.18.0.0/16
    masquerade: true
    nodes:
      dione:
        index: 101
        host: 192.0.2.101
      helene:
        index: 102
        host: 192.0.2.102
    zones:
      encoder:
        transferCidr: 172.18.191.0/24
        interfaces: { dione: eno2, helene: eno2 }
`;

export const roleVars = `---
kubernetes:
  pod_ip_range: 172.18.0.0/16
  pod_ip_range_size: 24
  service_ip_range: 172.18.192.0/18
  net_index:
    dione: 101
    helene: 102
    emc-stats: 120
  direct_net_zones:
    encoder:
      transfer_net: 172.18.191.0/24
      node_interface:
        dione: eno2
        helene: eno2
`;

export type Vars = Record<string, unknown>;

/** What `ansible-inventory --list` prints. Each host has `shared` under its own variables. */
export function listing(groups: Record<string, string[]>, shared: Vars, own: Record<string, Vars> = {}): string {
  const hosts = [...new Set([...Object.values(groups).flat(), ...Object.keys(own)])];
  return JSON.stringify({
    _meta: { hostvars: Object.fromEntries(hosts.map((host) => [host, { ...shared, ...own[host] }])) },
    all: { children: ["ungrouped", ...Object.keys(groups)] },
    ...Object.fromEntries(Object.entries(groups).map(([name, members]) => [name, { hosts: members }])),
  });
}

export const importListing = (text: string, ...args: string[]) =>
  podnet(["import", "list.json", ...args], { "list.json": text });
export const importVars = (text: string | Buffer, ...args: string[]) =>
  podnet(["import", "vars.yml", ...args], { "vars.yml": text });
export const plan = (text: string | Buffer, ...args: string[]) =>
  podnet(["plan", "dev.yaml", ...args], { "dev.yaml": text });

export const current = {
  kube_control_plane: ["m1"],
  kube_node: ["a1", "a2"],
  etcd: ["m1"],
  k8s_cluster: ["m1", "a1", "a2"],
};
export const old = {
  "kube-master": ["m1"],
  "kube-node": ["a1", "a2"],
  "k8s-cluster": ["m1", "a1", "a2"],
  "calico-rr": [],
};
const addresses: Record<string, Vars> = {
  m1: { ip: "192.0.2.10" },
  a1: { ip: "192.0.2.21" },
  a2: { ip: "192.0.2.22" },
};

/** Imports three nodes under the current or the old names of Kubespray's groups. */
export function importCluster(
  groups: Record<string, string[]>,
  shared: Vars,
  own: Record<string, Vars> = {},
  ...args: string[]
) {
  const hosts = Object.keys({ ...addresses, ...own }).map(
    (name) => [name, { ...addresses[name], ...own[name] }] as const,
  );
  return importListing(listing(groups, shared, Object.fromEntries(hosts)), ...args);
}
