// What a change of each setting does to the traffic that flows. The first pattern that fits decides.
import { isRecord } from "../../core/records";
import type { Kind } from "../../policy/component";
import { type Difference, startsLike } from "./differences";

/** How traffic is interrupted, or undefined if it is not. */
type Effect = string | undefined;

/** @param staying The nodes that are there before and after. */
type Judge = (difference: Difference, staying: ReadonlySet<string>) => Effect;

type Table = readonly (readonly [pattern: string, effect: Effect | Judge])[];

const harmless = undefined;
export const unjudged = "Its effect is not known, so it counts as an interruption.";
export const sessionsReset = "BGP sessions are reset, and their routes may be withdrawn meanwhile.";
export const attachedPodsRestart = "Pods that use it must be restarted.";
export const attachmentEnds = "Pods that ask for it can no longer start.";
const podsRestart = "Every pod must be restarted.";
export const tunnelsPause = "Its traffic may pause until its peers have applied.";

const unlessAdded =
  (effect: string): Judge =>
  ({ before }) =>
    before === undefined ? harmless : effect;

const unlessOn =
  (effect: string): Judge =>
  ({ after }) =>
    after === true ? harmless : effect;

const ifOn =
  (effect: string): Judge =>
  ({ after }) =>
    after === true ? effect : harmless;

/** For a list, to which it is harmless to add. */
const ifShortened =
  (effect: string): Judge =>
  ({ before, after }) =>
    [before ?? []].flat().every((item) => [after].flat().includes(item)) ? harmless : effect;

/** What is adopted outlives its removal, and an offline node has no traffic. */
const unlessIdle =
  (effect: string): Judge =>
  ({ before }) => {
    const isIdle =
      isRecord(before) && (before.adopt === true || (isRecord(before.host) && before.host.offline === true));
    return before === undefined || isIdle ? harmless : effect;
  };

const zoneMembers: Judge = ({ path, before, after }, staying) => {
  const zone = before ?? after;
  const members = isRecord(zone) && isRecord(zone.interfaces) ? Object.keys(zone.interfaces) : undefined;
  const isFelt = members ? members.filter((node) => staying.has(node)).length > 1 : staying.has(path[3] ?? "");
  return isFelt ? "Traffic between its members may pause until they have applied." : harmless;
};

const common: Table = [
  ["verify|installPackages|adopt", harmless],
  ["nodes * host *", harmless],
];

const mesh: Table = [
  ["podCidr|nodePrefixLength|mtu|bridge|cniNetworkName", podsRestart],
  ["podCidrV6", unlessAdded(podsRestart)],
  ["serviceCidr|serviceCidrV6", harmless],
  ["keepaliveSeconds", ({ after }) => (after === 0 ? "Nodes behind NAT may become unreachable." : harmless)],
  ["masquerade", "Connections from pods to the outside break."],
  ["usePresharedKey", "A pair may pause if it renews its session while one end waits."],
  ["cniConfigDir|cniBinDir", "New pods start only if the container runtime looks there."],
  ["nodes * index", "Its pods must be restarted."],
  ["nodes * keyVersion", "Its tunnels pause until its peers have the new key."],
  ["nodes * instanceId", unlessAdded("The machine counts as rebuilt, so its tunnels may pause.")],
  ["nodes * routes", ifShortened("Pods no longer reach the networks that are taken out.")],
  ["nodes * leaveToAnsible", ifOn("Its traffic stops for a moment, as the role makes the tunnel anew.")],
  ["nodes * host|endpoint|endpointPort|listenPort|behindNat|relay|site|siteEndpoint", tunnelsPause],
  ["nodes * *", unjudged],
  ["nodes *", unlessIdle("Its pods lose their network.")],
  ["zones * fallback", harmless],
  ["zones * transferCidr", "Traffic between its members may pause until they have applied."],
  ["zones *", zoneMembers],
  ["externalPeers *", unlessAdded("It is cut off, unless it gets a new configuration.")],
];

