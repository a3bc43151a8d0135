// How the plugins that change an interface read their options. What they refuse is a problem.
import { z } from "zod";
import { parseAddress } from "../../../core/addresses";
import { flag, integer, ipAddress } from "../../../core/fields";
import { duplicates } from "../../../core/records";
import { macAddress, mtu, text, texts, unsigned, whole } from "./fields";
import type { PluginReader } from "./reader";

const tuning: PluginReader = (plugin) => {
  const { sysctl, ...options } = plugin.read({
    sysctl: z.record(text, text.nullable()),
    mac: macAddress,
    mtu,
    promisc: flag,
    allmulti: flag,
    txQLen: whole,
    dataDir: text,
  });
  for (const key of Object.keys(sysctl ?? {}).filter((one) => !/^[./]*net[./]/.test(one))) {
    plugin.at("sysctl").problem([key], "is not a network sysctl. A pod can set only those under net.");
  }
  return { tuning: options };
};

const sbr: PluginReader = (plugin) => {
  const options = plugin.read({ table: whole, gateways: z.array(ipAddress()), addSourceHints: flag });
  if (duplicates(options.gateways ?? [], (gateway) => parseAddress(gateway)?.family).length > 0) {
    plugin.problem("gateways", "has two of one family. Keep one of them.");
  }
  if (options.table !== undefined) {
    plugin.warn("table", "gets a rule, but no routes. Fill that table in the pod, or remove the key.");
  }
  return { sbr: options };
};

const bandwidth: PluginReader = (plugin) => {
  for (const way of ["ingress", "egress"]) {
    const [rate, burst] = [`${way}Rate`, `${way}Burst`];
    if (Boolean(plugin.get(rate, unsigned)) === Boolean(plugin.get(burst, unsigned))) continue;
    plugin.report.problem([], `has only one of ${rate} and ${burst}. Give both as numbers above 0, or neither.`);
  }
  return {};
};

const portmap: PluginReader = (plugin) => {
  plugin.read({
    backend: text,
    snat: flag,
    masqAll: flag,
    markMasqBit: integer(0, 31),
    externalSetMarkChain: text,
    conditionsV4: texts,
    conditionsV6: texts,
  });
  return {};
};

const firewall: PluginReader = (plugin) => {
  plugin.read({ backend: text, iptablesAdminChainName: text, firewalldZone: text, ingressPolicy: text });
  return {};
};

const vrf: PluginReader = (plugin) => {
  plugin.read({ vrfname: text, table: unsigned });
  if (!plugin.has("vrfname")) plugin.problem("vrfname", "is required. Set it.");
  return {};
};

export const noDirection = "copies nothing, which the plugin refuses. Set ingress, egress or both to true.";

/** The reconciler keeps an address only while the pod's network-status shows it. */
export const freedUnderMirror =
  "loses track of a mirror's pods: their network-status shows no address, so its reconciler frees the addresses " +
  "of running pods, and other pods can get them. Use static addresses, or host-local with a range for each node.";

const ovsMirror =
  (role: "producer" | "consumer"): PluginReader =>
  (plugin, { isFirst }) => {
    plugin.read({ bridge: text, socket_file: text, configuration_path: text });
    if (isFirst) plugin.problem("type", 'needs a port to mirror. Put it after ovs in a list of "plugins".');
    if (!plugin.has("bridge") && !plugin.has("configuration_path"))
      plugin.warn(
        "bridge",
        "is not taken from ovs, so pods start only where ovs.conf names a bridge. Set it here too.",
      );
    const names = new Set<string | undefined>();
    for (const mirror of plugin.sections("mirrors")) {
      const name = mirror.get("name", text);
      if (role === "producer") {
        const isOff = (direction: string) => mirror.get(direction, flag) === false || !mirror.has(direction);
        if (["ingress", "egress"].map(isOff).every(Boolean)) mirror.report.problem([], noDirection);
      } else if (name !== undefined && names.has(name)) {
        mirror.problem("name", "is in the list twice, and a mirror has one consumer. Keep one.");
      }
      names.add(name);
      mirror.warnOfIgnored(`ovs-mirror-${role}`);
    }
    return {};
  };

export const chainedReaders = {
  tuning,
  sbr,
  bandwidth,
  portmap,
  firewall,
  vrf,
  "ovs-mirror-producer": ovsMirror("producer"),
  "ovs-mirror-consumer": ovsMirror("consumer"),
};
