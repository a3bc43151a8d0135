// Kubespray's Calico role: what decides the pods' addresses and how their packets travel.
import type { Cluster } from "../../core/ansible/kubespray";
import type { Role } from "../../core/ansible/role";
import type { Draft, Setting } from "../../core/ansible/setting";
import type { Variables } from "../../core/ansible/variables";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../args";
import { calicoRouting } from "./bgp";
import { nodePrefix, RoleDefaults } from "./defaults";
import { calicoInstallation } from "./install";
import { versionOf } from "./version";

const modeOf = (setting: Setting) => setting.choice("Always", "CrossSubnet", "Never");

const isOn = ({ value }: Setting): boolean => value !== undefined && value !== "Never";

function encapsulationOf(ipip: Setting, vxlan: Setting): Setting {
  if (isOn(ipip) && isOn(vxlan) && !ipip.isRefused && !vxlan.isRefused) {
    const [written, other, name] = ipip.origin.isUnset ? [vxlan, ipip, "IPIP"] : [ipip, vxlan, "VXLAN"];
    const cure = `A pool has one of them: set this or ${String(other.origin.path[0])} to Never`;
    written.refuse(
      other.origin.isUnset
        ? `is on, and so is ${name}, by Kubespray's default. ${cure}, or name another release with --kubespray.`
        : `is on, and so is ${name}. ${cure}.`,
    );
  }
  const [name, mode] = ipip.value === "Never" ? ["vxlan", vxlan] : ["ipip", ipip];
  return mode.map((value) => (value === "Never" ? "none" : value === "Always" ? name : `${name}CrossSubnet`));
}

function ipipModeOf(vars: Variables, defaults: RoleDefaults): Setting {
  let mode = vars.get("calico_ipip_mode");
  if (defaults.predatesVxlan && !mode.isSet) {
    const bySwitch = vars
      .get("ipip")
      .flag()
      .map((isOn) => (isOn ? "Always" : "Never"));
    mode = mode.or(vars.get("ipip_mode").map((text) => text.replace("-", ""))).or(bySwitch);
  }
  return modeOf(defaults.get("calico_ipip_mode", mode));
}

function poolV4(vars: Variables, podCidr: Setting, defaults: RoleDefaults) {
  const encapsulation = encapsulationOf(ipipModeOf(vars, defaults), modeOf(defaults.get("calico_vxlan_mode")));
  const blockSize = defaults.get("calico_pool_blocksize");
  const isNatBarred = () => vars.isOn("peer_with_router") && defaults.standard("NAT with routers") === "off";
  return {
    cidr: vars.get("calico_pool_cidr").or(podCidr),
    blockSize: blockSize.value === nodePrefix ? vars.standard(nodePrefix) : blockSize,
    encapsulation,
    natOutgoing: vars.isOn("nat_outgoing", true) && !isNatBarred(),
  } satisfies Draft<CalicoPoolArgs>;
}

/** From 2.19 to 2.27, Kubespray's defaults leave IPv6 without routes. A new cluster need not repeat that. */
function vxlanModeV6({ vars, context }: Cluster, backend: Setting, defaults: RoleDefaults): Setting {
  const written = vars.get("calico_vxlan_mode_ipv6");
  if (written.isSet || context.adopt || backend.value !== "vxlan") return defaults.get("calico_vxlan_mode_ipv6");
  context.journal.notes.add("calico: calico_vxlan_mode_ipv6 is Always, which the back end vxlan needs to route IPv6.");
  return written.or("Always");
}

function refuseUnrouted(backend: Setting, encapsulation: Setting | undefined, family: "IPv4" | "IPv6"): void {
  if (backend.value !== "vxlan" || !encapsulation?.value || encapsulation.value.startsWith("vxlan")) return;
  const variable = family === "IPv4" ? "calico_vxlan_mode" : "calico_vxlan_mode_ipv6";
  backend.refuse(
    `is vxlan${backend.origin.isUnset ? " by Kubespray's default" : ""} while ${variable} is Never, ` +
      `so nothing routes ${family} between nodes. Give -e calico_network_backend=bird, or turn ${variable} on.`,
  );
}

const poolV6 = (vars: Variables, podCidr: Setting, vxlanMode: Setting, defaults: RoleDefaults) => ({
  cidr: vars.get("calico_pool_cidr_ipv6").or(podCidr),
  blockSize: defaults.get("calico_pool_blocksize_ipv6"),
  encapsulation: encapsulationOf(modeOf(vars.get("calico_ipip_mode_ipv6").or("Never")), modeOf(vxlanMode)),
  natOutgoing: vars.isOn("nat_outgoing_ipv6"),
});

