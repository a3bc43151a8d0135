import { describe, expect, test } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { planFromSpec } from "../../../packages/calico/plan";
import { checkCalicoObject } from "../../../packages/calico/rules/upstream/objects";
import { base, dualStack, linesOf, onEtcd, onlyV6, planOf, router } from "./args";

const pool = (fields: object) => ({ pools: { p: { cidr: base.podCidr, ...fields } } });
const tor = { bgp: { peers: { tor: router } } };

describe("pools", () => {
  test("are one VXLAN pool for each family by default, with NAT for IPv4 alone", () => {
    expect(planOf(dualStack).pools).toMatchObject([
      { name: "default-pool", spec: { cidr: base.podCidr, blockSize: 26, vxlanMode: "Always", natOutgoing: true } },
      { name: "default-pool-ipv6", spec: { blockSize: 122, vxlanMode: "Always", natOutgoing: false } },
    ]);
    expect(planOf({ podCidr: "192.168.0.0/16", pools: { own: { cidr: "192.168.0.0/16" } } }).pools).toHaveLength(1);
  });

  test.each([
    ["ipip", "Always", "Never", "bird"],
    ["ipipCrossSubnet", "CrossSubnet", "Never", "bird"],
    ["vxlan", "Never", "Always", "vxlan"],
    ["vxlanCrossSubnet", "Never", "CrossSubnet", "vxlan"],
    ["none", "Never", "Never", "bird"],
  ])("with %s state both modes, and get a backend that routes them", (encapsulation, ipipMode, vxlanMode, backend) => {
    expect(planOf(pool({ encapsulation }))).toMatchObject({
      pools: [{ spec: { ipipMode, vxlanMode } }],
      spec: { backend },
    });
  });

  test("leave no default to Calico, and spell IPv6 as it does", () => {
    const pools = { p: { cidr: "2001:0DB8:1111:0::/64", encapsulation: "none" as const } };
    expect(planOf({ ...onlyV6, podCidrV6: "2001:db8:1111::/48", pools }).pools[0]?.spec).toMatchObject({
      cidr: "2001:db8:1111::/64",
      blockSize: 122,
      ipipMode: "Never",
      vxlanMode: "Never",
      nodeSelector: "all()",
      allowedUses: ["Workload", "Tunnel"],
    });
  });

  test("keep their NAT when a router is added", () => {
    expect(planOf(tor).pools).toEqual(planOf().pools);
  });
});

describe("BGP", () => {
  test.each<[Partial<CalicoNetworkArgs>, boolean | undefined]>([
    [{}, true],
    [tor, false],
    [{ nodes: { w1: { peers: { tor: router } } } }, false],
    [{ nodes: { rr: { routeReflectorClusterId: "244.0.0.1" } } }, false],
    [{ bgp: { ...tor.bgp, nodeMesh: true } }, true],
    [{ ...tor, install: false }, undefined],
  ])("with %j the node mesh is %s", (changes, isOn) => {
    expect(planOf(changes).bgpConfiguration?.spec.nodeToNodeMeshEnabled).toBe(isOn);
  });

  test("writes an AS number only if there is one", () => {
    expect(planOf().bgpConfiguration?.spec).not.toHaveProperty("asNumber");
    expect(planOf({ bgp: { asNumber: 64600 } }).bgpConfiguration?.spec.asNumber).toBe(64600);
  });

  test("advertises the service ranges of both families", () => {
    const advertise = { clusterIps: true, externalIps: ["198.51.100.0/25"], loadBalancerIps: ["198.51.100.128/25"] };
    expect(planOf({ ...dualStack, bgp: { advertise } }).bgpConfiguration?.spec).toMatchObject({
      serviceClusterIPs: [{ cidr: base.serviceCidr }, { cidr: dualStack.serviceCidrV6 }],
      serviceExternalIPs: [{ cidr: "198.51.100.0/25" }],
      serviceLoadBalancerIPs: [{ cidr: "198.51.100.128/25" }],
    });
  });

  test("names peers by their keys, or as Kubespray did when they are adopted", () => {
    const peers = { v4: router, v6: { ...router, address: "2001:db8::fe" } };
    const names = (adopt: boolean) =>
      planOf({ ...dualStack, adopt, bgp: { peers }, nodes: { w1: { peers } } }).peers.map(({ name }) => name);
    expect(names(false)).toEqual(["v4", "v6", "w1-v4", "w1-v6"]);
    expect(names(true)).toEqual(["global-192.0.2.250", "global-2001-db8--fe", "w1-192.0.2.250", "w1-2001-db8--fe"]);
  });

  test("peers every node with the reflectors, and those with each other", () => {
    const reflectors = "has(i-am-a-route-reflector)";
    const { peers, nodes } = planOf({ nodes: { rr: { routeReflectorClusterId: "244.0.0.1", asNumber: 64512 } } });
    expect(peers.map(({ spec }) => spec)).toEqual([
      { nodeSelector: `!${reflectors}`, peerSelector: reflectors },
      { nodeSelector: reflectors, peerSelector: reflectors },
    ]);
    expect(nodes.rr).toEqual({
      labels: { "i-am-a-route-reflector": "true" },
      annotations: { "projectcalico.org/ASNumber": "64512", "projectcalico.org/RouteReflectorClusterID": "244.0.0.1" },
    });
  });

  test("sorts a filter's rules by family, and keeps their order", () => {
    const rules = [{ action: "accept" as const, cidr: "fd00::/8" }, { action: "reject" as const }];
    expect(planOf({ bgp: { filters: { f: { export: rules } } } }).filters[0]?.spec).toMatchObject({
      exportV4: [{ action: "Reject" }],
      exportV6: [{ action: "Accept", cidr: "fd00::/8", matchOperator: "In" }, { action: "Reject" }],
    });
  });
});

