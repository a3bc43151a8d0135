import { parseAddress } from "../../core/addresses";
import { duplicates } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type { MultusAttachmentArgs, MultusSbrArgs, MultusSriovArgs } from "../args";
import { masterOptions, movesRoutes } from "../spec/attachment";
import { subnetsOf } from "../plan/ranges";
import { checkExactlyOne } from "../../core/rules";
import { checkBond } from "./bond";
import { checkBridge, checkBridgeAddress, checkOvs, checkPtpGateway } from "./bridges";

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

function checkSriov(sriov: MultusSriovArgs, report: Report): void {
  checkExactlyOne(sriov, ["resourceName", "deviceID"], report);
  // Beside a vlan of 0 the plugin accepts the defaults of these keys. With no vlan it refuses any value.
  const needsTag = { vlanQoS: Boolean(sriov.vlanQoS), vlanProto: sriov.vlanProto === "802.1ad" };
  for (const key of ["vlanQoS", "vlanProto"] as const) {
    if (report.lacks(sriov, "vlan") ? sriov[key] !== undefined : sriov.vlan === 0 && needsTag[key]) {
      report.problem([key], "is a part of the VLAN tag. Set vlan, or remove it.");
    }
  }
  if (sriov.maxTxRate && (sriov.minTxRate ?? 0) > sriov.maxTxRate) {
    report.problem(["minTxRate"], `is above maxTxRate, ${sriov.maxTxRate}. Lower it.`);
  }
}

function checkHostDevice({ hostDevice, nodes: byName, capabilities }: MultusAttachmentArgs, report: Report): void {
  // With this capability, each pod's annotation may name the NIC.
  if (!hostDevice || (Object.keys(hostDevice).length === 0 && capabilities?.includes("deviceID"))) return;
  const nodes = Object.values(byName ?? {});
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
    if (sbr[key]) report.warn([key], "is ignored beside table. Keep one of them.");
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
  for (const key of ["macvlan", "ipvlan", "vlan", "bridge", "bond", "ovs", "ptp", "tuning"] as const) {
    const mtu = attachment[key]?.mtu;
    if (hasIpv6 && mtu !== undefined && mtu < 1280)
      report.problem([key, "mtu"], `${mtu} is too small for IPv6. Give 1280 or more.`);
  }
  for (const [first, second] of duplicates(Object.keys(tuning?.sysctl ?? {}), (key) => key.replaceAll("/", "."))) {
    report.problem(["tuning", "sysctl", second], `is the same setting as ${first}. Keep one.`);
  }
}

/** Whether the link can do with these addresses, or with none. */
function checkIpamFits(attachment: MultusAttachmentArgs, hasIpam: boolean, report: Report): void {
  const { ipvlan, vlan, ptp, macvtap, flannel, ipam } = attachment;
  if ((ipvlan ?? ptp) && !hasIpam) report.problem([], `is required by ${ipvlan ? "ipvlan" : "ptp"}. Set it.`);
  if (vlan && !hasIpam)
    report.warn([], "is required by the vlan plugin up to release 1.9. Set it, unless the nodes have a newer one.");
  if (macvtap && hasIpam) report.warn([], "is ignored by macvtap, whose interface gets no address. Remove it.");
  if (flannel && ipam) report.problem([], "does not go with flannel, which brings its own addresses. Remove it.");
  if (ipvlan && ipam?.dhcp) {
    report.problem(
      ["dhcp"],
      "cannot tell ipvlan's pods apart, since they share one MAC address. Use whereabouts, or macvlan.",
    );
  }
  if (ptp && ipam) checkPtpGateway(ipam, report);
}

/**
 * The rules of the plugins themselves.
 * @param hasIpam Whether anything gives the interface an address, even a plugin that is not known here.
 */
export function checkLinks(attachment: MultusAttachmentArgs, hasIpam: boolean, report: Report): void {
  const { bridge, sriov, bond, ovs, flannel, sbr } = attachment;
  checkMaster(attachment, report);
  checkInterfaceSettings(attachment, report);
  if (bridge) checkBridge(bridge, hasIpam, report.at("bridge"));
  checkBridgeAddress(attachment, report);
  if (sriov) checkSriov(sriov, report.at("sriov"));
  checkHostDevice(attachment, report.at("hostDevice"));
  if (bond) checkBond(bond, report.at("bond"));
  if (ovs) checkOvs(ovs, report.at("ovs"));
  checkIpamFits(attachment, hasIpam, report.at("ipam"));
  if (sbr) checkSbr(sbr, (hasIpam && !attachment.macvtap) || Boolean(flannel), report.at("sbr"));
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
