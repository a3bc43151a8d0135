import type { Difference } from "../../core/insights/differences";
import {
  type Effect,
  type Effects,
  type EffectTable,
  harmless,
  ifOn,
  ifShortened,
  type Judge,
  networkLost,
  podRanges,
  podsRestart,
  sessionsReset,
  unjudged,
  unlessAdded,
  unlessIdle,
  unlessOn,
} from "../../core/insights/effects";
import { isRecord, lookUp } from "../../core/records";
import { declaredPeers } from "../plan/peers";
import { checkedKinds } from "../rules/upstream/objects";
import { isDowngrade } from "../rules/upstream/releases";
import type { CalicoSpec } from "../spec";
import { policyObjects, policySettings } from "./policy-effects";

/** `ipam` comes and goes as a whole, so its keys are compared here. */
function ipamEffect({ path: [, key], before, after }: Difference): Effect {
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
function nodeEffect({ before, after }: Difference): Effect {
  const node = before ?? after;
  if (!isRecord(node)) return unjudged;
  const lost = before === undefined ? [] : [node.peers, node.labels].filter(isRecord).flatMap(Object.keys);
  return (node.asNumber ?? node.routeReflectorClusterId) !== undefined || lost.length > 0 ? sessionsReset : harmless;
}

const poolEffect: Judge = (difference, specs) => {
  const isForeign = isRecord(difference.before) && difference.before.foreign === true;
  const loss = isForeign
    ? "Traffic to its range is masqueraded again."
    : "Pods that still have its addresses lose their routes.";
  return unlessIdle(loss)(difference, specs);
};

const switching = "Traffic between nodes may pause until all have switched.";

/** BIRD comes and goes beside VXLAN with no packet lost. A pool that depends on it has a line of its own. */
const backendEffect = ({ before, after }: Difference): Effect =>
  [before, after].includes("none") ? switching : harmless;

const versionEffect = ({ before, after }: Difference): Effect =>
  isDowngrade(String(before), String(after)) ? "Calico does not support a downgrade." : harmless;

const settings: EffectTable = [
  // calico-node restarts node by node, and the kernel keeps forwarding meanwhile.
  ["version", versionEffect],
  ["allowDowngrade|images|pullSecrets|maxUnavailable|rolloutTimeoutSeconds|metrics|typha|calicoctl|crds", harmless],
  ["nodeAgent requests|limits", harmless],
  ["felix log.*|prometheus.*|usageReporting.*", harmless],
  ["podCidr|podCidrV6", harmless],
  ["ipam", ipamEffect],
  ["serviceCidr|serviceCidrV6", unlessAdded("If it is advertised, the old route is withdrawn.")],
  ["podMtu|underlayMtu", podsRestart],
  ["backend", backendEffect],
  ["wireguard|ebpf", switching],
  ["addressDetection|addressDetectionV6", "A node whose address changes is cut off until the others follow."],
  ["pools * disabled|namespaceSelector|manualAssignment|adopt|foreign", harmless],
  ["pools * nodeSelector|uses", "A node that no pool serves any more starts no pod, and loses its tunnel."],
  ["pools * encapsulation", "A few packets between nodes may be lost while their routes are replaced."],
  ["pools * natOutgoing", "Connections from its pods to the outside may break."],
  ["pools * disableBgpExport", ifOn("Its routes are withdrawn.")],
  ["pools * *", podsRestart],
  ["pools *", poolEffect],
  ["bgp nodeMesh", unlessOn("Traffic stops unless the other peers pass the pods' routes on.")],
  ["bgp peerWithAllReflectors", unlessOn("Nodes lose the routes that no other session carries.")],
  ["bgp advertise clusterIps", unlessOn("The route to the services is withdrawn.")],
  ["bgp advertise aggregateLoadBalancerIps", "The routes to load balancers are replaced."],
  ["bgp communities|prefixAdvertisements", "Routers that act on communities may choose other routes, or drop some."],
  ["bgp logSeverity", harmless],
  ["bgp advertise", ifShortened("The routes that are taken out are withdrawn.")],
  ["bgp peers|filters * adopt|required", harmless],
  ["bgp filters *", unlessIdle("Routes that it now rejects are withdrawn.")],
  ["bgp peers * *", sessionsReset],
  ["bgp peers *", unlessIdle("Its routes are withdrawn.")],
  ["bgp", sessionsReset],
  ["nodes * host|offline|address", harmless],
  ["nodes * labels", "Peers that select nodes by this label may be withdrawn."],
  ["nodes * peers * adopt|required", harmless],
  ["nodes * peers * *", sessionsReset],
  ["nodes * peers *", unlessIdle("Its routes are withdrawn.")],
  ["nodes * *", sessionsReset],
  ["nodes *", nodeEffect],
  ...policySettings,
];

export const effects: Effects<CalicoSpec> = {
  settings,
  wording: {
    nouns: {
      pools: "Pool",
      "bgp.peers": "BGP peer",
      "bgp.filters": "BGP filter",
      policies: "Policy",
      networkSets: "Network set",
      tiers: "Tier",
      reservations: "Reservation",
    },
    withheld: ["nodeAgent env", "calicoctl url", "crds location"],
    derived: ["release"],
  },
  contents: podRanges,
  removal: networkLost,
  // What is live is read and not changed, so the steps do not show it.
  takeOver: ({ adopt }) =>
    adopt ? "Live settings that differ, such as NAT, are overwritten. The preview warns of each." : undefined,
  outlivesTheStack(spec) {
    const peers = declaredPeers(spec).map(({ peer }) => peer);
    const entries = [spec.pools, spec.policies, spec.networkSets, spec.tiers, spec.reservations].flatMap((record) =>
      Object.values<{ adopt: boolean }>(record ?? {}),
    );
    return [spec, ...entries, ...peers].every(({ adopt }) => adopt);
  },
  objects({ group, kind }) {
    if (!group.endsWith("projectcalico.org") || !checkedKinds.includes(kind)) return undefined;
    // A new configuration changes the settings of a Calico that runs.
    const add = kind.endsWith("Configuration") ? unjudged : harmless;
    return lookUp(policyObjects, kind) ?? { add, change: unjudged, remove: unjudged };
  },
  inputFields: { names: ["password", "nodeMeshPassword", "peerIP"], effect: sessionsReset },
};
