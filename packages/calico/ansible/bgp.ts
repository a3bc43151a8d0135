// Kubespray's routers and route reflectors, under the names that it gives their objects.
import type { Host } from "../../core/ansible/inventory";
import { asNumber, type Cluster, isIn } from "../../core/ansible/kubespray";
import type { Draft, DraftFields } from "../../core/ansible/setting";
import type { Variables } from "../../core/ansible/variables";
import type { Path } from "../../core/report";
import type { CalicoBgpArgs, CalicoNodeArgs, CalicoPeerArgs } from "../args";

type Peers = Record<string, Draft<CalicoPeerArgs>>;

const listOf = (vars: Variables, name: string | Path) => vars.items(name).map((item) => vars.get(item));

/** The entries of `peers` with this scope. */
function routersOf(vars: Variables, scope: "global" | "node", prefix: string): Peers {
  const entries = vars.items("peers").flatMap((peer) => {
    const field = (name: string) => vars.get([...peer, name]);
    if (field("scope").choice("global", "node").or("node").value !== scope) return [];
    const address = field("router_id");
    if (!address.isSet) address.refuse("is not set. Give the router's address.");
    const name = (field("name").value ?? address.value ?? "").replaceAll(":", "-").toLowerCase();
    const router = {
      objectName: `${prefix}-${name}`,
      address,
      asNumber: asNumber(field("as")),
      // The role ignores these at global scope.
      ...(scope === "node" && {
        sourceAddress: field("sourceaddress").unless("UseNodeIP"),
        numAllowedLocalAsNumbers: field("numallowedlocalasnumbers").unless("0"),
        filters: listOf(vars, [...peer, "filters"]),
      }),
    };
    // A key cannot end in a hyphen, as 2001:db8:: would.
    return address.isSet ? [[name.replace(/-$/, "-0"), router] as const] : [];
  });
  return Object.fromEntries(entries);
}

function globalRouters(cluster: Cluster): Peers {
  const [lead, ...others] = cluster.nodes;
  const routers = routersOf(lead ? cluster.varsOf(lead) : cluster.vars, "global", "global");
  if (!lead && Object.keys(routersOf(cluster.vars, "node", "")).length > 0) {
    cluster.vars.leaveOut("peers", "those of node scope need nodes. Give the inventory.");
  }
  for (const host of others) {
    const vars = cluster.varsOf(host);
    if (Object.keys(routersOf(vars, "global", "global")).every((name) => Object.hasOwn(routers, name))) continue;
    vars.leaveOut("peers", `has global routers that ${lead?.name ?? ""} lacks. The role makes only that node's.`);
  }
  return routers;
}

const groupIds = (vars: Variables) => ({ reflector: vars.get("calico_rr_id"), group: vars.get("calico_group_id") });

function reflectorGroups(cluster: Cluster, reflectors: readonly Host[]): Peers {
  const entries = reflectors.flatMap((host) => {
    const { reflector, group } = groupIds(cluster.varsOf(host));
    if (reflector.value === undefined || !group.isSet) return [];
    const peering = {
      nodeSelector: group.map((id) => `calico-group-id == '${id}'`),
      peerSelector: reflector.map((id) => `calico-rr-id == '${id}'`),
    };
    return [[`${reflector.value}-to-node`, peering] as const];
  });
  return Object.fromEntries(entries);
}

function advertisementsOf(vars: Variables, runsBird: boolean): Draft<CalicoBgpArgs["advertise"]> {
  const clusterIps = vars.get("calico_advertise_cluster_ips").flag().unless(false);
  const [external, balancers] = ["calico_advertise_service_external_ips", "calico_advertise_service_loadbalancer_ips"];
  const lists = { externalIps: listOf(vars, external), loadBalancerIps: listOf(vars, balancers) };
  if (runsBird) return { clusterIps, ...lists };
  for (const setting of [clusterIps, ...lists.externalIps, ...lists.loadBalancerIps])
    setting.leaveOut("has no effect, as calico_network_backend is not bird.");
  return undefined;
}

export function calicoRouting(
  cluster: Cluster,
  runsBird: boolean,
): {
  bgp: Draft<CalicoBgpArgs>;
  of: (host: Host) => DraftFields<CalicoNodeArgs>;
} {
  const { vars, nodes } = cluster;
  const reflectors = nodes.filter((host) => isIn("reflector", host));
  const usesReflectors = vars.isOn("peer_with_calico_rr", reflectors.length > 0);
  // It may be set for some nodes only.
  const peersWithRouters = (host: Host) => cluster.varsOf(host).isOn("peer_with_router");
  const [lead] = nodes;
  const leadVars = lead ? cluster.varsOf(lead) : vars;
  const usesRouters = leadVars.isOn("peer_with_router");
  const hasGroups = usesReflectors && Object.values(groupIds(leadVars)).every(({ isSet }) => isSet);
  const hasPeerings = reflectors.length > 0 || usesRouters || nodes.some(peersWithRouters);

  const of = (host: Host): DraftFields<CalicoNodeArgs> => {
    const own = cluster.varsOf(host);
    const isReflector = isIn("reflector", host);
    const clusterId = isReflector ? own.get("cluster_id") : undefined;
    if (clusterId?.isSet === false)
      clusterId.refuse("is not set, and a route reflector needs it. Write it like 244.0.0.1.");
    return {
      ...(peersWithRouters(host) && {
        asNumber: reflectors.length === 0 ? asNumber(own.get("local_as")) : undefined,
        peers: routersOf(own, "node", cluster.nameOf(host)),
      }),
      routeReflectorClusterId: clusterId,
      labels: {
        "calico-rr-id": isReflector ? groupIds(own).reflector : undefined,
        "calico-group-id": usesReflectors ? groupIds(own).group : undefined,
      },
    };
  };
  const bgp = {
    asNumber: vars.isOn("calico_no_global_as_num") ? undefined : asNumber(vars.standard("global_as_num")),
    // With routers or reflectors, the role overrides the variable.
    nodeMesh:
      usesRouters || usesReflectors
        ? false
        : vars
            .get("nodeToNodeMeshEnabled")
            .flag()
            .or(hasPeerings || undefined),
    listenPort: vars.get("calico_bgp_listen_port").unless("179"),
    peers: { ...(usesRouters && globalRouters(cluster)), ...(usesReflectors && reflectorGroups(cluster, reflectors)) },
    peerWithAllReflectors: reflectors.length > 0 && (hasGroups || !usesReflectors) ? false : undefined,
    advertise: advertisementsOf(vars, runsBird),
  };
  return { bgp, of };
}
