import { formatAddress, parseAddress, parseCidr } from "../../core/addresses";
import { duplicates } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type {
  MultusAttachmentArgs,
  MultusAttachmentNodeArgs,
  MultusBridgeArgs,
  MultusHostDeviceArgs,
  MultusSbrArgs,
  MultusSriovArgs,
} from "../args";
import { masterOptions, movesRoutes } from "../spec/attachment";
import { poolOf, rangesOf, subnetsOf, usable } from "../plan/ranges";
import { checkExactlyOne } from "../../core/rules";

export const secondDefaultRoute =
  "a second default route beside eth0's, so replies may leave by the wrong interface. " +
  "Move the default route with two /1 routes or with defaultRoute in podAnnotations, or add sbr: {}.";

function checkMaster(attachment: MultusAttachmentArgs, report: Report): void {
  const key = (["macvlan", "ipvlan", "vlan"] as const).find((candidate) => attachment[candidate]);
  const link = masterOptions(attachment);
  if (!key || !link) return;
  const here = report.at(key);
  const nodes = Object.values(attachment.nodes ?? {});
  const hasMaster =
    !here.lacks(link, "master") || (nodes.length > 0 && nodes.every((node) => node.master !== undefined));
  if (!hasMaster && (link.vlanId !== undefined || link.linkInContainer)) {
    const reason = link.vlanId === undefined ? "linkInContainer" : "vlanId";
    here.problem(["master"], `is required with ${reason}. Name the NIC here, or for each of the attachment's nodes.`);
  }
  if (key !== "vlan" && link.linkInContainer && link.vlanId !== undefined) {
    here.problem(["vlanId"], "makes a link on the node, but linkInContainer looks in the pod. Remove one of them.");
  }
  if (attachment.macvlan?.mode === "vepa") {
    here.warn(
      ["mode"],
      '"vepa" needs a switch that reflects frames, or pods on one node cannot reach each other. "bridge" needs none.',
    );
  }
}

function checkBridge(bridge: MultusBridgeArgs, hasIpam: boolean, report: Report): void {
  if (bridge.bridge === "cni0") {
    report.warn(["bridge"], '"cni0" is usually the primary network\'s bridge. Choose another name.');
  }
  if (bridge.hairpinMode && bridge.promiscMode)
    report.problem([], "has hairpinMode and promiscMode, which exclude each other. Keep one.");
  if (bridge.disableContainerInterface && hasIpam) {
    report.problem(
      ["disableContainerInterface"],
      "leaves no interface to give an address to. Remove it, or remove ipam.",
    );
  }
  for (const key of ["isGateway", "isDefaultGateway", "ipMasq"] as const) {
    if (bridge[key] && !hasIpam) report.problem([key], "needs addresses. Add ipam, or remove it.");
  }
  if (bridge.vlan && bridge.vlanTrunk?.length)
    report.problem([], "has vlan and vlanTrunk, which exclude each other. Keep one.");
  for (const [position, { id, minID, maxID }] of (bridge.vlanTrunk ?? []).entries()) {
    const item = report.at("vlanTrunk", position);
    if (minID === undefined && maxID === undefined ? id === undefined : minID === undefined || maxID === undefined) {
      item.problem([], "names no VLANs. Give id, or both minID and maxID.");
    } else if (minID !== undefined && maxID !== undefined && minID > maxID) {
      item.problem([], `runs from ${minID} down to ${maxID}. Swap minID and maxID.`);
    }
  }
}

/** Told no gateway, the bridge takes the subnet's first address. host-local keeps that free, and whereabouts does not. */
function checkBridgeAddress({ bridge, ipam }: MultusAttachmentArgs, report: Report): void {
  if (!ipam?.whereabouts || !(bridge?.isGateway || bridge?.isDefaultGateway)) return;
  const ranges = rangesOf(ipam);
  for (const range of ranges) {
    const subnet = parseCidr(range.subnet);
    if (!subnet || (ranges.length === 1 && range.gateway !== undefined)) continue;
    const { first } = usable(subnet);
    const address = formatAddress(subnet.family, first);
    const here = report.at("ipam", ...range.path);
    if ((parseAddress(range.gateway)?.first ?? first) !== first) {
      here.problem(["gateway"], `is not the bridge's address, which with several ranges is ${address}. Give that.`);
    } else if (poolOf(range, false)[0]?.first === first) {
      here.problem([], `would give a pod ${address}, which the bridge takes. Make that its gateway.`);
    }
  }
}

function checkSriov(sriov: MultusSriovArgs, report: Report): void {
  checkExactlyOne(sriov, ["resourceName", "deviceID"], report);
  if (sriov.vlan === 0 || report.lacks(sriov, "vlan")) {
    if (sriov.vlanQoS) report.problem(["vlanQoS"], "is a part of the VLAN tag. Set vlan, or remove it.");
    if (sriov.vlanProto === "802.1ad")
      report.problem(["vlanProto"], "is a part of the VLAN tag. Set vlan, or remove it.");
  }
  if (sriov.maxTxRate && (sriov.minTxRate ?? 0) > sriov.maxTxRate) {
    report.problem(["minTxRate"], `is above maxTxRate, ${sriov.maxTxRate}. Lower it.`);
  }
}

