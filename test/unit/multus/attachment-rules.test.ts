import { describe, expect, it } from "vitest";
import { cluster, findingsOf, local, macvlan, raw, slice } from "./findings";

const bridge = { bridge: "br1" };
const sriov = { resourceName: "example.com/fast" };
const ipam = cluster();
const upper = cluster(undefined, { rangeStart: "10.56.0.10" });
const dualStack = (gateway: string) => ({
  whereabouts: {
    ranges: [
      { range: "10.56.0.0/24", rangeStart: "10.56.0.10", gateway },
      { range: "fd00:56::/64", rangeStart: "fd00:56::10" },
    ],
  },
});
const via = (gw: string) => ({ routes: [{ dst: "10.0.0.0/8", gw }] });
const routed = (...routes: object[]) => ({ macvlan, ipam: { ...ipam, routes } });
const ranged = (rest: object) => ({ macvlan, ipam: cluster("10.56.0.0/24", rest) });

describe("one mistake in an attachment gives one problem", () => {
  it.each<[string, object]>([
    ["net: needs one of macvlan, ipvlan", { ipam }],
    ["net: has macvlan and bridge", { macvlan, bridge }],
    ['macvlan.mastr: is not a known key. Did you mean "master"?', { macvlan: { mastr: "eno2" } }],
    ['net.macvlan: "eno2" has the wrong type', { macvlan: "eno2" }],
    ['mode: "l2" is not a choice', { macvlan: { mode: "l2" } }],
    ['master: "eno2; reboot" is not an interface name', { macvlan: { master: "eno2; reboot" } }],
    ["vlanId: 4095 is out of range", { macvlan: { ...macvlan, vlanId: 4095 } }],
    ["master: is required with vlanId", { macvlan: { vlanId: 30 } }],
    ["master: is required with vlanId", { vlan: { vlanId: 30 }, ipam, nodes: { w1: { master: "a" }, w2: {} } }],
    ["vlanId: makes a link on the node", { macvlan: { master: "net1", vlanId: 3, linkInContainer: true } }],
    ["is not a unicast MAC", { macvlan: { mac: "01:00:5e:00:00:01" } }],
    ["mtu: 1200 is too small for IPv6", { macvlan: { mtu: 1200 }, ipam: cluster("fd00:56::/64") }],
    ["ipam: is required by ipvlan", { ipvlan: {} }],
    ["dhcp: cannot tell ipvlan's pods apart", { ipvlan: {}, ipam: { dhcp: {} } }],
    ["tuning.mac: cannot be set on ipvlan", { ipvlan: {}, ipam, tuning: { mac: "02:00:00:00:00:01" } }],
    ["bridge.bridge: is required", { bridge: {} }],
    ["vlanQoS: is a part of the VLAN tag", { sriov: { ...sriov, vlanQoS: 0 } }],
    ["vlanProto: is a part of the VLAN tag", { sriov: { ...sriov, vlanProto: "802.1q" } }],
    ["has hairpinMode and promiscMode", { bridge: { ...bridge, hairpinMode: true, promiscMode: true } }],
    ["leaves no interface", { bridge: { ...bridge, disableContainerInterface: true }, ipam }],
    ["would give a pod 10.56.0.1, which the bridge takes", { bridge: { ...bridge, isGateway: true }, ipam }],
    ["vlanTrunk[0]: names no VLANs", { bridge: { ...bridge, vlanTrunk: [{ minID: 4 }] } }],
    ["runs from 9 down to 4", { bridge: { ...bridge, vlanTrunk: [{ minID: 9, maxID: 4 }] } }],
    ["hostDevice: needs one of", { hostDevice: {} }],
    ["has device and pciBusID", { hostDevice: { device: "eno3", pciBusID: "0000:3d:00.1" } }],
    ["device: is required", { hostDevice: {}, nodes: { w1: { master: "eno3" }, w2: {} } }],
    ["is not a device's folder", { hostDevice: { kernelpath: "/sys/class/net/eno3" } }],
    ["sriov: needs one of resourceName or deviceID", { sriov: {} }],
    ["vlanQoS: is a part of the VLAN tag", { sriov: { ...sriov, vlanQoS: 3 } }],
    ["vlanProto: is a part of the VLAN tag", { sriov: { ...sriov, vlan: 0, vlanProto: "802.1ad" } }],
    ["minTxRate: is above maxTxRate", { sriov: { ...sriov, minTxRate: 200, maxTxRate: 100 } }],
    ["ipam: does not go with flannel", { flannel: {}, ipam }],
    ["is not a network sysctl", { macvlan, tuning: { sysctl: { "kernel.panic": "1" } } }],
    ["is the same setting as", { macvlan, tuning: { sysctl: { "net.core.a": "1", "net/core/a": "2" } } }],
    ["sbr: routes by the interface's address", { macvlan, sbr: {} }],
    ["second gateway of its family", { macvlan, ipam: upper, sbr: { gateways: ["10.56.0.1", "10.56.0.2"] } }],
    ["ipam: needs one of", { macvlan, ipam: {} }],
    ["has whereabouts and static", { macvlan, ipam: { ...ipam, static: {} } }],
    ["whereabouts.range: is required", { macvlan, ipam: { whereabouts: {} } }],
    ["range: 7 has the wrong type", { macvlan, ipam: { whereabouts: { range: 7 } } }],
    ["Did you mean 10.56.0.0/24?", { macvlan, ipam: cluster("10.56.0.1/24") }],
    ["has no room for pods", { bridge, ipam: local("10.56.0.0/31") }],
    ["overlaps the multicast range", { macvlan, ipam: cluster("239.0.0.0/24") }],
    ['range_start: is not a known key. Did you mean "rangeStart"?', ranged({ range_start: "10.56.0.9" })],
    ['rangeEnd: "10.57.0.9" is outside 10.56.0.0/24', ranged({ rangeEnd: "10.57.0.9" })],
    ['gateway: "fd00::1" is outside', ranged({ gateway: "fd00::1" })],
    ["is the network or broadcast address", ranged({ gateway: "10.56.0.255" })],
    ["comes after rangeEnd", ranged({ rangeStart: "10.56.0.9", rangeEnd: "10.56.0.8" })],
    ['exclude[0]: "10.9.0.0/28" is outside', ranged({ exclude: ["10.9.0.0/28"] })],
    ["has no address left", ranged({ exclude: ["10.56.0.0/25", "10.56.0.128/25"] })],
    ["has no address left", { bridge, ipam: local("10.56.0.0/24", { rangeEnd: "10.56.0.1" }) }],
    ["range: does not go with ranges", ranged({ ranges: [{ range: "fd00::/64" }] })],
    ["need a controller", ranged({ nodeSliceSize: "/28" })],
    [
      "overlaps entry 0",
      { bridge, ipam: { hostLocal: { ranges: [{ subnet: "10.1.0.0/16" }, { subnet: "10.1.2.0/24" }] } } },
    ],
    [
      "is not an address with a prefix length",
      { macvlan, ipam: { static: { addresses: [{ address: "10.56.0.5" }] } } },
    ],
    ["is IPv6, and pods get no such address", routed({ dst: "fd00::/8" })],
    ["gw: is IPv6, but dst is IPv4", routed({ dst: "10.0.0.0/8", gw: "fd00::1" })],
    ["is not on the attachment's subnet", routed({ dst: "10.0.0.0/8", gw: "10.57.0.1" })],
    ['gw: "10.56.0.1" is a router, but a pod', { macvlan, ipam: { ...ipam, ...via("10.56.0.1") } }],
    ['gw: "10.56.0.254" is a router', { bridge, ipam: { ...local(), ...via("10.56.0.254") } }],
    ['gateways[0]: "10.56.0.1" is a router', { macvlan, ipam, sbr: { gateways: ["10.56.0.1"] } }],
    ["gateway: is not the bridge's address", { bridge: { ...bridge, isGateway: true }, ipam: dualStack("10.56.0.9") }],
    ["nodes: is empty", { macvlan, nodes: {} }],
    ["master: is for macvlan", { bridge, nodes: { w1: { master: "eno2" } } }],
    ["overrides ipam.hostLocal", { macvlan, ipam, nodes: { w1: slice(10, 19) } }],
    ['needs a file of its own, which goes over SSH. Did you mean "w1"?', { macvlan, nodes: { w11: { master: "a" } } }],
    ["nodes.w2.hostLocal.rangeEnd", { macvlan, ipam: local(), nodes: { w1: slice(10, 19), w2: slice(20, 255) } }],
    ["ipam: does not go with raw", { raw: raw({ type: "ovs" }), ipam }],
  ])("%s", (message, net) => {
    expect(findingsOf({ net }).problems).toEqual([expect.stringContaining(message)]);
  });
});

