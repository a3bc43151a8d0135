// The links that end on the node: a port on a Linux bridge or on Open vSwitch, and ptp.
import { formatAddress, parseAddress, parseCidr } from "../../core/addresses";
import type { Report } from "../../core/report";
import type {
  MultusAttachmentArgs,
  MultusBridgeArgs,
  MultusIpamArgs,
  MultusOvsArgs,
  MultusVlanTrunkArgs,
} from "../args";
import { poolOf, rangesOf, usable } from "../plan/ranges";

function checkTrunk(trunk: readonly MultusVlanTrunkArgs[] | undefined, report: Report): void {
  for (const [position, { id, minID, maxID }] of (trunk ?? []).entries()) {
    if (minID === undefined && maxID === undefined ? id === undefined : minID === undefined || maxID === undefined) {
      report.problem([position], "names no VLANs. Give id, or both minID and maxID.");
    } else if (minID !== undefined && maxID !== undefined && minID > maxID) {
      report.problem([position], `runs from ${minID} down to ${maxID}. Swap minID and maxID.`);
    }
  }
}

export function checkBridge(bridge: MultusBridgeArgs, hasIpam: boolean, report: Report): void {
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
    if (bridge[key] && !hasIpam) report.warn([key], "does nothing without addresses. Add ipam, or remove it.");
  }
  if (bridge.vlan && bridge.vlanTrunk?.length) {
    report.warn([], "has vlan and vlanTrunk, which plugins older than 1.8 refuse. With those, keep one.");
  }
  checkTrunk(bridge.vlanTrunk, report.at("vlanTrunk"));
}

/** Told no gateway, the bridge takes the subnet's first address. host-local keeps that free, and whereabouts does not. */
export function checkBridgeAddress({ bridge, ipam }: MultusAttachmentArgs, report: Report): void {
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

export function checkOvs(
  { bridge, vlan, trunk, deviceID, resourceName, ofportRequest, configurationPath }: MultusOvsArgs,
  report: Report,
): void {
  // The resource of ovs-cni's marker stands for a bridge, and comes with no device.
  const hasDevice = deviceID !== undefined || resourceName?.startsWith("ovs-cni.network.kubevirt.io/") === false;
  if (report.lacks({ bridge }, "bridge") && !hasDevice && configurationPath === undefined) {
    report.problem(["bridge"], "is required, unless the port is a virtual function. Name the bridge.");
  }
  if (vlan && trunk?.length) report.warn(["vlan"], "is ignored beside trunk. Keep one of them.");
  checkTrunk(trunk, report.at("trunk"));
  if (ofportRequest !== undefined) {
    report.warn(
      ["ofportRequest"],
      "is asked for by every pod, so it suits one on each node. Others get another number.",
    );
  }
}

/** ptp gives the node's end the gateway's address, and of all sources only host-local has a default for that. */
export function checkPtpGateway(ipam: MultusIpamArgs, report: Report): void {
  const useHostLocal = "Use hostLocal.";
  const noGateway = "is required by ptp, which gives that address to the node's end. Set it.";
  if (ipam.dhcp) report.problem(["dhcp"], `finds no server on ptp's cable, which ends on the node. ${useHostLocal}`);
  if (ipam.static && !ipam.static.addresses?.length) {
    report.problem(["static"], `has no gateway for ptp, since a pod's ips bring none. ${useHostLocal}`);
  }
  for (const [position, address] of (ipam.static?.addresses ?? []).entries()) {
    const here = report.at("static", "addresses", position);
    if (here.lacks(address, "gateway")) here.problem(["gateway"], noGateway);
  }
  const ranges = ipam.whereabouts ? rangesOf(ipam) : [];
  if (ranges.length > 1) {
    report.problem(["whereabouts", "ranges"], `are too many: with several, ptp is told no gateway. ${useHostLocal}`);
  } else if (ranges[0] && report.at(...ranges[0].path).lacks(ranges[0], "gateway")) {
    report.problem([...ranges[0].path, "gateway"], noGateway);
  }
}
