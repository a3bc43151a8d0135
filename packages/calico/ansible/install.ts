// Kubespray's Calico role: what is installed, and how.
import { joinHostPort } from "../../core/addresses";
import { type Cluster, isIn } from "../../core/ansible/kubespray";
import type { Draft, Setting } from "../../core/ansible/setting";
import { hasLogin } from "../../core/ansible/templates";
import type { Variables } from "../../core/ansible/variables";
import type { CalicoNetworkArgs } from "../args";
import type * as install from "../args";
import type { RoleDefaults } from "./defaults";
import { felixOf } from "./felix";

interface Facts {
  readonly defaults: RoleDefaults;
  readonly hasV6: boolean;
  readonly version: string;
  readonly backend: string | undefined;
}

const commaList = (text: string): string[] => text.split(",").map((item) => item.trim());

function detectionOf(setting: Setting): Setting<install.CalicoAddressDetectionArgs> {
  return setting.map((text) => {
    const [, method, value = ""] = /^([^=]*)=?(.*)$/s.exec(text) ?? [];
    // Both are the Node's InternalIP, the component's default.
    if (method === "kubernetes-internal-ip" || text === "can-reach=$(NODEIP)") return undefined;
    if (method === "first-found") return { firstFound: true };
    if (method === "can-reach") return { canReach: value };
    if (method === "interface") return { interface: value };
    if (method === "skip-interface") return { skipInterface: value };
    if (method === "cidr") return { cidrs: commaList(value) };
    setting.refuse(
      "is not one of Calico's methods. Use can-reach=, interface=, skip-interface=, cidr= or first-found.",
    );
    return undefined;
  });
}

function podMtuOf(vars: Variables, { predatesVxlan }: RoleDefaults): Setting | undefined {
  if (!predatesVxlan && !vars.has("calico_mtu")) return undefined;
  const [mtu, vethMtu] = [vars.get("calico_mtu"), vars.get("calico_veth_mtu")];
  if (vethMtu.isSet && vethMtu.value !== mtu.value)
    mtu.leaveOut("pods and tunnels share one MTU, that of calico_veth_mtu.");
  return vethMtu.or(mtu);
}

function typhaOf(cluster: Cluster): Draft<install.CalicoTyphaArgs> | undefined {
  const { vars, context, nodes } = cluster;
  if (!vars.isOn("typha_enabled")) return undefined;
  const secrets = { server: "typha-server", client: "typha-client", caHostPath: "/etc/kubernetes/ssl/ca.crt" };
  const tls = context.adopt || !nodes[0] ? { secrets } : { generateOn: cluster.nameOf(nodes[0]) };
  const metrics = vars.get("typha_prometheusmetricsenabled").flag();
  if (metrics.value !== vars.isOn("calico_felix_prometheusmetricsenabled")) {
    metrics.leaveOut("metrics is one switch for Felix and Typha, and follows Felix's.");
  }
  return {
    replicas: vars.get("typha_replicas").or("1"),
    metricsPort: vars.get("typha_prometheusmetricsport").unless("9093"),
    tls: vars.isOn("typha_secure") ? tls : undefined,
  };
}

function etcdFilesOf(cluster: Cluster): Draft<install.CalicoEtcdArgs["files"]> {
  const { vars } = cluster;
  // Where kubeadm runs etcd, the role overrules the variables of these files.
  if (vars.glance("etcd_deployment_type") === "kubeadm" || vars.isOn("etcd_kubeadm_enabled")) {
    const folder = vars.get("kube_cert_dir").value ?? `${vars.standard("kube_config_dir").value ?? ""}/ssl`;
    const client = `${folder}/apiserver-etcd-client`;
    return { ca: `${folder}/etcd/ca.crt`, cert: `${client}.crt`, key: `${client}.key` };
  }
  const anyNode = cluster.varsWith();
  const folder = vars.get("etcd_cert_dir").value ?? `${vars.standard("etcd_config_dir").value ?? ""}/ssl`;
  const file = (variable: string, standard: string) =>
    anyNode
      .get(variable)
      .or(standard)
      .map((name) => `${folder}/${name}`);
  return {
    ca: file("kube_etcd_cacert_file", "ca.pem"),
    cert: file("kube_etcd_cert_file", "node-{node}.pem"),
    key: file("kube_etcd_key_file", "node-{node}-key.pem"),
  };
}

