// The specs of Calico's own objects. Nothing defaults or validates them on the way in, so each is written out in full.
import { joinHostPort, parseCidr } from "../../core/addresses";
import { sortedEntries, withoutUndefined } from "../../core/records";
import type { CalicoEncapsulation, CalicoFilterArgs, CalicoFilterRuleArgs } from "../args";
import type { CalicoPeerSpec, CalicoPoolSpec, CalicoSpec } from "../spec";
import type { BgpConfigurationSpec, BgpFilterOperation, BgpFilterRule, BgpFilterSpec } from "../rules/upstream/bgp";
import type { BgpPeerSpec } from "../rules/upstream/peer";
import type { IpPoolSpec, TunnelMode } from "../rules/upstream/pool";

/** One of Calico's objects. */
export interface CalicoObject<Spec> {
  readonly kind: string;
  readonly name: string;
  readonly spec: Spec;
  /** It exists already, and outlives the stack. */
  readonly adopt: boolean;
}

export const capitalized = <Word extends string>(word: Word) =>
  (word.charAt(0).toUpperCase() + word.slice(1)) as Capitalize<Word>;

/** Calico's word for a flag. One that the args leave out stays out of the object. */
const wordFor = <Word extends string>(flag: boolean | undefined, ifTrue: Word, ifFalse: Word): Word | undefined =>
  flag === undefined ? undefined : flag ? ifTrue : ifFalse;

const modeOf = (encapsulation: CalicoEncapsulation, tunnel: "ipip" | "vxlan"): TunnelMode =>
  encapsulation === tunnel ? "Always" : encapsulation === `${tunnel}CrossSubnet` ? "CrossSubnet" : "Never";

export function encapsulationOf({ ipipMode, vxlanMode }: IpPoolSpec): CalicoEncapsulation {
  if (ipipMode === "Always") return "ipip";
  if (ipipMode === "CrossSubnet") return "ipipCrossSubnet";
  if (vxlanMode === "Always") return "vxlan";
  return vxlanMode === "CrossSubnet" ? "vxlanCrossSubnet" : "none";
}

export const ipPool = (pool: CalicoPoolSpec): IpPoolSpec =>
  withoutUndefined({
    cidr: pool.cidr,
    blockSize: pool.blockSize,
    ipipMode: modeOf(pool.encapsulation, "ipip"),
    vxlanMode: modeOf(pool.encapsulation, "vxlan"),
    natOutgoing: pool.natOutgoing,
    disabled: pool.disabled,
    disableBGPExport: pool.disableBgpExport,
    nodeSelector: pool.nodeSelector,
    namespaceSelector: pool.namespaceSelector,
    allowedUses: pool.uses.map(capitalized),
    assignmentMode: pool.manualAssignment ? "Manual" : "Automatic",
  });

export const peerIp = (address: string, port: number | undefined): string =>
  port === undefined ? address : joinHostPort(address, port);

/** Without the password, and without an address that another resource has yet to produce. */
export const bgpPeer = (peer: CalicoPeerSpec, node: string | undefined): BgpPeerSpec =>
  withoutUndefined({
    node,
    nodeSelector: peer.nodeSelector,
    peerIP: peer.address && peerIp(peer.address, peer.port),
    peerSelector: peer.peerSelector,
    reversePeering: wordFor(peer.reversePeering, "Auto", "Manual"),
    localWorkloadSelector: peer.localWorkloadSelector,
    asNumber: peer.asNumber,
    localASNumber: peer.localAsNumber,
    sourceAddress: peer.sourceAddress === "none" ? "None" : "UseNodeIP",
    filters: peer.filters,
    numAllowedLocalASNumbers: peer.numAllowedLocalAsNumbers,
    keepOriginalNextHop: peer.keepOriginalNextHop,
    nextHopMode: peer.nextHopMode && capitalized(peer.nextHopMode),
    reachableBy: peer.reachableBy,
    ttlSecurity: peer.ttlSecurity,
    maxRestartTime: peer.maxRestartTime,
    keepaliveTime: peer.keepaliveTime,
  });