test.each<[Partial<CalicoNetworkArgs>, number, object]>([
  [pool({ encapsulation: "none" }), 1500, {}],
  [pool({ encapsulation: "ipip" }), 1480, { ipipMTU: 1480 }],
  [{}, 1450, { vxlanMTU: 1450 }],
  [dualStack, 1430, { vxlanMTU: 1450, vxlanMTUV6: 1430 }],
  [{ wireguard: true }, 1440, { wireguardMTU: 1440, wireguardEnabled: true, wireguardEnabledV6: false }],
  [{ ...onlyV6, wireguard: true }, 1420, { wireguardMTUV6: 1420, wireguardEnabled: false, wireguardEnabledV6: true }],
  [{ ...pool({ encapsulation: "none" }), ebpf: true, apiServer: { host: "192.0.2.10" } }, 1450, { bpfEnabled: true }],
])("over an underlay of 1500, %j leaves pods %i", (changes, podMtu, felix) => {
  expect(planOf({ ...changes, underlayMtu: 1500 })).toMatchObject({
    spec: { podMtu },
    felixConfiguration: { spec: felix },
  });
});

test("install: false plans only what the args state", () => {
  const { spec, ...plan } = planOf({ install: false, felix: { vxlanPort: 8472 } });
  expect(plan).toEqual({
    pools: [],
    filters: [],
    peers: [],
    reservations: [],
    tiers: [],
    networkSets: [],
    policies: [],
    nodes: {},
    felixConfiguration: expect.objectContaining({ spec: { vxlanPort: 8472 } }) as unknown,
  });
});

describe.each([{}, onEtcd])("a large plan with %j", (datastore) => {
  const args = {
    ...dualStack,
    ...datastore,
    underlayMtu: 9000,
    bgp: {
      peers: { b: { ...router, port: 1790, filters: ["f"], password: "hunter2" }, a: { peerSelector: "has(a)" } },
      filters: { f: { import: [{ action: "reject" as const, cidr: "10.0.0.0/8", minPrefixLength: 24 }] } },
    },
  };
  const plan = planOf(args);

  test("passes the rules for hand-written objects", () => {
    const { pools, peers, filters, bgpConfiguration, felixConfiguration, ipamConfig } = plan;
    for (const object of [...pools, ...peers, ...filters, bgpConfiguration, felixConfiguration, ipamConfig]) {
      expect(linesOf(checkCalicoObject({ ...object, metadata: { name: object?.name } })).problems).toEqual([]);
    }
  });

  test("holds no password, does not depend on the order of keys, and follows from its spec alone", () => {
    const { a, b } = args.bgp.peers;
    expect(JSON.stringify(plan)).not.toContain("hunter2");
    expect(JSON.stringify(planOf({ ...args, bgp: { ...args.bgp, peers: { a, b } } }))).toBe(JSON.stringify(plan));
    expect(planFromSpec(JSON.parse(JSON.stringify(plan.spec)) as typeof plan.spec)).toEqual(plan);
  });
});

test("Felix's choices are written as calicoctl spells them, and an empty one leaves the default", () => {
  const felix = { iptablesBackend: "nft", bpfLogLevel: "", logSeverityScreen: "", logPrefix: "info" };
  expect(planOf({ felix }).felixConfiguration?.spec).toMatchObject({
    iptablesBackend: "NFT",
    bpfLogLevel: "",
    logSeverityScreen: "Info",
    logPrefix: "info",
  });
});
