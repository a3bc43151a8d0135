// The fields of a FelixConfiguration in 3.31 and 3.32, grouped by the values that they take.
import { z } from "zod";
import { parseAddress, parseCidr } from "../../../core/addresses";
import { cidr, dnsLabel, integer, interfaceName, ipAddress, matching, port, textRule } from "../../../core/fields";
import { object } from "../../../core/shape";
import type { CalicoRelease } from "./releases";
import { duration, goRegExp, logLevel, numberOrText } from "./fields";
import { selector } from "./selector";

const words = (text: string): string[] => text.trim().split(/\s+/);
const choice = (text: string) => z.enum(words(text));

const portRange = numberOrText((text) => {
  const [, first = 0, last = first] = /^(\d+)(?::(\d+))?$/.exec(text) ?? [];
  return 1 <= Number(first) && Number(first) <= Number(last) && Number(last) <= 65535;
}, "is not a port range. Write it like 30000:32767.");

const tableRange = (limit: number) =>
  object({ min: integer(1, limit), max: integer(1, limit) }).refine(
    ({ min, max }) => min <= max,
    "has a min above its max. Swap them.",
  );

const interfaceFilter = matching(
  /^[\w:.+-]{1,15}$/,
  "is not an interface name. Use up to 15 characters; + is a wildcard.",
);
const ipv4OrNetwork = textRule((text) =>
  (parseCidr(text) ?? parseAddress(text))?.family === 4 ? undefined : "is not IPv4. Write it like 192.0.2.0/24.",
);
const failsafePort = object({ port: integer(0, 65535), protocol: z.string().optional(), net: cidr().optional() });