function etcdOf(cluster: Cluster): Draft<install.CalicoEtcdArgs> {
  const { vars, context, nodes } = cluster;
  const members = context.inventory.hosts.filter((host) => isIn("etcd", host));
  const endpoints = (members.length > 0 ? members : nodes.filter((host) => isIn("controlPlane", host))).map((host) => {
    const own = cluster.varsOf(host);
    const address = own.get("etcd_access_address").or(own.optional("access_ip"));
    return (address.isSet ? address : cluster.bestAddressOf(host)).map((text) => `https://${joinHostPort(text, 2379)}`);
  });
  const given = vars.get("etcd_access_addresses").map(commaList);
  if (nodes.length === 0) {
    const datastore = vars.get("calico_datastore");
    datastore.refuse(
      `is etcd${datastore.isSet ? "" : " by Kubespray's default"}, which is written from a node, and a vars file has none. ` +
        "Give the inventory with its hosts.",
    );
  } else if (!given.isSet && endpoints.length === 0) {
    given.refuse("is not set, and no host is in the group etcd or in the control plane. Give it with -e, as URL,URL.");
  } else if (!given.isSet && members.length === 0) {
    context.journal.notes.add(
      "calico: none of these hosts is in the group etcd, so etcd.endpoints is the control plane. " +
        "Else give -e etcd_access_addresses=URL,URL.",
    );
  }
  return {
    endpoints: given.isSet ? given : endpoints,
    files: etcdFilesOf(cluster),
    controlNode: nodes[0] && cluster.nameOf(nodes[0]),
  };
}

const ipamOf = (vars: Variables): Draft<install.CalicoIpamArgs> => ({
  hostLocal: vars.get("calico_ipam_host_local").flag().unless(false),
  strictAffinity: vars.get("calico_ipam_strictaffinity").flag().unless(false),
  autoAllocateBlocks: vars.get("calico_ipam_autoallocateblocks").flag().unless(true),
  maxBlocksPerHost: vars.get("calico_ipam_maxblocksperhost").unless("0"),
});

function apiServerOf(cluster: Cluster): Draft<install.CalicoApiServerArgs> {
  const { vars, nodes, context } = cluster;
  const balancer = vars.get(["loadbalancer_apiserver", "address"]);
  const port = vars.standard("kube_apiserver_port");
  if (balancer.isSet) return { host: balancer, port: vars.get(["loadbalancer_apiserver", "port"]).or(port) };
  context.journal.notes.add(
    "calico: apiServer is the first node of the control plane, as pods cannot reach Kubespray's proxy on localhost. " +
      "Give a load balancer if you have one.",
  );
  return { host: nodes[0] && cluster.bestAddressOf(nodes[0]), port };
}

function logFileOf(vars: Variables): Setting {
  const file = vars.get("calico_cni_log_file_path").unless("/var/log/calico/cni/cni.log");
  return file.map((text) => {
    if (!/^(false|no|off)$/i.test(text)) return text;
    file.leaveOut("the plugin always logs to a file, which cni.logFile names.");
    return undefined;
  });
}

const cniOf = (vars: Variables, defaults: RoleDefaults): Draft<install.CalicoCniArgs> => ({
  networkName: defaults.get("calico_cni_name").unless("k8s-pod-network"),
  logFile: logFileOf(vars),
  allowIpForwarding: vars.get("calico_allow_ip_forwarding").flag().unless(false),
  bandwidth: true,
  floatingIps: vars.get(["calico_feature_control", "floating_ips"]).flag().unless(false),
  ipAddrsNoIpam: vars.get(["calico_feature_control", "ip_addrs_no_ipam"]).flag().unless(false),
});

