// Kubespray's Contiv role, in its last form.
import { asNumber, type Cluster, isIn } from "../../core/ansible/kubespray";
import type { Role } from "../../core/ansible/role";
import { type Draft, type DraftFields, empty } from "../../core/ansible/setting";
import { InputError } from "../../core/input-error";
import type { ContivBgpArgs, ContivNetworkArgs, ContivSubnetArgs } from "../args";
import { hostNetwork, podNetwork } from "../spec";

const builtIn = [podNetwork, hostNetwork];

function networksOf(
  { vars, context }: Cluster,
  netMode: string,
): DraftFields<Pick<ContivNetworkArgs, "networks" | "tenants">> {
  // The role makes a VXLAN network unless it is told otherwise, whatever the mode.
  const encapsulation = netMode === "vxlan" ? undefined : "vxlan";
  const networks = new Map<string, Draft<ContivSubnetArgs>>();
  const tenants = new Map<string, object>();
  for (const item of vars.items("contiv_networks")) {
    const field = (key: string) => vars.get([...item, key]);
    const { value: name = "", isSet } = field("name");
    if (!isSet) field("name").refuse("is not set. Name the network.");
    const tenant = field("tenant").unless("default");
    const key = networks.has(name) ? `${tenant.value ?? "default"}-${name}` : name;
    if (tenant.value !== undefined) tenants.set(tenant.value, empty);
    networks.set(key, {
      name: key === name ? undefined : name,
      tenant,
      subnet: field("subnet"),
      // The role's own value is a template for the first address, which these two get by default.
      gateway: builtIn.includes(name) ? vars.optional([...item, "gateway"]) : field("gateway"),
      type: field("nw_type").or(name === hostNetwork ? "data" : undefined),
      encapsulation: field("encap").or(encapsulation),
      tag: field("pkt_tag").unless("0"),
    });
  }
  const isOwnList = networks.size > 0;
  for (const name of builtIn.filter((name) => !networks.has(name))) {
    if (isOwnList) context.journal.notes.add(`contiv: the network ${name} is added, as netplugin needs it.`);
    networks.set(name, { encapsulation });
  }
  return { networks: Object.fromEntries(networks), tenants: Object.fromEntries(tenants) };
}

function bgpOf(cluster: Cluster): Draft<ContivBgpArgs> {
  const { vars } = cluster;
  return {
    asNumber: asNumber(vars.get("contiv_global_as")),
    neighborAsNumber: asNumber(vars.get("contiv_global_neighbor_as")),
    neighbors: cluster.byNode((host) => {
      const field = (key: string) => cluster.varsOf(host).get(["contiv", key]);
      return {
        routerAddress: field("router_ip"),
        address: field("neighbor"),
        asNumber: asNumber(field("neighbor_as")),
        localAsNumber: asNumber(field("as")),
      };
    }),
  };
}

function imagesOf(cluster: Cluster, version: string): Draft<ContivNetworkArgs["images"]> {
  const registry = cluster.vars.standard("docker_image_repo");
  const image = (prefix: string, name: string, tag: string) =>
    cluster.image(prefix, `${registry.value ?? ""}/contiv/${name}`, tag);
  return {
    registry: registry.unless("docker.io"),
    netplugin: image("contiv", "netplugin", version),
    apiProxy: image("contiv_auth_proxy", "auth_proxy", version),
    ovs: image("contiv_ovs", "ovs", "latest"),
    etcd: cluster.image("contiv_etcd", "quay.io/coreos/etcd", "v3.4.13"),
  };
}

function draft(cluster: Cluster): Draft<ContivNetworkArgs> {
  const { vars, context } = cluster;
  const [lead] = cluster.nodes;
  if (!lead || !isIn("controlPlane", lead)) {
    throw new InputError(
      "Contiv needs the hosts of kube-master or kube_control_plane. Give an inventory that has them.",
    );
  }
  context.journal.notes.add(
    "contiv: Contiv is abandoned and gets no security fixes. acceptEndOfLife says that you know.",
  );
  if (context.adopt)
    context.journal.notes.add("contiv: a running Contiv is not taken over. Remove the role's before `up`.");
  vars
    .get("contiv_generate_certificate")
    .flag()
    .unless(true)
    .leaveOut("a certificate is made unless apiProxy.tls has one.");

  const version = vars.get("contiv_version").or("1.2.1");
  const forwardMode = vars.get("contiv_fwd_mode").choice("routing", "bridge").unless("routing");
  const netMode = vars.get("contiv_net_mode").choice("vxlan", "vlan");
  const level = (name: string) => vars.get(`contiv_${name}_loglevel`).unless("warn");
  const logins = cluster.logins("contiv");
  return {
    version,
    acceptEndOfLife: true,
    podCidr: vars.standard("kube_pods_subnet"),
    serviceCidr: vars.standard("kube_service_addresses"),
    apiServer: { host: cluster.bestAddressOf(lead), port: vars.standard("kube_apiserver_port") },
    containerRuntime: vars.get("container_manager").or("docker"),
    forwardMode,
    netMode: netMode.unless("vxlan"),
    fabricMode: vars.get("contiv_fabric_mode").unless("default"),
    vlanInterface: vars.get("contiv_vlan_interface"),
    cniVersion: vars.get("contiv_cni_version").unless("0.3.1"),
    ...networksOf(cluster, netMode.value ?? "vxlan"),
    bgp: !forwardMode.isSet && vars.isOn("contiv_peer_with_uplink_leaf") ? bgpOf(cluster) : undefined,
    apiProxy: { enabled: vars.get("contiv_enable_api_proxy").flag().unless(true) },
    ports: {
      netmaster: vars.get("contiv_netmaster_port").unless("9999"),
      apiProxy: vars.get("contiv_api_proxy_port").unless("10000"),
      etcdClient: vars.get("contiv_etcd_listen_port").unless("6666"),
      etcdPeer: vars.get("contiv_etcd_peer_port").unless("6667"),
      vxlan: vars.get("contiv_vxlan_port").unless("4789"),
    },
    etcd: { configDir: vars.get("contiv_etcd_conf_dir"), dataDir: vars.get("contiv_etcd_data_dir") },
    logLevels: {
      netmaster: level("netmaster"),
      netplugin: level("netplugin"),
      ovsdbServer: level("ovsdb_server"),
      ovsVswitchd: level("ovs_vswitchd"),
    },
    images: imagesOf(cluster, version.value ?? ""),
    ssh: logins.shared,
    nodes: cluster.byNode((host) => ({
      ...logins.of(host),
      ...(isIn("controlPlane", host) && { controlPlane: true, address: cluster.bestAddressOf(host) }),
    })),
  };
}

export const role: Role = {
  draft,
  plugin: { name: "contiv" },
  seemsPrimary: ({ vars }) => vars.has(/^contiv_/),
  variables: /^contiv(_.*)?$/i,
  dispensable: /^contiv_(\w+_loglevel|generate_certificate|enable_api_proxy|api_proxy_port|etcd_(conf|data)_dir)$/,
};
