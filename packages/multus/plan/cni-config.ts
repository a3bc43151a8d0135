// A checked attachment, as the plugins read it.
import { cidrOf, parseAddress } from "../../core/addresses";
import { isRecord } from "../../core/records";
import type { MultusAttachmentArgs, MultusIpamArgs, MultusWhereaboutsArgs } from "../args";
import { capabilitiesOf } from "../spec/attachment";
import { stableJson } from "../spec/json";
import { linkConfig, type Plugin } from "./link-config";
import { networkNameOf } from "../spec/names";
import { rangesOf } from "./ranges";
import { parseConfig, pluginsIn } from "../spec/raw";

export const defaultCniVersion = "0.4.0";

/** Undefined where whereabouts finds its settings by itself. */
const whereaboutsSettings = (cniConfigDir: string): string | undefined =>
  cniConfigDir === "/etc/cni/net.d" ? undefined : `${cniConfigDir}/whereabouts.d/whereabouts.conf`;

function whereaboutsConfig(options: MultusWhereaboutsArgs, ipam: MultusIpamArgs, cniConfigDir: string): Plugin {
  const ranges = rangesOf(ipam);
  const gatewayFor = (dst: string) =>
    ranges.find(({ gateway }) => parseAddress(gateway)?.family === cidrOf(dst).family)?.gateway;
  const ipRanges = ranges.map(({ subnet, rangeStart, rangeEnd, gateway, exclude }) => ({
    range: subnet,
    range_start: rangeStart,
    range_end: rangeEnd,
    // whereabouts would give the gateway's address to a pod.
    exclude: gateway === undefined ? exclude : [...(exclude ?? []), `${gateway}/${cidrOf(gateway).prefixLength}`],
  }));
  return {
    type: "whereabouts",
    // It has one gateway for all ranges, so with several each route names its own.
    ...(ranges.length === 1 ? { ...ipRanges[0], gateway: ranges[0]?.gateway } : { ipRanges }),
    routes: ipam.routes?.map((route) => ({ ...route, gw: route.gw ?? gatewayFor(route.dst) })),
    network_name: options.networkName,
    enable_overlapping_ranges: options.enableOverlappingRanges,
    dns: options.dns,
    log_file: options.logFile,
    log_level: options.logLevel,
    kubernetes: options.kubernetes,
    leader_lease_duration: options.leaderLeaseDuration,
    leader_renew_deadline: options.leaderRenewDeadline,
    leader_retry_period: options.leaderRetryPeriod,
    node_slice_size: options.nodeSliceSize,
    configuration_path: options.configurationPath ?? whereaboutsSettings(cniConfigDir),
  };
}

function ipamConfig(ipam: MultusIpamArgs, cniConfigDir: string): Plugin {
  const { hostLocal, whereabouts, dhcp, routes } = ipam;
  if (whereabouts) return whereaboutsConfig(whereabouts, ipam, cniConfigDir);
  if (dhcp) return { type: "dhcp", ...dhcp, routes: routes?.length ? routes : undefined };
  if (!hostLocal) return { type: "static", ...ipam.static, routes };
  const ranges = rangesOf(ipam).map(({ subnet, rangeStart, rangeEnd, gateway }) => [
    { subnet, rangeStart, rangeEnd, gateway },
  ]);
  return { type: "host-local", ranges, routes, dataDir: hostLocal.dataDir, resolvConf: hostLocal.resolvConf };
}

function mirrorPlugins({ ovs, ovsMirrorProducer, ovsMirrorConsumer }: MultusAttachmentArgs): Plugin[] {
  const database = { bridge: ovs?.bridge, socket_file: ovs?.socketFile, configuration_path: ovs?.configurationPath };
  return [
    ...(ovsMirrorProducer ? [{ type: "ovs-mirror-producer", ...database, ...ovsMirrorProducer }] : []),
    ...(ovsMirrorConsumer ? [{ type: "ovs-mirror-consumer", ...database, ...ovsMirrorConsumer }] : []),
  ];
}

function pluginsOf(attachment: MultusAttachmentArgs, cniConfigDir: string): Plugin[] {
  const { ipam, tuning, sbr, macvlan, bridge, sriov } = attachment;
  const { ips, mac } = capabilitiesOf(attachment);
  const setsOwnMac = Boolean(macvlan ?? bridge ?? sriov);
  const capabilities = ips || setsOwnMac ? { ips: ips || undefined, mac: setsOwnMac || undefined } : undefined;
  return [
    { ...linkConfig(attachment), capabilities, ipam: ipam && ipamConfig(ipam, cniConfigDir) },
    ...(tuning ? [{ type: "tuning", ...tuning, capabilities: mac ? { mac } : undefined }] : []),
    ...(sbr ? [{ type: "sbr", ...sbr }] : []),
    // Last, since they drop the addresses from the result, which sbr needs.
    ...mirrorPlugins(attachment),
  ];
}

/** Puts the capabilities that the args list in place of those of the link and of tuning. */
function declaring(capabilities: readonly string[] | undefined, plugins: Plugin[]): Plugin[] {
  if (!capabilities) return plugins;
  const [link] = plugins;
  const tuning = plugins.find(({ type }) => type === "tuning");
  return plugins.map((plugin) => {
    if (plugin !== link && plugin !== tuning) return plugin;
    const own = capabilities.filter((name) => plugin === (name === "mac" ? (tuning ?? link) : link));
    return {
      ...plugin,
      capabilities: own.length > 0 ? Object.fromEntries(own.map((name) => [name, true])) : undefined,
    };
  });
}

/** The JSON text of an attachment. A raw one keeps its own name, which host-local files its addresses under. */
export function cniConfig(key: string, attachment: MultusAttachmentArgs, cniConfigDir: string): string {
  if (attachment.raw?.config === "") return "";
  const name = networkNameOf(key, attachment);
  const raw = attachment.raw && parseConfig(attachment.raw.config);
  if (isRecord(raw)) {
    for (const { ipam } of pluginsIn(raw)) {
      if (isRecord(ipam) && ipam.type === "whereabouts") ipam.configuration_path ??= whereaboutsSettings(cniConfigDir);
    }
    return stableJson({ name, ...raw });
  }
  return stableJson({
    cniVersion: attachment.cniVersion ?? defaultCniVersion,
    name,
    plugins: declaring(attachment.capabilities, pluginsOf(attachment, cniConfigDir)),
  });
}
