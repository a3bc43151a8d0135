// Kubespray's Calico role: what decides the pods' addresses and how their packets travel.
import type { Cluster } from "../../core/ansible/kubespray";
import type { Role } from "../../core/ansible/role";
import type { Draft, Setting } from "../../core/ansible/setting";
import type { Variables } from "../../core/ansible/variables";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../args";
import { calicoRouting } from "./bgp";
import { calicoInstallation } from "./install";

/** What Kubespray installs today. */
const defaultVersion = "3.31.7";

/** The defaults moved in 2022, from IPIP and BIRD to VXLAN. The names in an inventory tell its age. */
function hasOldDefaults({ context, nodes, vars }: Cluster): boolean {
  if (context.kubespray) return context.kubespray === "old";
  const hasOldNames =
    nodes.some(({ groups }) => groups.has("kube-master") || groups.has("kube_master")) || vars.has(/^ipip(_mode)?$/);
  const isOld = hasOldNames && !vars.has("calico_cni_name");
  context.journal.notes.add(
    isOld
      ? "calico: the names are old, so the defaults of 2020 hold: IPIP, BIRD, /24 blocks, no NAT with routers. " +
          "Else use --kubespray current."
      : "calico: today's defaults of Kubespray hold: VXLAN, /26 blocks. For a release before 2022, use --kubespray old.",
  );
  return isOld;
}

const modeOf = (setting: Setting) => setting.choice("Always", "CrossSubnet", "Never");

function encapsulationOf(ipip: Setting, vxlan: Setting): Setting {
  if (ipip.value !== "Never" && vxlan.value !== "Never") {
    ipip.refuse(
      `is on, and so is VXLAN. A pool has one of them: set this or ${String(vxlan.origin.path[0])} to Never.`,
    );
  }
  const [name, mode] = ipip.value === "Never" ? ["vxlan", vxlan] : ["ipip", ipip];
  return mode.map((value) => (value === "Never" ? "none" : value === "Always" ? name : `${name}CrossSubnet`));
}

function poolV4(vars: Variables, podCidr: Setting, isOld: boolean): Draft<CalicoPoolArgs> {
  const oldIpip = () => vars.get("ipip_mode").or(vars.isOn("ipip", true) ? "Always" : "Never");
  const ipip = modeOf(vars.get("calico_ipip_mode").or(isOld ? oldIpip() : "Never"));
  const vxlan = modeOf(vars.get("calico_vxlan_mode").or(isOld ? "Never" : "Always"));
  const blockSize = vars.get("calico_pool_blocksize");
  const isNatBarred = isOld && vars.isOn("peer_with_router");
  return {
    cidr: vars.get("calico_pool_cidr").or(podCidr),
    blockSize: blockSize.or(isOld && !blockSize.isSet ? vars.standard("kube_network_node_prefix") : "26"),
    encapsulation: encapsulationOf(ipip, vxlan),
    natOutgoing: vars.isOn("nat_outgoing", true) && !isNatBarred,
  };
}

const poolV6 = (vars: Variables, podCidr: Setting): Draft<CalicoPoolArgs> => ({
  cidr: vars.get("calico_pool_cidr_ipv6").or(podCidr),
  blockSize: vars.get("calico_pool_blocksize_ipv6").or("122"),
  encapsulation: encapsulationOf(
    modeOf(vars.get("calico_ipip_mode_ipv6").or("Never")),
    modeOf(vars.get("calico_vxlan_mode_ipv6").or("Always")),
  ),
  natOutgoing: vars.isOn("nat_outgoing_ipv6"),
});

function draft(cluster: Cluster): Draft<CalicoNetworkArgs> {
  const { vars, context } = cluster;
  const isOld = hasOldDefaults(cluster);
  const version = vars.get("calico_version").map((text) => text.replace(/^v/, ""));
  if (!version.isSet) {
    const advice = isOld
      ? "The role of 2020 installed 3.16: upgrade that with Kubespray first."
      : "Set it to what runs.";
    context.journal.notes.add(`calico: calico_version is not set, so version is ${defaultVersion}. ${advice}`);
  }

  const hasV4 = vars.isOn("ipv4_stack", true);
  const hasV6 = vars.isOn("ipv6_stack", vars.isOn("enable_dual_stack_networks"));
  const podCidr = hasV4 ? vars.standard("kube_pods_subnet") : undefined;
  const podCidrV6 = hasV6 ? vars.standard("kube_pods_subnet_ipv6") : undefined;
  const pool = vars.get("calico_pool_name").value ?? "default-pool";
  const backend = vars
    .get("calico_network_backend")
    .choice("bird", "vxlan", "none")
    .or(isOld ? "bird" : "vxlan");
  const routing = calicoRouting(cluster);
  const logins = cluster.logins("calico");
  return {
    adopt: context.adopt || undefined,
    version: version.or(defaultVersion),
    podCidr,
    podCidrV6,
    serviceCidr: podCidr && vars.standard("kube_service_addresses"),
    serviceCidrV6: podCidrV6 && vars.standard("kube_service_addresses_ipv6"),
    backend,
    pools: { [pool]: podCidr && poolV4(vars, podCidr, isOld), [`${pool}-ipv6`]: podCidrV6 && poolV6(vars, podCidrV6) },
    bgp: routing.bgp,
    ...calicoInstallation(cluster, { isOld, hasV6, version: version.value ?? defaultVersion, backend: backend.value }),
    ssh: logins.shared,
    nodes: cluster.byNode((host) => ({ ...logins.of(host), address: cluster.addressOf(host), ...routing.of(host) })),
  };
}

export const role: Role = {
  draft,
  plugin: { name: "calico", isDefault: true },
  seemsPrimary: ({ vars }) => vars.has(/^(calico_|typha_|peer_with_|ipip)/),
  variables:
    /^((calico|calicoctl|typha|ipip|nat_outgoing|peer_with)(_.*)?|peers|local_as|global_as_num|cluster_id|nodeToNodeMeshEnabled)$/i,
  unreadReasons: [
    [/^nodeToNodeMeshEnabled$/, "the role turns the mesh off where there are routers or reflectors."],
    [/^calico_apiserver_[^A-Z.]*(\.|$)/, "Calico's API server is not managed. One that runs is left alone."],
    [/^(peers|local_as)$/, "the role reads it only with peer_with_router, and local_as only without reflectors."],
  ],
};