function draft(cluster: Cluster): Draft<CalicoNetworkArgs> {
  const { vars, context } = cluster;
  const defaults = new RoleDefaults(cluster);
  const hasV4 = vars.isOn("ipv4_stack", true);
  const hasV6 = vars.isOn("ipv6_stack", vars.isOn("enable_dual_stack_networks"));
  const podCidr = hasV4 ? vars.standard("kube_pods_subnet") : undefined;
  const podCidrV6 = hasV6 ? vars.standard("kube_pods_subnet_ipv6") : undefined;
  const pool = vars.get("calico_pool_name").value ?? "default-pool";
  const v4 = podCidr && poolV4(vars, podCidr, defaults);
  const backend = defaults.get("calico_network_backend").choice("bird", "vxlan", "none");
  const v6 = podCidrV6 && poolV6(vars, podCidrV6, vxlanModeV6(cluster, backend, defaults), defaults);
  const version = versionOf(cluster, defaults);
  const installation = calicoInstallation(cluster, {
    defaults,
    hasV6,
    version: version.value ?? "",
    backend: backend.value,
  });
  defaults.conclude();
  const downloads = [...Object.values(installation.images), installation.calicoctl.url];
  if (downloads.some((setting) => setting?.isSet))
    context.journal.notes.add(`calico: the inventory's mirrors must hold Calico ${version.value ?? ""}.`);
  const felixRoutesAll = installation.felix.programClusterRoutes?.value === "Enabled";
  // A mode that could not be read has its default here, which is not to blame.
  if (!felixRoutesAll && context.journal.problems.all.length === 0) {
    refuseUnrouted(backend, v4?.encapsulation, "IPv4");
    refuseUnrouted(backend, v6?.encapsulation, "IPv6");
  }
  const routing = calicoRouting(cluster, backend.value === "bird");
  const logins = cluster.logins("calico");
  return {
    adopt: context.adopt || undefined,
    version,
    podCidr,
    podCidrV6,
    serviceCidr: podCidr && vars.standard("kube_service_addresses"),
    serviceCidrV6: podCidrV6 && vars.standard("kube_service_addresses_ipv6"),
    backend,
    pools: { [pool]: v4, [`${pool}-ipv6`]: v6 },
    bgp: routing.bgp,
    ...installation,
    ssh: logins.shared,
    nodes: cluster.byNode((host) => ({ ...logins.of(host), address: cluster.addressOf(host), ...routing.of(host) })),
  };
}

const dispensable = [
  "calico_(loglevel|bpf_log_level|cni_log_file_path|healthhost|usage_reporting|felix_reporting_interval)",
  "(calico_felix|typha)_prometheus\\w+|typha_replicas|calico_node_(cpu|memory)_(requests|limit)",
  // Of the environment, what Calico does not read, and what is only about its logs and metrics.
  "calico_node_extra_envs\\.(?!IP|(FELIX|CALICO|ETCD|KUBERNETES)_|(AS|NODENAME|DATASTORE_TYPE|USE_POD_CIDR)$).*",
  "calico_node_extra_envs\\.(FELIX_(LOG|PROMETHEUS|USAGEREPORTING|REPORTING)\\w+|\\w+LOGLEVEL)",
  "bin_dir|calicoctl_download_url|enable_network_policy|kube_apiserver_node_port_range",
];

export const role: Role = {
  draft,
  plugin: { name: "calico", isDefault: true },
  seemsPrimary: ({ vars }) => vars.has(/^(calico_|typha_|peer_with_|ipip)/),
  variables:
    /^((calico|calicoctl|typha|ipip|nat_outgoing|peer_with)(_.*)?|peers|local_as|global_as_num|cluster_id|nodeToNodeMeshEnabled)$/i,
  dispensable: new RegExp(`^(${dispensable.join("|")})$`),
  unreadReasons: [
    [/^calico_veth_mtu$/, "the role reads it only where calico_mtu is set too."],
    [/^calico_crds_download_url$/, "the component brings its own CRDs. crds.url takes upstream's crds.yaml instead."],
    [/^nodeToNodeMeshEnabled$/, "the role turns the mesh off where there are routers or reflectors."],
    [/^calico_apiserver_[^A-Z.]*(\.|$)/, "Calico's API server is not managed. One that runs is left alone."],
    [/^(peers|local_as)$/, "the role reads it only with peer_with_router, and local_as only without reflectors."],
  ],
};
