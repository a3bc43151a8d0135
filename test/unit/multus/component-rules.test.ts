import { output } from "@pulumi/pulumi";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { withValueAt } from "../../../packages/core/shape";
import { checkMultus } from "../../../packages/multus/rules";
import { planFromSpec, planMultus } from "../../../packages/multus/plan";
import { cluster, findings, findingsOf, local, macvlan, raw, slice, withAttachments } from "./findings";

const version = "4.3.0";
const onVlan = (vlanId: number) => ({ ...macvlan, vlanId });

describe("the component's own args", () => {
  it.each<[string, object]>([
    ["version: is required", {}],
    ['"3.9.3" is not a supported release', { version: "3.9.3" }],
    ['"latest" is not a supported release', { version: "latest" }],
    ["version: must be a plain value", { version: output(version) }],
    ["namespaceIsolation: has no effect with install: false", { install: false, namespaceIsolation: true }],
    ["globalNamespaces: has no effect without isolation", { version, globalNamespaces: ["apps"] }],
    ["globalNamespaces: is empty", { version, namespaceIsolation: true, globalNamespaces: [] }],
    ["is not the name of a primary network's file", { version, primaryConfigFile: "00-multus.conf" }],
    ["this name is not a DNS label", { version, attachments: { "vlan.30": { macvlan } } }],
    ["is also the host of b", { version, nodes: { a: { host: "192.0.2.1" }, b: { host: "192.0.2.1" } } }],
    [
      "overlaps 10.0.0.0/8 of reservedCidrs",
      { version, reservedCidrs: ["10.0.0.0/8"], attachments: { a: { macvlan, ipam: cluster() } } },
    ],
    ['testPod.networks[0].name: "b" is not an attachment', { version, testPod: { networks: [{ name: "b" }] } }],
    [
      'testPod.node: "w2" lacks',
      { version, attachments: { a: { macvlan, nodes: { w1: {} } } }, testPod: { node: "w2" } },
    ],
    [
      "is isolated from a",
      { version, namespaceIsolation: true, attachments: { a: { macvlan, namespace: "x" } }, testPod: {} },
    ],
  ])("%s", (message, args) => {
    expect(findings(args).problems).toEqual([expect.stringContaining(message)]);
  });

  it("lists every problem in one error, the overlaps too", () => {
    const args = {
      attachments: {
        a: { macvlan: { ...macvlan, mtu: "big" }, ipam: cluster() },
        b: { ipvlan: macvlan, ipam: cluster("10.56.0.128/25") },
      },
    };
    expect(() => planMultus(args as never)).toThrow(
      /4 problems[^]*mtu[^]*version[^]*never both[^]*10\.56\.0\.129 to 10\.56\.0\.254/,
    );
  });
});

describe("between attachments", () => {
  const fixed = { static: { addresses: [{ address: "10.56.0.5/24" }] } };
  const ipam = cluster("10.57.0.0/24");

  it.each<[string, object, object]>([
    ["gives out 10.56.0.1 to 10.56.0.254", { macvlan, ipam: cluster() }, { macvlan: onVlan(3), ipam: cluster() }],
    ["gives out 10.56.0.5,", { macvlan, ipam: cluster() }, { macvlan, ipam: fixed }],
    ["gives out fd00::1 to", { macvlan, ipam: cluster("fd00::/48") }, { macvlan, ipam: cluster("fd00::/64") }],
    ["gives out", { macvlan, ipam: cluster() }, { macvlan, ipam: cluster(undefined, { networkName: "b" }) }],
    ["gives out", { bridge: { bridge: "a" }, ipam: local() }, { bridge: { bridge: "b" }, ipam: local() }],
    [
      "gives out",
      { macvlan, ipam: cluster() },
      {
        raw: raw({ type: "macvlan", ...macvlan, ipam: { type: "host-local", subnet: "10.56.0.0/28" } }),
        nodes: { w1: {} },
      },
    ],
    ["have one mode", { ipvlan: macvlan, ipam: cluster() }, { ipvlan: { ...macvlan, mode: "l3" }, ipam }],
    ["a passthru macvlan", { macvlan }, { macvlan: { ...macvlan, mode: "passthru" } }],
    ["hostDevice or bond takes it away", { macvlan: onVlan(3) }, { hostDevice: { device: "eno2" } }],
    ["needs that VLAN for itself", { macvlan: onVlan(3) }, { vlan: onVlan(3), ipam }],
    ["shares eno2 on w2", { macvlan: {}, nodes: { w1: { master: "x" }, w2: macvlan } }, { ipvlan: macvlan, ipam }],
  ])("refuses: %s", (message, a, b) => {
    expect(findingsOf({ a, b }).problems).toEqual([expect.stringContaining(message)]);
  });

  it.each<[string, object, object]>([
    ["one network in two namespaces", { macvlan, ipam: cluster() }, { macvlan, ipam: cluster(), namespace: "b" }],
    [
      "two VLANs with a record each",
      { macvlan, ipam: cluster() },
      { macvlan: onVlan(3), ipam: cluster(undefined, { networkName: "b" }) },
    ],
    [
      "a fixed address that the range excludes",
      { macvlan, ipam: cluster(undefined, { exclude: ["10.56.0.0/28"] }) },
      { macvlan, ipam: fixed },
    ],
    ["macvlan and ipvlan on two VLANs", { macvlan: onVlan(3) }, { ipvlan: onVlan(4), ipam }],
    ["macvlan and ipvlan on two nodes", { macvlan, nodes: { w1: {} } }, { ipvlan: macvlan, ipam, nodes: { w2: {} } }],
  ])("accepts %s", (_, a, b) => {
    expect(findingsOf({ a, b }).problems).toEqual([]);
  });
});