const calico: Table = [
  // calico-node restarts node by node, and the kernel keeps forwarding meanwhile.
  ["version|images|pullSecrets|maxUnavailable|rolloutTimeoutSeconds|metrics|typha|calicoctl|crds", harmless],
  ["nodeAgent requests|limits", harmless],
  ["felix log.*|prometheus.*|usageReporting.*", harmless],
  ["podCidr|podCidrV6", harmless],
  ["ipam", calicoIpam],
  ["serviceCidr|serviceCidrV6", unlessAdded("If it is advertised, the old route is withdrawn.")],
  ["podMtu|underlayMtu", podsRestart],
  ["wireguard|ebpf|backend", "Traffic between nodes may pause until all have switched."],
  ["addressDetection|addressDetectionV6", "A node whose address changes is cut off until the others follow."],
  ["pools * disabled|nodeSelector|namespaceSelector|manualAssignment|uses|adopt", harmless],
  ["pools * encapsulation", "Connections between nodes may break while they switch."],
  ["pools * natOutgoing", "Connections from its pods to the outside may break."],
  ["pools * disableBgpExport", ifOn("Its routes are withdrawn.")],
  ["pools * *", podsRestart],
  ["pools *", unlessIdle("Pods that still have its addresses lose their routes.")],
  ["bgp nodeMesh|peerWithAllReflectors", unlessOn("Nodes lose the routes that no other session carries.")],
  ["bgp advertise clusterIps", unlessOn("The route to the services is withdrawn.")],
  ["bgp advertise", ifShortened("The routes that are taken out are withdrawn.")],
  ["bgp peers|filters * adopt", harmless],
  ["bgp filters *", unlessIdle("Routes that it now rejects are withdrawn.")],
  ["bgp peers * *", sessionsReset],
  ["bgp peers *", unlessIdle("Its routes are withdrawn.")],
  ["bgp", sessionsReset],
  ["nodes * host|offline|address", harmless],
  ["nodes * labels", "Peers that select nodes by this label may be withdrawn."],
  ["nodes * peers * adopt", harmless],
  ["nodes * peers * *", sessionsReset],
  ["nodes * peers *", unlessIdle("Its routes are withdrawn.")],
  ["nodes * *", sessionsReset],
  ["nodes *", calicoNode],
];

/** `ipam` comes and goes as a whole, so its keys are compared here. */
function calicoIpam({ path: [, key], before, after }: Difference): Effect {
  const [was, is] = [before, after].map((value) => (key === undefined ? value : { [key]: value }));
  const [old, now] = [isRecord(was) ? was : {}, isRecord(is) ? is : {}];
  if (Boolean(old.hostLocal) !== Boolean(now.hostLocal)) return podsRestart;
  const limitOf = ({ maxBlocksPerHost: max }: typeof old) => (typeof max === "number" && max > 0 ? max : Infinity);
  const isTighter =
    limitOf(now) < limitOf(old) ||
    (now.autoAllocateBlocks === false && old.autoAllocateBlocks !== false) ||
    (now.strictAffinity === true && old.strictAffinity !== true);
  return isTighter ? "New pods may get no address on a node whose blocks are full." : harmless;
}

/** Calico runs on a node whether it is named or not, so only its BGP settings come and go with it. */
function calicoNode({ before, after }: Difference): Effect {
  const node = before ?? after;
  if (!isRecord(node)) return unjudged;
  const lost = before === undefined ? [] : [node.peers, node.labels].filter(isRecord).flatMap(Object.keys);
  return (node.asNumber ?? node.routeReflectorClusterId) !== undefined || lost.length > 0 ? sessionsReset : harmless;
}

const contiv: Table = [
  ["apiProxy|containerRuntime|cniVersion|tenants", harmless],
  ["images|ports apiProxy", harmless],
  ["ports vxlan", "Traffic between nodes stops until all have switched."],
  ["etcd deleteData", harmless],
  ["logLevels netmaster", harmless],
  ["version|images|logLevels", "Contiv's agents restart."],
  ["podCidr|forwardMode|netMode|fabricMode|vlanInterface", podsRestart],
  ["networks|endpointGroups * *", "Its pods must be restarted."],
  ["networks|endpointGroups *", unlessAdded("Its pods lose their network.")],
  ["bgpNeighbors * *", sessionsReset],
  ["bgpNeighbors *", unlessAdded("Its routes are withdrawn.")],
  ["nodes * host", harmless],
  ["nodes * *", unjudged],
  ["nodes *", unlessIdle("Its pods lose their network.")],
];

const multus: Table = [
  ["multus version|logLevel", harmless],
  ["images|testPod|timeoutSeconds|reservedCidrs|crd", harmless],
  ["multus", unlessAdded("Pods that start meanwhile may lack their second networks.")],
  ["namespaceIsolation", ifOn("Pods of other namespaces can no longer start.")],
  ["globalNamespaces", ifShortened("Pods of other namespaces may no longer start.")],
  ["provide", unlessOn("Attachments that rely on it stop working, unless something else provides it.")],
  ["attachments * nodes * *", attachedPodsRestart],
  ["attachments * nodes *", unlessAdded("Pods that ask for it can no longer start on that node.")],
  ["attachments * *", attachedPodsRestart],
  ["attachments *", unlessAdded(attachmentEnds)],
  ["nodes * *", harmless],
  ["nodes *", unlessIdle("Its VLAN links and its own configurations are removed.")],
];

const tables: Record<Kind, Table> = {
  KubenetMesh: mesh,
  CalicoNetwork: calico,
  ContivNetwork: contiv,
  MultusAttachments: multus,
};

/** A setting that no table knows counts as an interruption, so that a new one cannot slip through. */
export function effectOf(kind: Kind, difference: Difference, staying: ReadonlySet<string> = new Set()): Effect {
  const row = [...common, ...tables[kind]].find(([pattern]) => startsLike(difference.path, pattern));
  if (!row) return unjudged;
  const [, effect] = row;
  return typeof effect === "function" ? effect(difference, staying) : effect;
}
