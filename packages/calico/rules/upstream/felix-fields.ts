// The fields of a FelixConfiguration in 3.31 to 3.33, grouped by the values that they take.
import { z } from "zod";
import { type Family, parseAddress, parseInterfaceAddress } from "../../../core/addresses";
import { dnsLabel, integer, ipAddress, matching, port, textRule } from "../../../core/fields";
import { object } from "../../../core/shape";
import type { CalicoRelease } from "./releases";
import {
  clusterRoutesMode,
  duration,
  goRegExp,
  inAnyCase,
  logLevel,
  numberOrText,
  orEmpty,
  routePriority,
} from "./fields";
import { anySelector } from "./selector";

const words = (text: string): string[] => text.trim().split(/\s+/);
const choice = (text: string) => z.enum(words(text));
/** Felix reads every choice in any letter case, and for these the CRD lets that through. */
const looseChoice = (text: string) => orEmpty(inAnyCase(words(text)));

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
const linkName = matching(
  /^[\w.-]{1,15}$/,
  "is not an interface name. Use up to 15 letters, digits, dots, hyphens and underscores.",
);

/** Felix takes a bare address for a network too, and clears the host bits of any other. */
const network = (family?: Family) =>
  textRule((text) => {
    const address = parseInterfaceAddress(text)?.address ?? parseAddress(text);
    if (address && address.family === (family ?? address.family)) return undefined;
    return `is not ${family ? `IPv${family}` : "a network"}. Write it like 192.0.2.0/24.`;
  });

const failsafePort = object({ port: integer(0, 65535), protocol: z.string().optional(), net: orEmpty(network()) });

const dscp = numberOrText(
  (text) => /^(DF|EF|AF[1-4][1-3]|CS[0-6])$/i.test(text) || (/^\d+$/.test(text) && Number(text) < 64),
  "is not a DSCP value. Give 0 to 63, or a class like AF21.",
);

