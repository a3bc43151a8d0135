import { describe, expect, test } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { checkAdoptedDaemonSet } from "../../../packages/calico/rules/live/daemon-set";
import { withForeignEntries } from "../../../packages/calico/rules/live/foreign-entries";
import {
  checkAdoptedNode,
  checkAdoptedObject,
  checkAdoptedPool,
  fieldManager,
} from "../../../packages/calico/rules/live/objects";
import { checkTakeOver } from "../../../packages/calico/rules/live/take-over";
import type { FelixSettings } from "../../../packages/calico/rules/upstream/felix";
import { entryOf } from "../../../packages/core/records";
import { Report } from "../../../packages/core/report";
import { type AgentOptions, kubesprayAgent } from "../../engine/calico/kubespray";
import { base, linesOf, planOf, router } from "./args";

const takenOver = { managedFields: [{ manager: fieldManager }] };

describe("Kubespray's calico-node", () => {
  function compare(live: AgentOptions, changes: Partial<CalicoNetworkArgs> = {}) {
    const report = new Report();
    const { spec } = planOf({ version: "3.31.7", adopt: true, ...changes });
    return { emptied: checkAdoptedDaemonSet(kubesprayAgent(live), spec, {}, report), ...linesOf(report) };
  }

  test("with its defaults fits ours, and loses every variable that would beat the FelixConfiguration", () => {
    const { emptied, ...findings } = compare({});
    expect(findings).toEqual({ problems: [], warnings: [] });
    const names = kubesprayAgent().spec.template.spec.containers.flatMap(({ env }) => env.map(({ name }) => name));
    expect(names.filter((name) => name.startsWith("FELIX_") && !emptied.includes(name))).toEqual([
      "FELIX_DEFAULTENDPOINTTOHOSTACTION",
      "FELIX_HEALTHENABLED",
    ]);
  });

  const twoNetworks = { addressDetection: { cidrs: ["10.1.0.0/16", "10.2.0.0/16"] } };
  const firstFoundV6 = { podCidrV6: "fd00:10::/56", addressDetectionV6: { firstFound: true } };

  test.each<[Record<string, string>, string, Partial<CalicoNetworkArgs>]>([
    [{ FELIX_CHAININSERTMODE: "Append" }, "felix.chainInsertMode", { felix: { chainInsertMode: "Append" } }],
    [{ FELIX_VXLANPORT: "8472" }, "felix.vxlanPort", { felix: { vxlanPort: 8472 } }],
    [{ FELIX_LOGSEVERITYSCREEN: "debug" }, "felix.logSeverityScreen", { felix: { logSeverityScreen: "Debug" } }],
    [{ FELIX_IPINIPMTU: "1400" }, "podMtu", { podMtu: 1400 }],
    [{ FELIX_VXLANMTU: "1400" }, "podMtu", { podMtu: 1400 }],
    [{ FELIX_PROMETHEUSMETRICSENABLED: "True" }, "metrics", { metrics: true }],
    [{ FELIX_IPV6SUPPORT: "True" }, "podCidrV6", { podCidrV6: "fd00:10::/56" }],
    [{ USE_POD_CIDR: "true" }, "ipam.hostLocal", { ipam: { hostLocal: true } }],
    [{ IP_AUTODETECTION_METHOD: "interface=eth1" }, "addressDetection", { addressDetection: { interface: "eth1" } }],
    [{ IP_AUTODETECTION_METHOD: "cidr=10.1.0.0/16, 10.2.0.0/16" }, "addressDetection", twoNetworks],
    [{ IP6: "autodetect", FELIX_IPV6SUPPORT: "" }, "addressDetectionV6", firstFoundV6],
  ])("with %j is refused until %s says so too", (env, arg, cure) => {
    expect(compare({ env }).problems).toEqual([expect.stringContaining(arg)]);
    expect(compare({ env }, cure)).toMatchObject({ problems: [], warnings: [] });
  });

  test.each<[AgentOptions, RegExp]>([
    [{ env: { ETCD_ENDPOINTS: "https://192.0.2.10:2379" } }, /^etcd: the live calico-node uses etcd/],
    [{ fields: { FELIX_DEVICEROUTESOURCEADDRESS: "status.hostIP" } }, /a patch cannot undo/],
    [{ version: "3.26.4" }, /^version: cannot follow/],
    [{ version: "3.32.1" }, /^version: cannot follow/],
  ])("with %j is refused", (live, expected) => {
    expect(compare(live).problems).toEqual([expect.stringMatching(expected)]);
  });

  test("is refused another way to find its address, even one that the args state", () => {
    expect(compare({}, twoNetworks).problems).toEqual([expect.stringMatching(/^addressDetection: .* Leave this out/)]);
    expect(compare({ env: { IP_AUTODETECTION_METHOD: "interface=eth1" } }, twoNetworks).problems).toHaveLength(1);
  });

  test("warns of a setting that the args replace, of one that nothing stands for, and of old CRDs", () => {
    const changes = { version: "3.32.1", felix: { iptablesBackend: "NFT" } };
    expect(compare({ env: { FELIX_UNHEARDOF: "1" } }, changes).warnings).toEqual([
      expect.stringMatching(/^crds: stay those of 3\.31/),
      expect.stringContaining(`FELIX_IPTABLESBACKEND=Auto. The args' "NFT" replaces it`),
      expect.stringContaining("FELIX_UNHEARDOF=1, which no arg stands for"),
    ]);
  });
});

