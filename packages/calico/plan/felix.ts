// Which Felix settings follow from the args, and where each one goes. An environment variable beats the
// FelixConfiguration, so a setting is in one of them, never in both.
import { mapRecord, withoutUndefined } from "../../core/records";
import { tunnelOverhead, tunnelsOf } from "../spec/mtu";
import type { CalicoSpec } from "../spec";
import type { FelixSettings } from "../rules/upstream/felix";

/** The settings that `felix` cannot contradict, with the arg that decides each. */
export const derivedFelixSettings: Readonly<Record<string, string>> = {
  ...mapRecord(tunnelOverhead, () => "underlayMtu or podMtu"),
  ipipEnabled: "a pool's encapsulation",
  vxlanEnabled: "a pool's encapsulation",
  ipv6Support: "podCidrV6",
  bpfEnabled: "ebpf",
  wireguardEnabled: "wireguard",
  wireguardEnabledV6: "wireguard",
  prometheusMetricsEnabled: "metrics",
};

/** The probes read the first three from the environment. With etcd, each node's own object would override the last. */
const environmentOnly = ["healthEnabled", "healthHost", "healthPort", "defaultEndpointToHostAction"];

function installDefaults(spec: CalicoSpec): FelixSettings {
  const encapsulations = Object.values(spec.pools).map((pool) => pool.encapsulation);
  return {
    // calico-node writes the first two if they are unset, which would show as drift.
    logSeverityScreen: "Info",
    reportingInterval: "0s",
    usageReportingEnabled: false,
    healthEnabled: true,
    defaultEndpointToHostAction: spec.adopt ? "Return" : "Accept",
    ipv6Support: spec.podCidrV6 !== undefined,
    // Felix derives the first two from the pools, but not once Kubespray has set them.
    ...(spec.adopt && {
      ipipEnabled: encapsulations.some((name) => name.startsWith("ipip")),
      vxlanEnabled: encapsulations.some((name) => name.startsWith("vxlan")),
      nftablesMode: "Disabled",
    }),
  };
}

function tunnelMtus(spec: CalicoSpec): FelixSettings {
  const { underlayMtu, podMtu } = spec;
  return Object.fromEntries(
    tunnelsOf(spec).map((tunnel) => [
      tunnel,
      underlayMtu === undefined ? podMtu : underlayMtu - tunnelOverhead[tunnel],
    ]),
  );
}

/** What follows from the args other than `felix`. */
export const impliedFelixSettings = (spec: CalicoSpec): FelixSettings =>
  withoutUndefined({
    ...(spec.install && installDefaults(spec)),
    ...tunnelMtus(spec),
    bpfEnabled: spec.ebpf,
    wireguardEnabled: spec.wireguard && spec.podCidr !== undefined,
    wireguardEnabledV6: spec.wireguard && spec.podCidrV6 !== undefined,
    prometheusMetricsEnabled: spec.metrics,
  });

/** Every setting that the component states. An empty text means unset, so it leaves a default of ours in place. */
export function felixSettings(spec: CalicoSpec): FelixSettings {
  const implied = impliedFelixSettings(spec);
  const given = Object.entries(spec.felix).filter(([name, value]) => value !== "" || !(name in implied));
  return { ...implied, ...Object.fromEntries(given) };
}

/** The settings whose variable has an older name. */
const variableNames: Readonly<Record<string, string>> = {
  endpointReportingDelay: "EndpointReportingDelaySecs",
  ipipEnabled: "IpInIpEnabled",
  ipipMTU: "IpInIpMtu",
  iptablesLockProbeInterval: "IptablesLockProbeIntervalMillis",
  iptablesPostWriteCheckInterval: "IptablesPostWriteCheckIntervalSecs",
  netlinkTimeout: "NetlinkTimeoutSecs",
  reportingInterval: "ReportingIntervalSecs",
  reportingTTL: "ReportingTTLSecs",
  usageReportingInitialDelay: "UsageReportingInitialDelaySecs",
  usageReportingInterval: "UsageReportingIntervalSecs",
};

export const felixVariable = (setting: string): string => `FELIX_${(variableNames[setting] ?? setting).toUpperCase()}`;

export function splitFelixSettings(spec: CalicoSpec): { object: FelixSettings; env: Record<string, string> } {
  const settings = Object.entries(felixSettings(spec));
  const isVariable = ([name]: [string, unknown]): boolean => spec.install && environmentOnly.includes(name);
  return {
    object: Object.fromEntries(settings.filter((setting) => !isVariable(setting))),
    env: Object.fromEntries(settings.filter(isVariable).map(([name, value]) => [felixVariable(name), String(value)])),
  };
}
