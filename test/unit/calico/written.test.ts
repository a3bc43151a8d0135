// Hand-written objects of the configuration kinds. A problem is only what Calico would refuse or ignore.
import { expect, test } from "vitest";
import { checkCalicoObject } from "../../../packages/calico/rules/upstream/objects";
import { linesOf } from "./args";

const check = (kind: string, spec: object, name = "default") =>
  linesOf(checkCalicoObject({ kind, metadata: { name }, spec }));

const cidr = "10.0.0.0/16";
const tor = { peerIP: "192.0.2.1", asNumber: 65000 };

test.each<[string, object, string?]>([
  ["IPPool", { cidr, blockSize: 0, ipipMode: "", vxlanMode: "Always", nodeSelector: "", namespaceSelector: "" }],
  ["IPPool", { cidr: "fd00:10::/64", ipipMode: "" }],
  ["IPPool", { cidr, allowedUses: ["LoadBalancer"], nodeSelector: "" }],
  ["IPPool", { cidr, namespaceSelector: "has(team)" }],
  ["IPPool", { cidr: "224.0.0.0/4", disabled: true }],
  ["BGPPeer", { ...tor, asNumber: "65000", localASNumber: "1.10" }],
  ["BGPPeer", { ...tor, asNumber: 4_294_967_295, numAllowedLocalASNumbers: 300 }],
  ["BGPPeer", { peerSelector: "all()", peerIP: "", asNumber: 0, node: "", nodeSelector: "global()" }],
  ["BGPPeer", { ...tor, sourceAddress: "", reachableBy: "", localASNumber: 0, password: {} }],
  ["BGPPeer", { ...tor, maxRestartTime: "0", keepaliveTime: ".5m" }],
  ["BGPFilter", { exportV4: [{ action: "Reject", cidr: "", matchOperator: "", interface: "", source: "" }] }],
  ["BGPConfiguration", { asNumber: "64512", listenPort: 0, logSeverityScreen: "info", localWorkloadPeeringIPV4: "" }],
  ["BGPConfiguration", { programClusterRoutes: "EnabledNoEncapOnly" }],
  ["BGPConfiguration", { listenPort: 1179, serviceClusterIPs: [] }, "node.a"],
  ["FelixConfiguration", { bpfLogLevel: "", mtuIfacePattern: "", natOutgoingAddress: "", ipForwarding: "" }],
  ["FelixConfiguration", { chainInsertMode: "append", defaultEndpointToHostAction: "ACCEPT" }],
  ["FelixConfiguration", { healthPort: 0, prometheusMetricsPort: 0, vxlanVNI: 0, istioDSCPMark: "AF21" }],
  ["FelixConfiguration", { externalNodesList: ["192.0.2.7/24"], bpfDSROptoutCIDRs: ["2001:db8::7"] }],
  ["FelixConfiguration", { failsafeInboundHostPorts: [{ protocol: "tcp", port: 22, net: "" }] }],
  ["FelixConfiguration", { featureGates: "A=b=c, B=", netlinkTimeout: "1500us" }],
  ["FelixConfiguration", { mtuIfacePattern: "^(?i:eth)[(?=]\\Q(\\E[[:digit:]]+(?P<vlan>\\.\\d+)?$" }],
  ["FelixConfiguration", { bpfRedirectToPeer: "L2Only", bpfAttachType: "Netkit", bpfIPFragTimeout: "30s" }],
  ["IPAMConfig", { strictAffinity: false, autoAllocateBlocks: true, ipCooldownSeconds: 30 }],
])("a %s with %j passes without a word", (kind, spec, name) => {
  expect(check(kind, spec, name)).toEqual({ problems: [], warnings: [] });
});

test.each<[string, object, RegExp]>([
  ["IPPool", { cidr: "127.0.0.0/8" }, /^spec\.cidr: .*loopback/],
  ["IPPool", { cidr, allowedUses: ["Workload", "Workload"] }, /^spec\.allowedUses: names a use twice/],
  ["IPAMConfig", { strictAffinity: false, autoAllocateBlocks: true, maxBlocksPerHost: 4 }, /may still borrow/],
])("a %s with %j gets a warning", (kind, spec, expected) => {
  expect(check(kind, spec)).toEqual({ problems: [], warnings: [expect.stringMatching(expected)] });
});

test.each<[string, object, RegExp, string?]>([
  ["IPPool", { cidr, ipipMode: "Always", vxlanMode: "Always" }, /^spec\.vxlanMode: /],
  ["IPPool", { cidr: "0.0.0.0/0", disabled: true }, /^spec\.cidr: .*link-local/],
  ["IPPool", { cidr: "10.0.0.0/27", blockSize: 0 }, /smaller than one \/26 block/],
  ["BGPPeer", { ...tor, asNumber: "1.65536" }, /^spec\.asNumber: /],
  ["BGPPeer", { ...tor, asNumber: "AS65000" }, /^spec\.asNumber: .*Give a number/],
  ["BGPPeer", { ...tor, asNumber: 0 }, /^spec\.asNumber: is missing/],
  ["BGPPeer", { ...tor, peerIP: "2001:db8::1]:179" }, /^spec\.peerIP: /],
  ["BGPPeer", { ...tor, maxRestartTime: "-5s" }, /^spec\.maxRestartTime: .*not a duration/],
  ["BGPPeer", { peerSelector: "all()", node: "a", nodeSelector: "all()" }, /^spec\.nodeSelector: cannot go/],
  ["BGPPeer", { localWorkloadSelector: "all()" }, /^spec\.asNumber: is missing/],
  ["BGPPeer", { peerSelector: "all()", keepOriginalNextHop: true, nextHopMode: "Self" }, /^spec\.nextHopMode: /],
  ["BGPConfiguration", { asNumber: 1 }, /only in the BGPConfiguration `default`/, "node.a"],
  ["BGPConfiguration", { communities: [{ name: "a", value: "1:2" }] }, /used by nothing/],
  ["BGPConfiguration", { prefixAdvertisements: [{ cidr, communities: ["70000:1"] }] }, /not a community/],
  ["BGPConfiguration", { ignoredInterfaces: ["a".repeat(16)] }, /up to 15/],
  ["FelixConfiguration", { nftablesMode: "enabled" }, /^spec\.nftablesMode: .*not a choice/],
  ["FelixConfiguration", { mtuIfacePattern: "(eth)\\1" }, /not a regular expression/],
  ["FelixConfiguration", { mtuIfacePattern: "eth[0-9" }, /not a regular expression/],
  ["FelixConfiguration", { istioDSCPMark: 64 }, /not a DSCP value/],
  ["FelixConfiguration", { featureGates: "A" }, /not a list of settings/],
])("a %s with %j is refused", (kind, spec, expected, name) => {
  expect(check(kind, spec, name).problems).toEqual([expect.stringMatching(expected)]);
});