test("a patch names others' list entries last, but none that the args have dropped", () => {
  const owning = (manager: string, name: string) => {
    const container = { 'k:{"name":"calico-node"}': { "f:env": { [`k:{"name":"${name}"}`]: {} } } };
    return { manager, fieldsV1: { "f:spec": { "f:template": { "f:spec": { "f:containers": container } } } } };
  };
  const podWith = (env: { name: string; value?: string }[]) => ({
    selector: {},
    template: { spec: { containers: [{ name: "calico-node", env }] } },
  });
  const ours = { name: "OURS", value: "new" };
  const live = {
    metadata: { managedFields: [owning("kubectl", "THEIRS"), owning(fieldManager, "DROPPED")] },
    spec: podWith(["THEIRS", "DROPPED", "OURS"].map((name) => ({ name, value: "old" }))),
  };
  expect(withForeignEntries(podWith([ours]), live)).toEqual(podWith([ours, { name: "THEIRS" }]));
});

describe("a live pool", () => {
  function compare(spec: object, metadata?: object) {
    const report = new Report();
    const live = { metadata, spec: { cidr: base.podCidr, vxlanMode: "Always" as const, natOutgoing: true, ...spec } };
    for (const pool of planOf({ adopt: true }).pools) checkAdoptedPool(pool, live, report);
    return linesOf(report);
  }

  test("fits with the defaults that Calico leaves out", () => {
    expect(compare({})).toEqual({ problems: [], warnings: [] });
    expect(compare({ blockSize: 0, ipipMode: "", nodeSelector: "" })).toEqual({ problems: [], warnings: [] });
  });

  test.each<[object, string, number]>([
    [{ cidr: "10.233.64.0/19" }, "cidr: cannot change from 10.233.64.0/19", 1],
    [{ blockSize: 24 }, "blockSize: cannot change from 24 to 26", 1],
    [{ vxlanMode: "CrossSubnet" }, "encapsulation: is vxlan, but the live pool has vxlanCrossSubnet", 0],
    [{ vxlanMode: undefined }, "the live pool has none", 0],
    [{ natOutgoing: undefined }, "pools.default-pool.natOutgoing: changes natOutgoing", 0],
    [{ disableBGPExport: true }, "pools.default-pool.disableBgpExport: changes", 0],
  ])("with %j is refused", (spec, expected, problemsOnceTakenOver) => {
    expect(compare(spec).problems).toEqual([expect.stringContaining(expected)]);
    expect(compare(spec, takenOver).problems).toHaveLength(problemsOnceTakenOver);
  });

  test("shows any other difference, which the preview of a patch would not", () => {
    expect(compare({ disabled: true }).warnings).toEqual([
      "adopt: changes disabled of the IPPool default-pool from true to false.",
    ]);
  });
});