const groups: [z.ZodType, string][] = [
  [
    z.boolean(),
    `allowIPIPPacketsFromWorkloads allowVXLANPacketsFromWorkloads bpfConnectTimeLoadBalancingEnabled
    bpfDisableUnprivileged bpfEnabled bpfHostConntrackBypass bpfKubeProxyEndpointSlicesEnabled
    bpfKubeProxyIptablesCleanupEnabled bpfPolicyDebugEnabled debugDisableLogDropping disableConntrackInvalidCheck
    endpointReportingEnabled flowLogsCollectorDebugTrace genericXDPEnabled healthEnabled ipipEnabled ipv6Support
    prometheusGoMetricsEnabled prometheusMetricsEnabled prometheusProcessMetricsEnabled
    prometheusWireGuardMetricsEnabled removeExternalRoutes requireMTUFile routeSyncDisabled sidecarAccelerationEnabled
    usageReportingEnabled useInternalDataplaneDriver vxlanEnabled wireguardEnabled wireguardEnabledV6
    wireguardHostEncryptionEnabled wireguardThreadingEnabled xdpEnabled`,
  ],
  [
    duration,
    `bpfKubeProxyMinSyncPeriod dataplaneWatchdogTimeout debugSimulateCalcGraphHangAfter debugSimulateDataplaneApplyDelay
    debugSimulateDataplaneHangAfter endpointReportingDelay flowLogsFlushInterval interfaceRefreshInterval
    ipsetsRefreshInterval iptablesLockProbeInterval iptablesLockTimeout iptablesPostWriteCheckInterval
    iptablesRefreshInterval liveMigrationRouteConvergenceTime netlinkTimeout nftablesRefreshInterval reportingInterval
    reportingTTL routeRefreshInterval usageReportingInitialDelay usageReportingInterval wireguardKeepAlive
    xdpRefreshInterval`,
  ],
  [
    z.string(),
    `bpfCTLBLogFilter cgroupV2Path dataplaneDriver debugHost debugMemoryProfilePath endpointStatusPathPrefix
    flowLogsGoldmaneServer healthHost interfaceExclude interfacePrefix iptablesLockFilePath logFilePath logPrefix
    metadataAddr policySyncPathPrefix prometheusMetricsCAFile prometheusMetricsCertFile prometheusMetricsHost
    prometheusMetricsKeyFile`,
  ],
  [
    integer(0, 2 ** 32 - 1),
    `bpfExportBufferSizeMB bpfExtToServiceConnmark bpfMapSizeConntrack bpfMapSizeIPSets bpfMapSizeIfState
    bpfMapSizeNATAffinity bpfMapSizeNATBackend bpfMapSizeNATFrontend bpfMapSizePerCpuConntrack bpfMapSizeRoute
    iptablesMarkMask maxIpsetSize nftablesMarkMask`,
  ],
  [
    integer(0, 65535),
    `bpfKubeProxyHealthzPort debugPort ipipMTU logActionRateLimitBurst metadataPort vxlanMTU vxlanMTUV6 wireguardMTU
    wireguardMTUV6`,
  ],
  [port, "healthPort prometheusMetricsPort vxlanPort wireguardListeningPort wireguardListeningPortV6"],
  [
    integer(1, 2 ** 31 - 2),
    `bpfMapSizeConntrackCleanupQueue ipv4ElevatedRoutePriority ipv4NormalRoutePriority ipv6ElevatedRoutePriority
    ipv6NormalRoutePriority`,
  ],
  [integer(-1, 2 ** 31 - 1), "goGCThreshold goMaxProcs goMemoryLimitMB"],
  [integer(1, 3000), "bpfMaglevMaxEndpointsPerService bpfMaglevMaxServices"],
  [integer(0, 255), "deviceRouteProtocol"],
  [integer(0, 63), "istioDSCPMark"],
  [integer(1, 2 ** 24 - 1), "vxlanVNI"],
  [integer(1, 32765), "wireguardRoutingRulePriority"],
  [
    choice("Enabled Disabled"),
    `bpfHostNetworkedNATWithoutCTLB bpfProfiling bpfRedirectToPeer floatingIPs flowLogsLocalReporter ipForwarding
    istioAmbientMode programClusterRoutes windowsManageFirewallRules`,
  ],
  [logLevel, "logSeverityFile logSeverityScreen logSeveritySys"],
  [choice("Accept Return"), "iptablesFilterAllowAction iptablesMangleAllowAction"],
  [choice("Accept Return"), "nftablesFilterAllowAction nftablesMangleAllowAction"],
  [choice("Drop Reject"), "iptablesFilterDenyAction nftablesFilterDenyAction"],
  [choice("DoNothing Enable Disable"), "awsSrcDstCheck"],
  [choice("TC TCX"), "bpfAttachType"],
  [choice("TCP Enabled Disabled"), "bpfConnectTimeLoadBalancing"],
  [choice("Off Debug"), "bpfConntrackLogLevel"],
  [choice("Auto Userspace BPFProgram"), "bpfConntrackMode"],
  [choice("Disabled Strict Loose"), "bpfEnforceRPF"],
  [choice("Tunnel DSR"), "bpfExternalServiceMode"],
  [choice("Auto Strict"), "bpfJITHardening"],
  [choice("Off Info Debug"), "bpfLogLevel"],
  [choice("Disabled DoubleIfFull"), "bpfMapSizeConntrackScaling"],
  [choice("Insert Append"), "chainInsertMode"],
  [choice("Drop Accept Return"), "defaultEndpointToHostAction"],
  [choice("None Continuous"), "flowLogsPolicyEvaluationMode"],
  [choice("Auto Legacy NFT"), "iptablesBackend"],
  [choice("IPPoolsOnly IPPoolsAndHostIPs"), "natOutgoingExclusions"],
  [choice("Disabled Enabled Auto"), "nftablesMode"],
  [choice("WorkloadIPs CalicoIPAM"), "routeSource"],
  [choice("Drop Reject Disabled"), "serviceLoopPrevention"],
  [choice("Disabled Any"), "workloadSourceSpoofing"],
  [
    choice("RequireAndVerifyClientCert RequireAnyClientCert VerifyClientCertIfGiven NoClientCert"),
    "prometheusMetricsClientAuth",
  ],
  [goRegExp, "bpfDataIfacePattern bpfDisableGROForIfaces bpfL3IfacePattern logDebugFilenameRegex mtuIfacePattern"],
  [
    matching(/^(\w+=[^=,]*(,|$))*$/, "is not a list of settings. Write it like A=true,B=false."),
    "featureDetectOverride featureGates",
  ],
  [
    matching(/^[1-9]\d{0,3}\/(second|minute|hour|day)$/, "is not a rate. Write it like 10/minute."),
    "logActionRateLimit",
  ],
  [ipAddress(4), "deviceRouteSourceAddress natOutgoingAddress"],
  [ipAddress(6), "deviceRouteSourceAddressIPv6"],
  [interfaceName, "wireguardInterfaceName wireguardInterfaceNameV6"],
  [interfaceFilter, "iptablesNATOutgoingInterfaceFilter"],
  [z.array(interfaceFilter), "bpfForceTrackPacketsFromIfaces"],
  [z.array(cidr()), "bpfDSROptoutCIDRs bpfExcludeCIDRsFromNAT"],
  [z.array(ipv4OrNetwork), "externalNodesList"],
  [z.array(failsafePort), "failsafeInboundHostPorts failsafeOutboundHostPorts"],
  [z.array(object({ name: z.string(), timeout: duration })), "healthTimeoutOverrides"],
  [z.record(z.string(), z.string()), "bpfConntrackTimeouts bpfLogFilters"],
  [portRange, "bpfPSNATPorts natPortRange"],
  [z.array(portRange).refine(({ length }) => length <= 7, "has more than 7 ranges. Merge some."), "kubeNodePortRanges"],
  [dnsLabel.refine(({ length }) => length <= 46, "is too long. Use up to 46 characters."), "openstackRegion"],
  [selector, "nodeSelector"],
  [tableRange(250), "routeTableRange"],
  [z.array(tableRange(2 ** 32 - 1)), "routeTableRanges"],
];

export const felixFields: Readonly<Record<string, z.ZodType>> = Object.fromEntries(
  groups.flatMap(([rule, names]) => {
    const optional = rule.optional();
    return words(names).map((name) => [name, optional]);
  }),
);

/** The fields that a release lacks. */
export const felixFieldsAbsent: Readonly<Record<CalicoRelease, readonly string[]>> = {
  "3.31": words(`bpfMaglevMaxEndpointsPerService bpfMaglevMaxServices ipv4ElevatedRoutePriority ipv4NormalRoutePriority
    ipv6ElevatedRoutePriority ipv6NormalRoutePriority istioAmbientMode istioDSCPMark liveMigrationRouteConvergenceTime
    nodeSelector prometheusMetricsCAFile prometheusMetricsCertFile prometheusMetricsClientAuth prometheusMetricsKeyFile`),
  "3.32": words("bpfKubeProxyEndpointSlicesEnabled iptablesLockFilePath iptablesLockTimeout"),
  "3.33": words("bpfKubeProxyEndpointSlicesEnabled iptablesLockFilePath iptablesLockTimeout"),
};