function nodeSelectorOf(vars: Variables): Setting<Record<string, string>> {
  const selector = vars.get("calico_ds_nodeselector").unless("kubernetes.io/os: linux");
  return selector.map((text) => {
    const [, label, value = ""] = /^([\w./-]+):\s*['"]?([\w.-]*)['"]?$/.exec(text) ?? [];
    if (label === undefined) selector.refuse("is not one label. Write it like `kubernetes.io/os: linux`.");
    return label === undefined ? undefined : { [label]: value };
  });
}

function imagesOf(cluster: Cluster, version: string) {
  const registry = cluster.vars.standard("quay_image_repo");
  const inventoryVersion = cluster.vars.glance("calico_version")?.replace(/^v/, "") ?? version;
  const image = (prefix: string, name: string) => {
    const tag = cluster.vars.get(`${prefix}_image_tag`);
    const isStale = inventoryVersion !== version;
    if (isStale) tag.leaveOut(`goes with calico_version, so the tag is v${version}.`);
    const repository = `${registry.value ?? ""}/calico/${name}`;
    return cluster.image(
      prefix,
      repository,
      `v${version}`,
      tag.map((text) => (isStale ? undefined : text)),
    );
  };
  return {
    registry: registry.unless("quay.io"),
    node: image("calico_node", "node"),
    cni: image("calico_cni", "cni"),
    kubeControllers: image("calico_policy", "kube-controllers"),
    typha: image("calico_typha", "typha"),
  };
}

function calicoctlUrlOf(cluster: Cluster, { prefixesVersions }: RoleDefaults): Setting | undefined {
  const placeholders = { calico_ctl_version: "{version}", calico_version: "{version}", image_arch: "{arch}" };
  const url = cluster.varsWith(placeholders).optional("calicoctl_download_url");
  // The component's {version} has no v.
  if (!hasLogin(url.value ?? ""))
    return prefixesVersions ? url.map((text) => text.replace(/(?<!\bv)\{version\}/g, "v{version}")) : url;
  url.leaveOut("holds a login, which calicoctl.url cannot keep secret.");
  return undefined;
}

export function calicoInstallation(cluster: Cluster, { defaults, hasV6, version, backend }: Facts) {
  const { vars } = cluster;
  const usesEtcd = defaults.get("calico_datastore").choice("kdd", "etcd").value === "etcd";
  const ebpf = vars.get("calico_bpf_enabled").flag().unless(false);
  const { felix, env } = felixOf(vars, defaults, backend);
  const policies = vars.get("enable_network_policy").flag().unless(true);
  policies.leaveOut("kube-controllers always runs, and network policies are enforced.");
  return {
    podMtu: podMtuOf(vars, defaults),
    addressDetection: detectionOf(vars.get("calico_ip_auto_method")),
    addressDetectionV6: hasV6 ? detectionOf(vars.get("calico_ip6_auto_method").or("first-found")) : undefined,
    ...(usesEtcd ? { etcd: etcdOf(cluster) } : { typha: typhaOf(cluster), ipam: ipamOf(vars) }),
    wireguard: vars.get("calico_wireguard_enabled").flag().unless(false),
    ebpf,
    apiServer: ebpf.isSet ? apiServerOf(cluster) : undefined,
    metrics: vars.get("calico_felix_prometheusmetricsenabled").flag().unless(false),
    felix,
    cni: cniOf(vars, defaults),
    nodeAgent: {
      nodeSelector: nodeSelectorOf(vars),
      requests: {
        cpu: vars.get("calico_node_cpu_requests").or("150m"),
        memory: vars.get("calico_node_memory_requests").or("64M"),
      },
      limits: {
        cpu: defaults.get("calico_node_cpu_limit").unless("0"),
        memory: vars.get("calico_node_memory_limit").or("500M"),
      },
      env,
    },
    images: imagesOf(cluster, version),
    calicoctl: { url: calicoctlUrlOf(cluster, defaults), binDir: vars.get("bin_dir").unless("/usr/local/bin") },
  } satisfies Draft<CalicoNetworkArgs>;
}
