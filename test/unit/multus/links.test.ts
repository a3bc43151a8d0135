import { describe, expect, it } from "vitest";
import { type MultusAttachmentArgs, planMultus } from "../../../packages/multus";
import { toSpec } from "../../../packages/multus/spec";
import { cluster, findings, findingsOf, local, macvlan, withAttachments } from "./findings";

const ipam = cluster();
const routed = cluster(undefined, { gateway: "10.56.0.1" });
const bridge = { bridge: "br1" };
const ovs = { bridge: "br-lan" };
const ovsMirrorConsumer = { mirrors: [{ name: "tap" }] };
const bond = { mode: "active-backup" as const, links: ["eno2", "eno3"] };
const inner = { ...bond, links: ["net1", "net2"], linksInContainer: true };
const macvtap = { resourceName: "macvtap.network.kubevirt.io/eno2" };

describe("a link's own rules", () => {
  it.each<[string, object]>([
    ["bond.mode: is required", { bond: { links: bond.links, tlbDynamicLb: true } }],
    ["links: has too few interfaces", { bond: { ...bond, links: ["eno2"] } }],
    ['links: has "eno2" twice', { bond: { ...bond, links: ["eno2", "eno2"] } }],
    ["tlbDynamicLb: is for the modes", { bond: { ...bond, tlbDynamicLb: false } }],
    ["failOverMac: 3 is out of range", { bond: { ...bond, failOverMac: 3 } }],
    ["hostLocal: keeps its record on each node", { bond: inner, ipam: local() }],
    ["ovs.bridge: is required", { ovs: {} }],
    ["ovs.bridge: is required", { ovs: { resourceName: "ovs-cni.network.kubevirt.io/br-lan" } }],
    ["trunk[0]: runs from 9 down to 4", { ovs: { ...ovs, trunk: [{ minID: 9, maxID: 4 }] } }],
    ["is not a socket", { ovs: { ...ovs, socketFile: "db.sock" } }],
    ["ovs.mtu: 1200 is too small for IPv6", { ovs: { ...ovs, mtu: 1200 }, ipam: cluster("fd00:56::/64") }],
    ["ovsMirrorConsumer: works only with the link ovs", { bridge, ovsMirrorConsumer }],
    ["ovsMirrorConsumer: needs the bridge's name", { ovs: { deviceID: "0000:3d:00.1" }, ovsMirrorConsumer }],
    ['mirrors: has "tap" twice', { ovs, ovsMirrorConsumer: { mirrors: [{ name: "tap" }, { name: "tap" }] } }],
    ["mirrors[0]: copies nothing", { ovs, ovsMirrorProducer: { mirrors: [{ name: "tap", egress: false }] } }],
    ["mirrors[0].ingress:", { ovs, ovsMirrorProducer: { mirrors: [{ name: "tap", ingress: "yes" }] } }],
    ["mirrors[0]:", { ovs, ovsMirrorProducer: { mirrors: ["tap"] } }],
    ["mirrors[1]:", { ovs, ovsMirrorConsumer: { mirrors: [{ name: "tap" }, 5] } }],
    ["ovsMirrorProducer.mirrors: is required", { ovs, ovsMirrorProducer: {} }],
    ["which has no chained plugins", { ovs, ovsMirrorConsumer, cniVersion: "0.2.0" }],
    ["ipam: is required by ptp", { ptp: {} }],
    ["whereabouts.gateway: is required by ptp", { ptp: {}, ipam }],
    [
      "ranges: are too many",
      { ptp: {}, ipam: { whereabouts: { ranges: [routed.whereabouts, { range: "fd00:56::/112" }] } } },
    ],
    ["static: has no gateway for ptp", { ptp: {}, ipam: { static: {} } }],
    ["addresses[0].gateway: is required", { ptp: {}, ipam: { static: { addresses: [{ address: "10.56.0.5/24" }] } } }],
    ["dhcp: finds no server", { ptp: {}, ipam: { dhcp: {} } }],
    ["macvtap.resourceName: is required", { macvtap: {} }],
    ["sbr: routes by the interface's address", { macvtap, ipam, sbr: {} }],
    ["leaderLeaseDuration: must be above", { macvlan, ipam: cluster(undefined, { leaderRenewDeadline: 1500 }) }],
    ["leaderRenewDeadline: must be above", { macvlan, ipam: cluster(undefined, { leaderRetryPeriod: 900 }) }],
  ])("refuse: %s", (message, net) => {
    expect(findingsOf({ net }).problems).toEqual([expect.stringContaining(message)]);
  });

  it.each<[string, object]>([
    ["miimon: is 0", { bond: { ...bond, miimon: 0 } }],
    ["failOverMac: has an effect in", { bond: { ...bond, mode: "802.3ad", failOverMac: 1 } }],
    ["vlan: is ignored beside trunk", { ovs: { ...ovs, vlan: 3, trunk: [{ id: 4 }] } }],
    ["ofportRequest: is asked for by every pod", { ovs: { ...ovs, ofportRequest: 7 } }],
    ["hostLocal: suits only a bridge that reaches no other node", { ovs, ipam: local() }],
    ["whereabouts: loses track of a mirror's pods", { ovs, ipam, ovsMirrorConsumer }],
    ["ipam: is ignored by macvtap", { macvtap, ipam }],
    ["ipMasq: does nothing without addresses", { bridge: { ...bridge, ipMasq: true } }],
    ["has vlan and vlanTrunk", { bridge: { ...bridge, vlan: 3, vlanTrunk: [{ id: 4 }] } }],
    ["ipam: is required by the vlan plugin", { vlan: { ...macvlan, vlanId: 30 } }],
    ["routes: are ignored with dhcp", { macvlan, sbr: {}, ipam: { dhcp: {}, routes: [{ dst: "10.0.0.0/8" }] } }],
  ])("only warn: %s", (message, net) => {
    expect(findingsOf({ net })).toEqual({ problems: [], warnings: [expect.stringContaining(message)] });
  });

  it.each<[string, object]>([
    ["a virtual function on Open vSwitch", { ovs: { resourceName: "example.com/offloaded" } }],
    ["one hostLocal range on every node's ptp", { ptp: {}, ipam: local() }],
    ["a route on the link itself", { macvlan, ipam: { ...ipam, routes: [{ dst: "10.9.0.0/24", gw: "0.0.0.0" }] } }],
    ["ptp with whereabouts", { ptp: {}, ipam: routed }],
    ["a default route behind eth0's", { macvlan, ipam: { ...routed, routes: [{ dst: "0.0.0.0/0", priority: 200 }] } }],
  ])("accept %s", (_, net) => {
    expect(findingsOf({ net })).toEqual({ problems: [], warnings: [] });
  });
});

