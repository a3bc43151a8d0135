// How the plugins that make an interface read their options. What they refuse is a problem.
import { z } from "zod";
import { flag, integer, matching } from "../../../core/fields";
import { MultusIpvlanMode, MultusLinkState, MultusMacvlanMode, MultusMasqueradeBackend } from "../../args";
import { linkName, macAddress, mtu, text, unsigned, whole } from "./fields";
import type { PluginReader, Setting } from "./reader";
import type { Section } from "./section";

const onMaster = { master: linkName, mtu, linkInContainer: flag };
const masquerade = { ipMasq: flag, ipMasqBackend: z.enum(MultusMasqueradeBackend) };

function need(plugin: Section, ...keys: string[]): void {
  for (const key of keys) if (!plugin.has(key)) plugin.problem(key, "is required. Set it.");
}

function needIpam(plugin: Section, { hasIpam }: Setting): void {
  if (!hasIpam) plugin.problem("ipam", 'is required by this plugin. Give one with a "type".');
}

function readTrunk(plugin: Section, key: string, reader: string, id: z.ZodType<number>): Section[] {
  const entries = plugin.sections(key);
  for (const entry of entries) {
    const { minID, maxID } = entry.read({ id, minID: id, maxID: id });
    entry.warnOfIgnored(reader);
    if (minID !== undefined && maxID !== undefined && minID > maxID)
      entry.problem("minID", "is above maxID. Swap them.");
  }
  return entries;
}

const macvlan: PluginReader = (plugin) => {
  const options = plugin.read({ ...onMaster, mode: z.enum(MultusMacvlanMode), mac: macAddress, bcqueuelen: unsigned });
  return { macvlan: options };
};

const ipvlan: PluginReader = (plugin, setting) => {
  const options = plugin.read({ ...onMaster, mode: z.enum(MultusIpvlanMode) });
  if (setting.isFirst) needIpam(plugin, setting);
  // Later in a list, it takes its addresses and its master from the plugin before it.
  return setting.isFirst || options.master !== undefined ? { ipvlan: options } : {};
};

const vlan: PluginReader = (plugin, { hasIpam }) => {
  need(plugin, "master");
  if (!hasIpam) plugin.warn("ipam", "is required by vlan before release 1.10 of the plugins.");
  return { vlan: plugin.read({ ...onMaster, vlanId: integer(0, 4094) }) };
};

const bridge: PluginReader = (plugin, { hasIpam }) => {
  const options = plugin.read({
    ...masquerade,
    bridge: matching(/^[^\s/:]{1,15}$/, "is not a bridge's name. Use up to 15 characters, with no space, / or :."),
    isGateway: flag,
    isDefaultGateway: flag,
    forceAddress: flag,
    mtu,
    hairpinMode: flag,
    promiscMode: flag,
    vlan: integer(0, 4094),
    preserveDefaultVlan: flag,
    macspoofchk: flag,
    enabledad: flag,
    disableContainerInterface: flag,
    portIsolation: flag,
  });
  const trunk = readTrunk(plugin, "vlanTrunk", "bridge", integer(1, 4094));
  for (const entry of trunk) if (entry.has("minID") || entry.has("maxID")) need(entry, "minID", "maxID");
  if (options.hairpinMode && options.promiscMode) plugin.problem("promiscMode", "excludes hairpinMode. Keep one.");
  if (options.disableContainerInterface && hasIpam) {
    plugin.problem(
      "disableContainerInterface",
      "leaves no interface to give an address to. Remove it, or remove ipam.",
    );
  }
  for (const key of ["isGateway", "isDefaultGateway", "ipMasq"] as const) {
    if (options[key] && !hasIpam) plugin.warn(key, "has no effect without addresses. Add ipam, or remove it.");
  }
  return { bridge: { bridge: "cni0", ...options, ...(trunk.length > 0 && { vlanTrunk: [] }) } };
};

const ptp: PluginReader = (plugin, setting) => {
  plugin.read({ ...masquerade, mtu });
  needIpam(plugin, setting);
  return {};
};

const selectors = { device: linkName, hwaddr: macAddress, kernelpath: text, pciBusID: text };
const noDevice = "or the object a device plugin's resourceName";