function checkHostDevice(hostDevice: MultusHostDeviceArgs, nodes: MultusAttachmentNodeArgs[], report: Report): void {
  const naming = nodes.filter((node) => node.master !== undefined).length;
  const selectors = naming > 0 ? { ...hostDevice, device: "" } : hostDevice;
  checkExactlyOne(selectors, ["device", "hwaddr", "kernelpath", "pciBusID", "resourceName"], report);
  if (Object.keys(hostDevice).length === 0 && naming > 0 && naming < nodes.length) {
    report.problem(["device"], "is required. Name the NIC here, or give each of the attachment's nodes a master.");
  }
}

function checkSbr(sbr: MultusSbrArgs, hasAddress: boolean, report: Report): void {
  if (!hasAddress) report.problem([], "routes by the interface's address, and it has none. Add ipam, or remove sbr.");
  for (const [, second] of duplicates(sbr.gateways ?? [], (gateway) => parseAddress(gateway)?.family)) {
    report.problem(["gateways"], `has ${quoted(second)} as a second gateway of its family. Keep one.`);
  }
  if (sbr.table === undefined) return;
  report.warn(["table"], "gets a rule, but no routes. Fill that table in the pod, or remove the key.");
  for (const key of ["gateways", "addSourceHints"] as const) {
    if (sbr[key]) report.problem([key], "is ignored beside table. Keep one of them.");
  }
}

function checkInterfaceSettings(attachment: MultusAttachmentArgs, report: Report): void {
  const { ipvlan, tuning, ipam } = attachment;
  for (const key of ["macvlan", "sriov", "tuning"] as const) {
    const mac = attachment[key]?.mac;
    if (mac === undefined) continue;
    if (ipvlan)
      report.problem([key, "mac"], "cannot be set on ipvlan, which shares the NIC's. Remove it, or use macvlan.");
    else
      report.warn(
        [key, "mac"],
        `${quoted(mac)} goes to every pod, so it suits exactly one. podAnnotations gives each its own.`,
      );
  }
  const hasIpv6 = subnetsOf(ipam).some(({ family }) => family === 6);
  for (const key of ["macvlan", "ipvlan", "vlan", "bridge", "tuning"] as const) {
    const mtu = attachment[key]?.mtu;
    if (hasIpv6 && mtu !== undefined && mtu < 1280)
      report.problem([key, "mtu"], `${mtu} is too small for IPv6. Give 1280 or more.`);
  }
  for (const [first, second] of duplicates(Object.keys(tuning?.sysctl ?? {}), (key) => key.replaceAll("/", "."))) {
    report.problem(["tuning", "sysctl", second], `is the same setting as ${first}. Keep one.`);
  }
}

/**
 * The rules of the plugins themselves.
 * @param hasIpam Whether anything gives the interface an address, even a plugin that is not known here.
 */
export function checkLinks(attachment: MultusAttachmentArgs, hasIpam: boolean, report: Report): void {
  const { bridge, sriov, hostDevice, flannel, ipvlan, vlan, ipam, sbr } = attachment;
  checkMaster(attachment, report);
  checkInterfaceSettings(attachment, report);
  if (bridge) checkBridge(bridge, hasIpam, report.at("bridge"));
  checkBridgeAddress(attachment, report);
  if (sriov) checkSriov(sriov, report.at("sriov"));
  if (hostDevice) checkHostDevice(hostDevice, Object.values(attachment.nodes ?? {}), report.at("hostDevice"));
  if ((ipvlan ?? vlan) && !hasIpam) report.problem(["ipam"], `is required by ${ipvlan ? "ipvlan" : "vlan"}. Set it.`);
  if (ipvlan && ipam?.dhcp) {
    report.problem(
      ["ipam", "dhcp"],
      "cannot tell ipvlan's pods apart, since they share one MAC address. Use whereabouts, or macvlan.",
    );
  }
  if (sbr) checkSbr(sbr, hasIpam || Boolean(flannel), report.at("sbr"));
  if (flannel && ipam) report.problem(["ipam"], "does not go with flannel, which brings its own addresses. Remove it.");
  if (flannel && flannel.subnetFile === undefined) {
    report.warn(
      ["flannel"],
      "reads the default subnetFile. If flannel is the primary network too, pods have it as eth0 already, and this gives " +
        "its addresses out twice. Remove it then.",
    );
  }
  for (const key of ["bridge", "flannel"] as const) {
    if (attachment[key]?.isDefaultGateway && !movesRoutes(attachment))
      report.warn([key, "isDefaultGateway"], `gives pods ${secondDefaultRoute}`);
  }
}