describe("between attachments", () => {
  it.each<[string, object, object]>([
    ["shares eno2 with a, but hostDevice or bond takes it away", { macvlan }, { bond }],
    ["shares br1 with a, but a bridge is Linux's or Open vSwitch's", { bridge }, { ovs: bridge }],
    ["gives out 10.56.0.1 to", { ovs: { ...ovs, vlan: 3 }, ipam }, { ovs: { ...ovs, vlan: 4 }, ipam }],
  ])("refuses: %s", (message, a, b) => {
    expect(findingsOf({ a, b }).problems).toEqual([expect.stringContaining(message)]);
  });

  it.each<[object, object, string[]]>([
    [{}, { ovs: { bridge: "br2" } }, ['b.ovs.bridge: is not the bridge of a, which also has the mirror "tap"']],
    [{}, { ovs }, []],
    [{ nodes: { w1: {} } }, { ovs: { bridge: "br2" }, nodes: { w2: {} } }, []],
  ])("warns of a mirror that spans two bridges of a node: %j %j", (a, b, warnings) => {
    const ovsMirrorProducer = { mirrors: [{ name: "tap", ingress: true }] };
    expect(findingsOf({ a: { ovs, ovsMirrorProducer, ...a }, b: { ovsMirrorConsumer, ...b } })).toEqual({
      problems: [],
      warnings: warnings.map((warning): unknown => expect.stringContaining(warning)),
    });
  });

  it("lets a macvlan hang off either kind of bridge, and a bond use the pod's names", () => {
    const [a, b] = [{ macvlan: { master: "br1" } }, { macvlan: { master: "br-lan" } }];
    const [c, d] = [{ macvlan: { master: "net1" } }, { bond: inner }];
    expect(findingsOf({ a, b, c, d, linux: { bridge }, open: { ovs } }).problems).toEqual([]);
  });
});