describe("a take-over", () => {
  /** The singletons' specs by kind, and the CNI list. */
  interface Live {
    BGPConfiguration?: object;
    FelixConfiguration?: object;
    IPAMConfig?: object;
    cni?: string;
  }

  function compare({ cni = "", ...specs }: Live, changes: Partial<CalicoNetworkArgs> = {}, metadata?: object) {
    const report = new Report();
    const plan = planOf({ version: "3.31.7", adopt: true, ...changes });
    const live = {
      pools: Object.fromEntries(plan.pools.map(({ name, spec }) => [name, { spec }])),
      singletons: Object.fromEntries(
        Object.entries(specs).map(([kind, spec]) => [kind, { metadata, spec: spec as FelixSettings }]),
      ),
      agent: kubesprayAgent(),
      config: { cni_network_config: cni },
    };
    checkTakeOver(plan, live, report);
    return linesOf(report);
  }

  const cidr = "198.51.100.0/24";
  const advertising = (advertise: object) => ({ bgp: { advertise } });

  test.each<[Live, string, Partial<CalicoNetworkArgs>]>([
    [{ BGPConfiguration: { nodeToNodeMeshEnabled: false } }, "bgp.nodeMesh", { bgp: { nodeMesh: false } }],
    [{ BGPConfiguration: { listenPort: 1790 } }, "bgp.listenPort", { bgp: { listenPort: 1790 } }],
    [
      { BGPConfiguration: { serviceClusterIPs: [{ cidr: base.serviceCidr }] } },
      "bgp.advertise.clusterIps",
      advertising({ clusterIps: true }),
    ],
    [
      { BGPConfiguration: { serviceExternalIPs: [{ cidr }] } },
      "bgp.advertise.externalIps",
      advertising({ externalIps: [cidr, "203.0.113.0/24"] }),
    ],
    [
      { BGPConfiguration: { serviceLoadBalancerIPs: [{ cidr }] } },
      "bgp.advertise.loadBalancerIps",
      advertising({ loadBalancerIps: [cidr] }),
    ],
    [{ FelixConfiguration: { wireguardEnabled: true } }, "wireguard", { wireguard: true }],
    // It has had no effect so far, under FELIX_IPTABLESBACKEND=Auto.
    [
      { FelixConfiguration: { iptablesBackend: "Legacy" } },
      "felix.iptablesBackend",
      { felix: { iptablesBackend: "Auto" } },
    ],
    [{ cni: '{ "name": "cni0", "mtu": __CNI_MTU__ }' }, "cni.networkName", { cni: { networkName: "cni0" } }],
    [{ cni: '{ "allow_ip_forwarding": true }' }, "cni.allowIpForwarding", { cni: { allowIpForwarding: true } }],
  ])("of %j is refused until %s says so too", (live, arg, cure) => {
    expect(compare(live).problems).toEqual([expect.stringContaining(arg)]);
    expect(compare(live, cure).problems).toEqual([]);
  });

  test("compares a field that an object lacks with what Calico assumes for it", () => {
    expect(compare({}, { bgp: { asNumber: 64512 } })).toEqual({ problems: [], warnings: [] });
    const { problems } = compare({}, { bgp: { asNumber: 64600, nodeMesh: false }, wireguard: true });
    expect(problems.map((line) => line.split(":")[0])).toEqual(["bgp.asNumber", "bgp.nodeMesh", "wireguard"]);
  });

  test("sees no change in a Felix field that a variable has overridden with the args' value", () => {
    const FelixConfiguration = { nftablesMode: "Auto", logSeverityScreen: "Debug" };
    expect(compare({ FelixConfiguration })).toEqual({ problems: [], warnings: [] });
  });

  test("compares the singletons that `install: false` has patched before", () => {
    const { problems } = compare({ BGPConfiguration: { nodeToNodeMeshEnabled: false } }, {}, takenOver);
    expect(problems).toEqual([expect.stringMatching(/^bgp\.nodeMesh:/)]);
  });

  test("shows a change of the IPAMConfig", () => {
    expect(compare({ IPAMConfig: { strictAffinity: true } }).warnings).toEqual([
      "adopt: changes strictAffinity of the IPAMConfig default from true to false.",
    ]);
  });

  test("keeps a peer's router and AS number", () => {
    const report = new Report();
    const live = { spec: { peerIP: "192.0.2.251", asNumber: 65001 } };
    const { peers } = planOf({ adopt: true, bgp: { peers: { tor: router } } });
    for (const peer of peers) checkAdoptedObject(peer, live, report);
    expect(report.problems.map(({ path }) => path)).toEqual(["bgp.peers.tor.address", "bgp.peers.tor.asNumber"]);
  });

  test("keeps a Node's AS number, and warns of a new cluster ID", () => {
    const { nodes } = planOf({ nodes: { w1: { asNumber: 64602, routeReflectorClusterId: "244.0.0.1" } } });
    const compareNode = (metadata?: object) => {
      const report = new Report();
      const annotations = { "projectcalico.org/ASNumber": "64601" };
      checkAdoptedNode("w1", entryOf(nodes, "w1"), { metadata: { ...metadata, annotations } }, report);
      return linesOf(report);
    };
    expect(compareNode()).toEqual({
      problems: [expect.stringContaining("nodes.w1.asNumber: is 64602, but the live Node has 64601")],
      warnings: [expect.stringContaining("nodes.w1.routeReflectorClusterId: is 244.0.0.1")],
    });
    expect(compareNode(takenOver)).toEqual({ problems: [], warnings: [] });
  });
});