const hostDevice: PluginReader = (plugin, { resourceName, capabilities }) => {
  plugin.read({ useInterfaceNetwork: flag });
  const [chosen, ...others] = Object.entries(plugin.read(selectors));
  if (chosen) for (const [key] of others) plugin.warn(key, `is ignored beside ${chosen[0]}. Keep one of them.`);
  const deviceID = plugin.section("runtimeConfig")?.get("deviceID", text);
  const isHandedOne = resourceName !== undefined || Boolean(deviceID) || Boolean(capabilities.deviceID);
  if (!isHandedOne && !Object.keys(selectors).some((key) => plugin.has(key))) {
    plugin.report.problem([], `names no NIC. Give it "device", "hwaddr", "kernelpath" or "pciBusID", ${noDevice}.`);
  }
  return { hostDevice: chosen ? Object.fromEntries([chosen]) : { resourceName } };
};

const sriov: PluginReader = (plugin, { resourceName }) => {
  const options = plugin.read({
    deviceID: text,
    vlan: integer(0, 4094),
    vlanQoS: integer(0, 7),
    vlanProto: matching(/^802\.1(q|ad)$/i, "is not a choice. Use 802.1q or 802.1ad."),
    mac: macAddress,
    mtu,
    min_tx_rate: whole,
    max_tx_rate: whole,
    spoofchk: text,
    trust: text,
    link_state: z.enum(MultusLinkState),
    logLevel: text,
    logFile: text,
  });
  if (resourceName === undefined && !plugin.has("deviceID")) {
    plugin.report.problem([], `names no virtual function. Give it "deviceID", ${noDevice}.`);
  }
  const needsTag = { vlanQoS: Boolean(options.vlanQoS), vlanProto: /ad$/i.test(options.vlanProto ?? "") };
  for (const key of ["vlanQoS", "vlanProto"] as const) {
    if (plugin.has("vlan") ? options.vlan === 0 && needsTag[key] : plugin.has(key)) {
      plugin.problem(key, "is a part of the VLAN tag. Set vlan, or remove it.");
    }
  }
  for (const key of ["spoofchk", "trust"] as const) {
    if (!/^(on|off)$/.test(options[key] ?? "on")) plugin.warn(key, 'is read as "off". Give "on" or "off".');
  }
  return { sriov: { vlan: options.vlan } };
};

const bondModes = ["balance-rr", "active-backup", "balance-xor", "broadcast", "802.3ad", "balance-tlb", "balance-alb"];

const bond: PluginReader = (plugin) => {
  const { mode, tlbDynamicLb, links } = plugin.read({
    mode: z.enum(bondModes),
    links: z.array(z.looseObject({ name: linkName })),
    linksInContainer: flag,
    miimon: matching(/^\+?\d+$/, 'is not a number of milliseconds. Write it like "100".'),
    failOverMac: integer(0, 2),
    mtu,
    allSlavesActive: integer(0, 1),
    tlbDynamicLb: integer(0, 1),
    xmitHashPolicy: z.enum(["layer2", "layer3+4", "layer2+3", "encap2+3", "encap3+4", "vlan+srcmac"]),
  });
  need(plugin, "mode", "links", "miimon");
  if (links && links.length < 2) plugin.problem("links", "has fewer than the two that a bond needs. Add a link.");
  if (tlbDynamicLb !== undefined && !/^balance-[ta]lb$/.test(mode ?? "balance-tlb")) {
    plugin.problem("tlbDynamicLb", "is for the modes balance-tlb and balance-alb only. Remove it.");
  }
  return {};
};

const ovs: PluginReader = (plugin) => {
  plugin.read({
    bridge: text,
    vlan: integer(0, 4095),
    mtu,
    deviceID: text,
    ofport_request: integer(0, 65279),
    interface_type: text,
    configuration_path: text,
    socket_file: text,
    link_state_check_retries: whole,
    link_state_check_interval: whole,
  });
  readTrunk(plugin, "trunk", "ovs", integer(0, 4095));
  return {};
};

const macvtap: PluginReader = (plugin) => {
  plugin.read({ deviceID: text, mtu, promiscMode: flag, owner: whole, group: whole });
  return {};
};

const flannel: PluginReader = (plugin) => {
  const { delegate, ...own } = plugin.read({ subnetFile: text, dataDir: text, delegate: z.looseObject({}) });
  return { flannel: { ...own, isDefaultGateway: delegate?.isDefaultGateway } };
};

export const linkReaders = {
  macvlan,
  ipvlan,
  vlan,
  bridge,
  ptp,
  "host-device": hostDevice,
  sriov,
  bond,
  ovs,
  macvtap,
  flannel,
};
