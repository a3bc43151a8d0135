// Judges a hand-written CNI configuration. What its plugins refuse, or what cannot work, is a problem; a risk is a warning.
import { lookUp } from "../../../core/records";
import { listWords, quoted, Report } from "../../../core/report";
import { nearest } from "../../../core/suggest";
import { referencePlugins } from "../../plan/distributions";
import { movesRoutes } from "../../spec/attachment";
import { type RawConfig, type RawPlugin, readConfig } from "../../spec/raw";
import type { Section } from "../../spec/raw/section";
import { freedUnderMirror } from "../../spec/raw/chained";
import { checkAddressing, secondDefaultRoute } from "./addresses";

const cniVersions = ["0.1.0", "0.2.0", "0.3.0", "0.3.1", "0.4.0", "1.0.0", "1.1.0"];
const oldestVersions = { bandwidth: "0.3.0", vrf: "0.3.1", firewall: "0.4.0" };
const knownTypes = [
  ...referencePlugins,
  "whereabouts",
  "sriov",
  "flannel",
  "macvtap",
  "bond",
  "ovs",
  "ovs-mirror-producer",
  "ovs-mirror-consumer",
];

/** Pods of several nodes meet on what these make. */
const sharedLinks = ["macvlan", "ipvlan", "vlan", "host-device", "sriov"];
/** These usually lead to the LAN too, but nothing in the configuration says so. */
const likelySharedLinks = ["bond", "ovs"];

function checkVersion({ top, cniVersion: own = "0.1.0", cniVersions: offered = [], plugins }: RawConfig): void {
  const cure = 'Give "0.4.0" if in doubt.';
  // The runtime takes the newest that it knows.
  const cniVersion = cniVersions.findLast((one) => one === own || offered.includes(one)) ?? own;
  if (!cniVersions.includes(cniVersion)) {
    top.problem("cniVersion", `${quoted(cniVersion)} is none of ${listWords(cniVersions, "or")}. ${cure}`);
    return;
  }
  const tooNew = plugins.find(({ type }) => (lookUp(oldestVersions, type) ?? "") > cniVersion);
  const ownState = top.has("cniVersion") ? `is ${own}` : "is not set, and so counts as 0.1.0";
  const state = cniVersion === own ? ownState : `comes to ${cniVersion} by cniVersions`;
  if (tooNew) top.problem("cniVersion", `${state}, which ${tooNew.type} does not speak. ${cure}`);
  else if (cniVersion < "0.3.0") {
    top.warn("cniVersion", `${state}, which allows one address of each family and reports no interface. ${cure}`);
  }
}

function checkType({ type, section }: { type: string; section: Section }): void {
  const meant = type.length > 4 && !knownTypes.includes(type) ? nearest(type, knownTypes) : undefined;
  if (meant) section.warn("type", `${quoted(type)} is not known here. Did you mean ${quoted(meant)}?`);
}

function checkHostLocal({ type, ipam }: RawPlugin, isAdopted = false): void {
  const fault =
    'is "host-local", which keeps its record on each node, so pods on two nodes of this link would get the same ' +
    'address. Use "whereabouts", or limit the attachment to one node.';
  if (sharedLinks.includes(type)) ipam?.section[isAdopted ? "warn" : "problem"]("type", fault);
  if (likelySharedLinks.includes(type)) ipam?.section.warn("type", fault);
}

function warnOfRisks({ type, section, typed, ipam }: RawPlugin, hasSbr: boolean): void {
  const { macvlan, bridge, flannel, ipvlan } = typed;
  const dhcp = ipam?.addressing?.typed.dhcp;
  if (macvlan?.mode === "vepa") {
    section.warn("mode", '"vepa" needs a switch that reflects frames, or pods on one node cannot reach each other.');
  }
  if (["macvlan", "sriov", "tuning"].includes(type) && section.has("mac")) {
    section.warn("mac", "goes to every pod, so it suits exactly one. A pod's annotation can give each its own.");
  }
  if (bridge?.bridge === "cni0") {
    section.warn("bridge", 'comes to "cni0", which is usually the primary network\'s bridge. Choose another name.');
  }
  if (flannel && flannel.subnetFile === undefined) {
    section.warn(
      "subnetFile",
      "is the default. If flannel is the primary network too, its addresses are given out twice.",
    );
  }
  if (ipvlan && dhcp) {
    ipam.section.warn("type", 'is "dhcp", but ipvlan\'s pods share one MAC address. The server must go by client id.');
  }
  if (hasSbr) return;
  if (bridge?.isDefaultGateway) section.warn("isDefaultGateway", `gives pods ${secondDefaultRoute}`);
  if (flannel?.isDefaultGateway) section.at("delegate").warn(["isDefaultGateway"], `gives pods ${secondDefaultRoute}`);
  if (dhcp && !dhcp.request?.some(({ skipDefault }) => skipDefault)) {
    ipam.section.warn("type", `is "dhcp", which takes the server's router, if it names one, as ${secondDefaultRoute}`);
  }
}

export interface CniConfigContext {
  /** The object's annotation `k8s.v1.cni.cncf.io/resourceName`. */
  readonly resourceName?: string;
  /** Whether its pods all run on one node, which makes host-local safe. */
  readonly onOneNode?: boolean;
  /** Whether it runs in the cluster already, which makes host-local on a shared link a warning. */
  readonly isAdopted?: boolean;
}

/** Checks the `spec.config` of a NetworkAttachmentDefinition. Each finding names the key that the user wrote. */
export function checkCniConfig(text: string, report: Report, context: CniConfigContext = {}): void {
  const { resourceName, onOneNode, isAdopted } = context;
  const config = readConfig(text, resourceName, report);
  if (!config) return;
  checkVersion(config);
  const hasSbr = config.plugins.some(({ typed, type }) => movesRoutes(typed) || type === "vrf");
  const hasMirror = config.plugins.some(({ type }) => type.startsWith("ovs-mirror-"));
  for (const plugin of config.plugins) {
    const { ipam } = plugin;
    checkType(plugin);
    warnOfRisks(plugin, hasSbr);
    if (ipam) checkType(ipam);
    if (ipam?.addressing) checkAddressing(plugin, ipam.addressing, hasSbr);
    if (ipam?.type === "host-local" && !onOneNode) checkHostLocal(plugin, isAdopted);
    if (ipam?.type === "whereabouts" && hasMirror)
      ipam.section.warn("type", `is "whereabouts", which ${freedUnderMirror}`);
  }
}

/** For a hand-written NetworkAttachmentDefinition. */
export function checkAttachmentConfig(text: string, context?: CniConfigContext): Report {
  const report = new Report();
  checkCniConfig(text, report.at("spec", "config"), context);
  return report;
}