const filterOperations = ({
  addCommunities = [],
  prependAsPath,
  setPriority,
}: CalicoFilterRuleArgs): BgpFilterOperation[] => [
  ...addCommunities.map((value) => ({ addCommunity: { value } })),
  ...(prependAsPath ? [{ prependASPath: { prefix: prependAsPath } }] : []),
  ...(setPriority === undefined ? [] : [{ setPriority: { value: setPriority } }]),
];

export function filterRule(rule: CalicoFilterRuleArgs): BgpFilterRule {
  const { cidr, match = cidr === undefined ? undefined : "in", minPrefixLength: min, maxPrefixLength: max } = rule;
  const operations = filterOperations(rule);
  return withoutUndefined({
    action: capitalized(rule.action),
    cidr,
    matchOperator: match && capitalized(match),
    prefixLength: (min ?? max) === undefined ? undefined : withoutUndefined({ min, max }),
    interface: rule.interface,
    source: rule.fromRemotePeers ? "RemotePeers" : undefined,
    peerType: rule.peerType && (rule.peerType === "external" ? "eBGP" : "iBGP"),
    communities: rule.community === undefined ? undefined : { values: [rule.community] },
    asPathPrefix: rule.asPathPrefix,
    priority: rule.priority,
    operations: operations.length > 0 ? operations : undefined,
  });
}

export function bgpFilter(filter: Required<CalicoFilterArgs>): BgpFilterSpec {
  const rulesFor = (rules: CalicoFilterRuleArgs[], family: number) =>
    rules.filter(({ cidr, ipVersion = family }) => (parseCidr(cidr)?.family ?? ipVersion) === family).map(filterRule);
  return {
    importV4: rulesFor(filter.import, 4),
    exportV4: rulesFor(filter.export, 4),
    importV6: rulesFor(filter.import, 6),
    exportV6: rulesFor(filter.export, 6),
  };
}

/** Without the mesh's password. With `install: false` it holds only what the args state. */
export function bgpConfiguration({ bgp, install, serviceCidr, serviceCidrV6 }: CalicoSpec): BgpConfigurationSpec {
  const { clusterIps, externalIps, loadBalancerIps, aggregateLoadBalancerIps } = bgp.advertise;
  const { logSeverity = install ? "info" : undefined } = bgp;
  const serviceCidrs = clusterIps ? [serviceCidr, serviceCidrV6].filter((cidr) => cidr !== undefined) : [];
  const networks = (cidrs: string[] | undefined) => (cidrs ?? (install ? [] : undefined))?.map((cidr) => ({ cidr }));
  return withoutUndefined({
    logSeverityScreen: logSeverity && capitalized(logSeverity),
    asNumber: bgp.asNumber,
    nodeToNodeMeshEnabled: bgp.nodeMesh,
    nodeMeshMaxRestartTime: bgp.nodeMeshMaxRestartTime,
    listenPort: bgp.listenPort ?? (install ? 179 : undefined),
    bindMode: bgp.bindMode && (bgp.bindMode === "nodeIp" ? "NodeIP" : "None"),
    serviceClusterIPs: networks(clusterIps === undefined ? undefined : serviceCidrs),
    serviceExternalIPs: networks(externalIps),
    serviceLoadBalancerIPs: networks(loadBalancerIps),
    serviceLoadBalancerAggregation: wordFor(aggregateLoadBalancerIps, "Enabled", "Disabled"),
    communities: bgp.communities && sortedEntries(bgp.communities).map(([name, value]) => ({ name, value })),
    prefixAdvertisements: bgp.prefixAdvertisements,
    ignoredInterfaces: bgp.ignoredInterfaces,
    localWorkloadPeeringIPV4: bgp.localWorkloadPeeringIp,
    localWorkloadPeeringIPV6: bgp.localWorkloadPeeringIpV6,
  });
}