describe("what is sound draws no finding", () => {
  it.each<[string, object]>([
    ["a macvlan with no address", { macvlan: {} }],
    ["a router's link-local address", { macvlan, ipam: cluster("fd00:56::/64", { gateway: "fe80::1" }) }],
    [
      "a link-local router in a route",
      { bridge, ipam: { ...local("fd00:56::/64"), routes: [{ dst: "fd00::/8", gw: "fe80::1" }] } },
    ],
    ["the defaults of a VLAN tag beside no tag", { sriov: { ...sriov, vlan: 0, vlanQoS: 0, vlanProto: "802.1q" } }],
    ["one range on a bridge of each node", { bridge, ipam: local() }],
    [
      "a bridge that is the gateway",
      { bridge: { ...bridge, isGateway: true }, ipam: cluster(undefined, { gateway: "10.56.0.1" }) },
    ],
    ["host-local on one node", { macvlan, ipam: local(), nodes: { w1: {} } }],
    ["a slice for each node", { macvlan, ipam: local(), nodes: { w1: slice(10, 19), w2: slice(20, 29) } }],
    [
      "a subnet for each node",
      { macvlan, ipam: { hostLocal: {} }, nodes: { w1: local("10.1.0.0/24"), w2: local("10.2.0.0/24") } },
    ],
    ["a router below the range", { macvlan, ipam: { ...upper, ...via("10.56.0.1") } }],
    ["a router at host-local's own gateway", { bridge, ipam: { ...local(), ...via("10.56.0.1") } }],
    [
      "a router outside every node's slice",
      { macvlan, ipam: { ...local(), ...via("10.56.0.254") }, nodes: { w1: slice(10, 19), w2: slice(20, 29) } },
    ],
    [
      "a dual-stack bridge that is the gateway",
      { bridge: { ...bridge, isGateway: true }, ipam: dualStack("10.56.0.1") },
    ],
    ["a dual-stack sbr with routes", { macvlan, ipam: { ...dualStack("10.56.0.1"), ...via("10.56.0.1") }, sbr: {} }],
    ["a NIC for each node", { macvlan: { vlanId: 30 }, nodes: { w1: { master: "a" }, w2: { master: "b" } } }],
    ["a default route in the table of sbr", { ...routed({ dst: "0.0.0.0/0" }), sbr: {} }],
  ])("%s", (_, net) => {
    expect(findingsOf({ net })).toEqual({ problems: [], warnings: [] });
  });
});

describe("what is legal but risky draws a warning", () => {
  it.each<[string, object]>([
    ["host-local refuses from release 1.10", { bridge, ipam: local("fd00:56::/64", { gateway: "fe80::1" }) }],
    ["needs a switch that reflects frames", { macvlan: { mode: "vepa" } }],
    ["suits exactly one", { macvlan: { mac: "02:00:00:00:00:01" } }],
    ["suit exactly one", { macvlan, ipam: { static: { addresses: [{ address: "10.56.0.5/24" }] } } }],
    ["the primary network's bridge", { bridge: { bridge: "cni0" } }],
    ["gets a rule, but no routes", { macvlan, ipam, sbr: { table: 7 } }],
    ["sbr: gets no gateway", { macvlan, ipam: dualStack("10.56.0.1"), sbr: {} }],
    ["gives its addresses out twice", { flannel: {} }],
    ["is not among the component's nodes", { macvlan, nodes: { other: {} } }],
  ])("%s", (message, net) => {
    expect(findingsOf({ net })).toEqual({ problems: [], warnings: [expect.stringContaining(message)] });
  });
});
