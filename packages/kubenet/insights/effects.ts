import {
  type Effects,
  type EffectTable,
  harmless,
  ifOn,
  ifShortened,
  type Judge,
  named,
  networkLost,
  podRanges,
  podsRestart,
  unjudged,
  unlessAdded,
  unlessIdle,
} from "../../core/insights/effects";
import { isRecord, lookUp } from "../../core/records";
import { adoptsFlannel } from "../plan/flannel";
import type { KubenetSpec } from "../spec";
import { addressSettings } from "./address-effects";
import { renames } from "./renames";

const tunnelsPause = "Its traffic may pause until its peers have applied.";

const zoneMembers: Judge = ({ path, before, after }, staying) => {
  const zone = before ?? after;
  const members = isRecord(zone) && isRecord(zone.interfaces) ? Object.keys(zone.interfaces) : undefined;
  const isFelt = members ? members.filter((node) => staying.has(node)).length > 1 : staying.has(path[3] ?? "");
  return isFelt ? "Traffic between its members may pause until they have applied." : harmless;
};

const leavesFlannel =
  "As it leaves flannel, connections from hosts or through NodePorts to other nodes' pods are reset.";

function flannelSettings(before: KubenetSpec, after: KubenetSpec): EffectTable {
  if (!adoptsFlannel(after))
    return adoptsFlannel(before)
      ? [["adopt", "Connections that hosts have opened from flannel's addresses are reset."]]
      : [];
  const added = Object.keys(after.nodes).filter((name) => !lookUp(before.nodes, name));
  return [
    ["adopt", leavesFlannel],
    ...added.map((name) => [`nodes ${name.replaceAll(".", "\\.")}`, leavesFlannel] as const),
  ];
}

const settings: EffectTable = [
  ["podCidr|mtu|bridge|cniNetworkName", podsRestart],
  ["podCidrV6", unlessAdded(podsRestart)],
  ["serviceCidr|serviceCidrV6|rollout|statedFolders", harmless],
  ["keepaliveSeconds", ({ after }) => (after === 0 ? "Nodes behind NAT may become unreachable." : harmless)],
  ["masquerade", "Connections from pods to the outside break."],
  ["usePresharedKey", "A pair may pause if it renews its session while one end waits."],
  ["cniConfigDir|cniBinDir", "New pods start only if the container runtime looks there."],
  ["nodes * keyVersion", "Its tunnels pause until its peers have the new key."],
  ["nodes * instanceId", unlessAdded("The machine counts as rebuilt, so its tunnels may pause.")],
  ["nodes * routes", ifShortened("Pods no longer reach the networks that are taken out.")],
  // A change of the first one is also a change of `relay`.
  ["nodes * relays", harmless],
  ["nodes * leaveToAnsible", ifOn("Its traffic stops for a moment, as the role makes the tunnel anew.")],
  ["nodes * host|endpoint|endpointPort|listenPort|behindNat|relay|site|siteEndpoint", tunnelsPause],
  ["nodes * *", unjudged],
  ["nodes *", unlessIdle("Its pods lose their network.")],
  ["zones * fallback", harmless],
  ["zones * transferCidr", "Traffic between its members may pause until they have applied."],
  ["zones *", zoneMembers],
  ["externalPeers *", unlessAdded("It is cut off, unless it gets a new configuration.")],
];

// `adopt` does not make a mesh outlive the stack: only its hosts know whether there is an Ansible role to go back to.
export const effects: Effects<KubenetSpec> = {
  settings,
  settingsBetween: (before, after) => [...flannelSettings(before, after), ...addressSettings(before, after)],
  wording: { nouns: { zones: "Zone", externalPeers: "External peer" } },
  contents: (spec) => [...podRanges(spec), ...named("zone", spec.zones)],
  takeOver: (spec) => (adoptsFlannel(spec) ? leavesFlannel : harmless),
  predecessor: "flannel",
  removal: networkLost,
  renames,
  hostCommands: ["rollout"],
  secretChange: { text: "A node's host changes, which is a secret.", interruption: tunnelsPause },
  parts: {
    KubenetNode: {
      key: "nodes",
      inputs: ["endpoint", "siteEndpoint", "instanceId"],
      secretChange: (node) => ({
        text: `Node ${node}: its host, an endpoint or instanceId changes, which is a secret.`,
        interruption: tunnelsPause,
      }),
    },
    KubenetExternalPeer: { key: "externalPeers", inputs: ["publicKey"] },
  },
};
