import { describe, expect, test } from "vitest";
import type { CalicoBgpArgs, CalicoFilterRuleArgs, CalicoPeerArgs } from "../../../packages/calico/args";
import { checkCalicoObject } from "../../../packages/calico/rules/upstream/objects";
import { base, findings, onEtcd, planOf, router } from "./args";

const cidr = base.podCidr;
const tagged = { communities: { edge: "64512:120" }, prefixAdvertisements: [{ cidr, communities: ["edge"] }] };
const bgp = (fields: object) => ({ bgp: { nodeMesh: true, ...fields } });
const peer = (fields: object) => ({ bgp: { peers: { tor: { ...router, ...fields } } } });
const rule = (fields: object) => ({ bgp: { filters: { f: { export: [{ action: "accept", ...fields }] } } } });

describe("the BGPConfiguration", () => {
  const given: CalicoBgpArgs = {
    nodeMesh: true,
    nodeMeshMaxRestartTime: "5m",
    bindMode: "nodeIp",
    communities: { edge: "64512:120", core: "4200000001:1:2" },
    prefixAdvertisements: [{ cidr, communities: ["edge", "core", "64512:7"] }],
    ignoredInterfaces: ["docker*"],
    localWorkloadPeeringIp: "169.254.0.179",
    localWorkloadPeeringIpV6: "fd00:179::1",
    logSeverity: "warning",
    advertise: { aggregateLoadBalancerIps: false },
  };
  const written = {
    nodeToNodeMeshEnabled: true,
    nodeMeshMaxRestartTime: "5m",
    bindMode: "NodeIP",
    communities: [
      { name: "core", value: "4200000001:1:2" },
      { name: "edge", value: "64512:120" },
    ],
    prefixAdvertisements: [{ cidr, communities: ["edge", "core", "64512:7"] }],
    ignoredInterfaces: ["docker*"],
    localWorkloadPeeringIPV4: "169.254.0.179",
    localWorkloadPeeringIPV6: "fd00:179::1",
    logSeverityScreen: "Warning",
    serviceLoadBalancerAggregation: "Disabled",
  };

  test.each([{}, onEtcd])("holds each option under Calico's name, with %j", (datastore) => {
    const spec = planOf({ ...datastore, bgp: given }).bgpConfiguration?.spec;
    expect(spec).toMatchObject(written);
    expect(checkCalicoObject({ kind: "BGPConfiguration", spec }).problems).toEqual([]);
  });

  test("holds nothing else with install: false", () => {
    expect(planOf({ install: false, bgp: given }).bgpConfiguration?.spec).toEqual(written);
    expect(planOf({ install: false, bgp: { bindMode: "none" } }).bgpConfiguration?.spec).toEqual({ bindMode: "None" });
  });

  test("gains no key, and nor does the spec, from options that are left out", () => {
    const { spec, bgpConfiguration, peers } = planOf(peer({}));
    const keysOf = (object: object = {}) => Object.keys(object).sort().join(" ");
    expect(keysOf(spec.bgp)).toBe("advertise filters hasNodeMeshPassword nodeMesh peerWithAllReflectors peers");
    expect(keysOf(bgpConfiguration?.spec)).toBe(
      "listenPort logSeverityScreen nodeToNodeMeshEnabled serviceClusterIPs serviceExternalIPs serviceLoadBalancerIPs",
    );
    expect(keysOf(peers[0]?.spec)).toBe("asNumber peerIP sourceAddress");
  });
});

test.each<[CalicoPeerArgs, object]>([
  [
    { ...router, localAsNumber: 65010, nextHopMode: "self", ttlSecurity: 1, maxRestartTime: "5m", keepaliveTime: "3s" },
    { localASNumber: 65010, nextHopMode: "Self", ttlSecurity: 1, maxRestartTime: "5m", keepaliveTime: "3s" },
  ],
  [{ peerSelector: "has(spine)", reversePeering: false }, { reversePeering: "Manual" }],
  [
    { localWorkloadSelector: "has(vm)", asNumber: 65020 },
    { localWorkloadSelector: "has(vm)", asNumber: 65020 },
  ],
])("a peer with %j is written under Calico's names", (tor, written) => {
  expect(planOf({ bgp: { peers: { tor } } }).peers[0]?.spec).toMatchObject(written);
});

test("a filter's rule with an ipVersion is in that family's list alone", () => {
  const [filter] = planOf({ bgp: { filters: { f: { export: [{ action: "reject", ipVersion: 6 }] } } } }).filters;
  expect(filter?.spec).toMatchObject({ exportV4: [], exportV6: [{ action: "Reject" }] });
});

