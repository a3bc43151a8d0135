import {
  type Effects,
  type EffectTable,
  harmless,
  networkLost,
  podRanges,
  podsRestart,
  sessionsReset,
  unjudged,
  unlessAdded,
  unlessIdle,
} from "../../core/insights/effects";
import type { ContivSpec } from "../spec";

const settings: EffectTable = [
  ["apiProxy|containerRuntime|cniVersion|tenants", harmless],
  ["images|ports apiProxy", harmless],
  ["ports vxlan", "Traffic between nodes stops until all have switched."],
  ["etcd deleteData", harmless],
  ["logLevels netmaster", harmless],
  ["version|images|logLevels", "Contiv's agents restart."],
  // The spec in an older state lacks them.
  ["cniConfigDir|cniBinDir|netctl", unlessAdded("Contiv's agents restart.")],
  ["podCidr|forwardMode|netMode|fabricMode|vlanInterface", podsRestart],
  ["networks|endpointGroups * *", "Its pods must be restarted."],
  ["networks|endpointGroups *", unlessAdded("Its pods lose their network.")],
  ["bgpNeighbors * *", sessionsReset],
  ["bgpNeighbors *", unlessAdded("Its routes are withdrawn.")],
  ["nodes * host", harmless],
  ["nodes * *", unjudged],
  ["nodes *", unlessIdle("Its pods lose their network.")],
];

export const effects: Effects<ContivSpec> = {
  settings,
  wording: {
    nouns: { networks: "Network", tenants: "Tenant", endpointGroups: "Endpoint group", bgpNeighbors: "BGP neighbor" },
    derived: ["ownBuild"],
  },
  contents: podRanges,
  removal: networkLost,
  forwarders: ["contiv-ovs", "contiv-netplugin"],
};