describe("a pod whose link is built on others", () => {
  const attachments = {
    both: { bond: inner },
    left: { macvlan },
    right: { macvlan: { master: "eno3" } },
  };
  const podWith = (names: string[], others: object = {}) =>
    findings({
      ...withAttachments({ ...attachments, ...others }),
      testPod: { networks: names.map((name) => ({ name })) },
    });

  it("needs those before it", () => {
    expect(podWith(["left", "right", "both"])).toEqual({ problems: [], warnings: [] });
    expect(podWith(["left", "both", "right"]).problems).toEqual([
      expect.stringContaining("networks[1]: both is built on the pod's net2, which no earlier entry makes"),
    ]);
  });

  it("may build on eth0", () => {
    const on = (master: string) => podWith(["top"], { top: { macvlan: { master, linkInContainer: true } } }).problems;
    expect([on("eth0"), on("net1")]).toEqual([[], [expect.stringContaining("top is built on the pod's net1")]]);
  });

  it("hears of a link that is too narrow for its bond, or that has an address", () => {
    expect(podWith(["left", "right", "both"], { left: { macvlan: { ...macvlan, mtu: 1400 }, ipam } })).toEqual({
      problems: [expect.stringContaining("has an MTU of 1500, and its link net1 only 1400")],
      warnings: [expect.stringContaining("networks[0]: gets an address that is of no use")],
    });
  });

  it("has the bond last in the test pod", () => {
    const { testPod } = toSpec({ ...withAttachments(attachments), testPod: {} });
    expect(testPod?.networks.map(({ name }) => name)).toEqual(["left", "right", "both"]);
  });
});

describe("the plan", () => {
  function planOf(net: MultusAttachmentArgs) {
    const { attachments, needs } = planMultus(withAttachments({ net }));
    const { config = "", resourceName } = attachments.net ?? {};
    const [plugin] = (JSON.parse(config) as { plugins: object[] }).plugins;
    return {
      plugin,
      resourceName,
      needs: needs.map(({ kind, subject, detail }) => [kind, subject, detail].join(" ").trim()),
    };
  }

  it("writes a bond's options in the plugin's own types, and keeps its NICs from being the node's uplink", () => {
    expect(planOf({ bond: { ...bond, allSlavesActive: true } })).toEqual({
      plugin: {
        type: "bond",
        mode: bond.mode,
        links: [{ name: "eno2" }, { name: "eno3" }],
        miimon: "100",
        allSlavesActive: 1,
      },
      needs: ["device eno2", "device eno3", "plugin bond"],
    });
  });

  it("writes the keys of ovs in snake case, and needs its bridge and its socket", () => {
    expect(planOf({ ovs: { ...ovs, socketFile: "unix:/run/ovs.sock", resourceName: "example.com/lan" } })).toEqual({
      plugin: { type: "ovs", ...ovs, socket_file: "unix:/run/ovs.sock" },
      resourceName: "example.com/lan",
      needs: ["ovs-bridge br-lan", "ovs-database /run/ovs.sock", "plugin ovs"],
    });
    expect(planOf({ ovs: { ...ovs, socketFile: "tcp:127.0.0.1:6640" } }).needs).toEqual([
      "ovs-bridge br-lan",
      "plugin ovs",
    ]);
  });

  it("needs a mirror's plugin beside that of ovs", () => {
    expect(planOf({ ovs, ovsMirrorConsumer }).needs).toContain("plugin ovs-mirror-consumer");
  });

  it("needs a link and a source that both know a route's metric", () => {
    const { needs } = planOf({
      ptp: {},
      ipam: { ...local(), routes: [{ dst: "10.0.0.0/8", priority: 5 }] },
      tuning: {},
    });
    expect(needs.filter((need) => need.startsWith("option"))).toEqual([
      "option host-local priority",
      "option ptp priority",
    ]);
  });
});