describe("properties", () => {
  const run = { seed: 6, numRuns: 300 };

  it("accepts the nodes' slices exactly if no address is in two", () => {
    const bounds = fc.tuple(fc.integer({ min: 2, max: 40 }), fc.integer({ min: 0, max: 8 }));
    fc.assert(
      fc.property(fc.array(bounds, { minLength: 3, maxLength: 3 }), (slices) => {
        const nodes = Object.fromEntries(slices.map(([first, more], i) => [`w${i + 1}`, slice(first, first + more)]));
        const addresses = slices.flatMap(([first, more]) => Array.from({ length: more + 1 }, (_, i) => first + i));
        const { problems } = findingsOf({ net: { macvlan, ipam: local(), nodes } });
        expect(problems.length === 0).toBe(new Set(addresses).size === addresses.length);
      }),
      run,
    );
  });

  it("answers any value in any place with a problem or a plan, never a crash", () => {
    const args = {
      ...withAttachments({
        a: { macvlan: onVlan(3), ipam: { ...local(), routes: [{ dst: "10.9.0.0/16" }] }, nodes: { w1: slice(10, 19) } },
        b: { bridge: { bridge: "b", vlanTrunk: [{ id: 3 }] }, tuning: { sysctl: { "net.a": "1" } } },
        c: {
          ipvlan: {},
          ipam: { whereabouts: { ranges: [{ range: "fd00::/64", exclude: ["fd00::/120"] }] } },
          sbr: { gateways: ["fd00::1"] },
        },
        d: { raw: raw({ type: "ovs" }) },
        e: { sriov: { deviceID: "0000:3d:00.1" }, ipam: { static: { addresses: [{ address: "10.8.0.5/24" }] } } },
        f: { macvlan, ipam: { dhcp: { request: [{ skipDefault: true }] } } },
      }),
      version: "4.2.1",
      reservedCidrs: ["172.16.0.0/12"],
      testPod: { networks: [{ name: "e", ips: ["10.8.0.6/24"], defaultRoute: ["10.8.0.1"] }] },
    };
    const pathsIn = (value: unknown): (string | number)[][] =>
      typeof value === "object" && value !== null
        ? Object.entries(value).flatMap(([key, child]) =>
            [[], ...pathsIn(child)].map((rest) => [Array.isArray(value) ? Number(key) : key, ...rest]),
          )
        : [];
    expect(findings(args).problems).toEqual([]);
    for (const path of pathsIn(args)) {
      for (const value of [undefined, null, "x", 7, true, [], [null], {}]) {
        const { report, spec } = checkMultus(withValueAt(args, path, value) as never);
        expect(spec ? planFromSpec(spec).needs : report.problems).toBeInstanceOf(Array);
      }
    }
  });
});