test("a filter's rule matches on and changes a route's attributes", () => {
  const given: CalicoFilterRuleArgs = {
    action: "accept",
    peerType: "external",
    community: "64512:1",
    asPathPrefix: [65001],
    priority: 512,
    addCommunities: ["64512:2", "1:2:3"],
    prependAsPath: [64512, 64512],
    setPriority: 100,
  };
  expect(planOf({ bgp: { filters: { f: { export: [given] } } } }).filters[0]?.spec.exportV4).toEqual([
    {
      action: "Accept",
      peerType: "eBGP",
      communities: { values: ["64512:1"] },
      asPathPrefix: [65001],
      priority: 512,
      operations: [
        { addCommunity: { value: "64512:2" } },
        { addCommunity: { value: "1:2:3" } },
        { prependASPath: { prefix: [64512, 64512] } },
        { setPriority: { value: 100 } },
      ],
    },
  ]);
});

test.each<[object, RegExp]>([
  [bgp({ ...tagged, communities: { edge: "70000:1" } }), /^bgp\.communities\.edge: "70000:1" is not a community/],
  [bgp({ ...tagged, communities: { edge: 120 } }), /^bgp\.communities\.edge: 120 has the wrong type/],
  [bgp({ ...tagged, communities: { edge: "1:1", Core: "1:2" } }), /^bgp\.communities\.Core: this name/],
  [bgp({ communities: tagged.communities }), /^bgp\.communities: are used by nothing/],
  [bgp({ ...tagged, prefixAdvertisements: "all" }), /^bgp\.prefixAdvertisements: .*Give a list/],
  [
    bgp({ ...tagged, prefixAdvertisements: [{ cidr, communities: ["1:1", "egde"] }] }),
    /^bgp\.prefixAdvertisements\[0\]\.communities\[1\]: "egde" is not a name in communities\. Did you mean "edge"/,
  ],
  [bgp({ prefixAdvertisements: [{ cidr, communities: [] }] }), /^bgp\.prefixAdvertisements\[0\]\.communities: .*empty/],
  [bgp({ prefixAdvertisements: [{ cidr: "10.0.0.1/8", communities: ["1:1"] }] }), /\[0\]\.cidr: .*host bits/],
  [bgp({ bindMode: "NodeIP" }), /^bgp\.bindMode: .*Use none or nodeIp/],
  [bgp({ nodeMeshMaxRestartTime: "120" }), /^bgp\.nodeMeshMaxRestartTime: .*not a duration/],
  [{ bgp: { ...peer({}).bgp, nodeMeshMaxRestartTime: "5m" } }, /^bgp\.nodeMeshMaxRestartTime: .*Set nodeMesh to true/],
  [bgp({ ignoredInterfaces: ["*"] }), /^bgp\.ignoredInterfaces\[0\]: .*every interface/],
  [peer({ keepOriginalNextHop: true, nextHopMode: "keep" }), /^bgp\.peers\.tor\.nextHopMode: cannot go with/],
  [peer({ localWorkloadSelector: "all()" }), /^bgp\.peers\.tor\.localWorkloadSelector: cannot go with address/],
  [peer({ ttlSecurity: 256 }), /^bgp\.peers\.tor\.ttlSecurity: 256 is out of range/],
  [{ version: "3.31.7", ...peer({ keepaliveTime: "3s" }) }, /^bgp\.peers\.tor\.keepaliveTime: needs Calico 3\.32/],
  [
    { version: "3.31.7", ...rule({ community: "1:1" }) },
    /^bgp\.filters\.f\.export\[0\]\.community: needs Calico 3\.32/,
  ],
  [rule({ cidr: "fd00::/8", ipVersion: 4 }), /export\[0\]\.ipVersion: contradicts cidr, which is IPv6/],
  [rule({ action: "reject", setPriority: 1 }), /^bgp\.filters\.f\.export\[0\]\.setPriority: .*rejected/],
  [rule({ addCommunities: Array(10).fill("1:1"), setPriority: 1 }), /export\[0\]: .*more than 10 ways/],
  [rule({ prependAsPath: Array(11).fill(1) }), /export\[0\]\.prependAsPath: .*more than 10 numbers/],
])("%j gives one problem, at the user's path", (changes, expected) => {
  expect(findings(changes).problems).toEqual([expect.stringMatching(expected)]);
});

test.each<[object, RegExp]>([
  [{ bgp: tagged }, /^bgp\.prefixAdvertisements: tag no route/],
  [peer({ address: undefined, localWorkloadSelector: "all()" }), /Set bgp\.localWorkloadPeeringIp/],
  [
    { ...peer({ localAsNumber: 4_200_000_001 }), install: false },
    /^bgp\.peers\.tor\.localAsNumber: .*Kubernetes 1\.36/,
  ],
])("%j gets a warning", (changes, expected) => {
  expect(findings(changes)).toEqual({ problems: [], warnings: [expect.stringMatching(expected)] });
});