const groups: [z.ZodType, string][] = [
  [
    z.boolean(),
    `allowIPIPPacketsFromWorkloads allowVXLANPacketsFromWorkloads bpfConnectTimeLoadBalancingEnabled
    bpfDisableUnprivileged bpfEnabled bpfHostConntrackBypass bpfIPFragmentReassemblyEnabled
    bpfKubeProxyEndpointSlicesEnabled bpfKubeProxyIptablesCleanupEnabled bpfPolicyDebugEnabled debugDisableLogDropping
    disableConntrackInvalidCheck endpointReportingEnabled flowLogsCollectorDebugTrace genericXDPEnabled healthEnabled
    ipipEnabled ipv6Support prometheusGoMetricsEnabled prometheusMetricsEnabled prometheusProcessMetricsEnabled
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
    xdpRefreshInterval bpfIPFragTimeout localSubnetL2ReachabilityRefreshInterval`,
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
    `bpfKubeProxyHealthzPort debugPort healthPort ipipMTU logActionRateLimitBurst metadataPort prometheusMetricsPort
    vxlanMTU vxlanMTUV6 vxlanPort wireguardMTU wireguardMTUV6`,
  ],
  [port, "wireguardListeningPort wireguardListeningPortV6"],
  [
    routePriority,
    "ipv4ElevatedRoutePriority ipv4NormalRoutePriority ipv6ElevatedRoutePriority ipv6NormalRoutePriority",
  ],
  [integer(1, 2 ** 32 - 1), "bpfMapSizeConntrackCleanupQueue"],
  [integer(-1, 2 ** 31 - 1), "goGCThreshold goMaxProcs goMemoryLimitMB"],
  [integer(1, 3000), "bpfMaglevMaxEndpointsPerService bpfMaglevMaxServices"],
  [integer(0, 255), "deviceRouteProtocol"],
  [dscp, "istioDSCPMark"],
  [integer(0, 2 ** 24 - 1), "vxlanVNI"],
  [integer(1, 32765), "wireguardRoutingRulePriority"],
  [
    choice("Enabled Disabled"),
    "bpfHostNetworkedNATWithoutCTLB floatingIPs flowLogsLocalReporter istioAmbientMode windowsManageFirewallRules",
  ],
  [choice("DoNothing Enable Disable"), "awsSrcDstCheck"],
  [choice("TC TCX Netkit"), "bpfAttachType"],
  [choice("TCP Enabled Disabled"), "bpfConnectTimeLoadBalancing"],
  [choice("Auto Userspace BPFProgram"), "bpfConntrackMode"],
  [choice("Auto Strict"), "bpfJITHardening"],
  [choice("TunnelAddress HostAddress"), "bpfOverlayHostSourceIP"],
  [choice("None Continuous"), "flowLogsPolicyEvaluationMode"],
  [choice("Disabled PodsAndLoadBalancers"), "localSubnetL2Reachability"],
  [choice("IPPoolsOnly IPPoolsAndHostIPs"), "natOutgoingExclusions"],
  [choice("All Disabled"), "nftablesFlowTableOffload"],
  [choice("Disabled Enabled Auto"), "nftablesMode"],
  [clusterRoutesMode, "programClusterRoutes"],
  [
    choice("RequireAndVerifyClientCert RequireAnyClientCert VerifyClientCertIfGiven NoClientCert"),
    "prometheusMetricsClientAuth",
  ],
  [orEmpty(choice("Enabled Disabled")), "bpfProfiling ipForwarding"],
  [orEmpty(choice("Off Debug")), "bpfConntrackLogLevel"],
  [orEmpty(choice("Enabled Disabled L2Only")), "bpfRedirectToPeer"],
  [orEmpty(logLevel), "logSeverityFile logSeverityScreen logSeveritySys"],
  [
    looseChoice("Accept Return"),
    "iptablesFilterAllowAction iptablesMangleAllowAction nftablesFilterAllowAction nftablesMangleAllowAction",
  ],
  [looseChoice("Drop Reject"), "iptablesFilterDenyAction nftablesFilterDenyAction"],
  [looseChoice("Disabled Strict Loose"), "bpfEnforceRPF"],
  [looseChoice("Tunnel DSR"), "bpfExternalServiceMode"],
  [looseChoice("Off Info Debug"), "bpfLogLevel"],
  [looseChoice("Disabled DoubleIfFull"), "bpfMapSizeConntrackScaling"],
  [looseChoice("Insert Append"), "chainInsertMode"],
  [looseChoice("Drop Accept Return"), "defaultEndpointToHostAction"],
  [looseChoice("Auto Legacy NFT"), "iptablesBackend"],
  [looseChoice("WorkloadIPs CalicoIPAM"), "routeSource"],
  [looseChoice("Drop Reject Disabled"), "serviceLoopPrevention"],
  [looseChoice("Disabled Any"), "workloadSourceSpoofing"],
  [
    orEmpty(goRegExp),
    `bpfDataIfacePattern bpfDisableGROForIfaces bpfL3IfacePattern logDebugFilenameRegex mtuIfacePattern
    nftablesFlowTableDataIfacePattern`,
  ],
  [
    textRule((text) =>
      text.split(",").every((item) => /^\s*(\w+=|$)/.test(item))
        ? undefined
        : "is not a list of settings. Write it like A=true,B=false.",
    ),
    "featureDetectOverride featureGates",
  ],
  [
    matching(/^[1-9]\d{0,3}\/(second|minute|hour|day)$/, "is not a rate. Write it like 10/minute."),
    "logActionRateLimit",
  ],
  [orEmpty(ipAddress(4)), "deviceRouteSourceAddress natOutgoingAddress"],
  [orEmpty(ipAddress(6)), "deviceRouteSourceAddressIPv6"],
  [orEmpty(linkName), "wireguardInterfaceName wireguardInterfaceNameV6"],
  [orEmpty(interfaceFilter), "iptablesNATOutgoingInterfaceFilter"],
  [z.array(interfaceFilter), "bpfForceTrackPacketsFromIfaces"],
  [z.array(network()), "bpfDSROptoutCIDRs bpfExcludeCIDRsFromNAT"],
  [z.array(network(4)), "externalNodesList"],
  [z.array(failsafePort), "failsafeInboundHostPorts failsafeOutboundHostPorts"],
  [z.array(object({ name: z.string(), timeout: duration })), "healthTimeoutOverrides"],
  [z.record(z.string(), z.string()), "bpfConntrackTimeouts bpfLogFilters"],
  [portRange, "bpfPSNATPorts natPortRange"],
  [z.array(portRange).refine(({ length }) => length <= 7, "has more than 7 ranges. Merge some."), "kubeNodePortRanges"],
  [orEmpty(dnsLabel.refine(({ length }) => length <= 46, "is too long. Use up to 46 characters.")), "openstackRegion"],
  [anySelector, "nodeSelector"],
  [tableRange(250), "routeTableRange"],
  [z.array(tableRange(2 ** 32 - 1)), "routeTableRanges"],
];

export const felixFields: Readonly<Record<string, z.ZodType>> = Object.fromEntries(
  groups.flatMap(([rule, names]) => {
    const optional = rule.optional();
    return words(names).map((name) => [name, optional]);
  }),
);

const goneIn332 = words("bpfKubeProxyEndpointSlicesEnabled iptablesLockFilePath iptablesLockTimeout");
const newIn332 = words(`bpfMaglevMaxEndpointsPerService bpfMaglevMaxServices ipv4ElevatedRoutePriority
  ipv4NormalRoutePriority ipv6ElevatedRoutePriority ipv6NormalRoutePriority istioAmbientMode istioDSCPMark
  liveMigrationRouteConvergenceTime nodeSelector prometheusMetricsCAFile prometheusMetricsCertFile
  prometheusMetricsClientAuth prometheusMetricsKeyFile`);
const newIn333 = words(`bpfIPFragTimeout bpfIPFragmentReassemblyEnabled bpfOverlayHostSourceIP localSubnetL2Reachability
  localSubnetL2ReachabilityRefreshInterval nftablesFlowTableDataIfacePattern nftablesFlowTableOffload`);

/** The fields that a release lacks. */
export const felixFieldsAbsent: Readonly<Record<CalicoRelease, readonly string[]>> = {
  "3.31": [...newIn332, ...newIn333],
  "3.32": [...goneIn332, ...newIn333],
  "3.33": goneIn332,
};

const choicesOf333 = { bpfAttachType: ["Netkit"], programClusterRoutes: ["EnabledIPIPOnly", "EnabledNoEncapOnly"] };

/** The choices that a release lacks, by field. */
export const felixChoicesAbsent: Readonly<Record<CalicoRelease, Readonly<Record<string, readonly unknown[]>>>> = {
  "3.31": choicesOf333,
  "3.32": choicesOf333,
  "3.33": {},
};
