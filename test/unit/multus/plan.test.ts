import { describe, expect, it } from "vitest";
import { formatFinding, specOrThrow } from "../../../packages/core/report";
import type { MultusAttachmentArgs, MultusAttachmentsArgs, MultusPodNetwork } from "../../../packages/multus/args";
import { checkMultus } from "../../../packages/multus/rules";
import { planMultus } from "../../../packages/multus/plan";
import {
  annotationsFor,
  checkAnnotationRequest,
  checkSelectorRequest,
  selectorFor,
} from "../../../packages/multus/plan/pod-networks";
import { checkAttachmentConfig } from "../../../packages/multus/rules/raw";
import { cluster, local, macvlan, raw, slice, withAttachments } from "./findings";

const specOf = (args: MultusAttachmentsArgs) => specOrThrow("test", checkMultus(args));

function pluginOf(net: MultusAttachmentArgs, rest: MultusAttachmentsArgs = {}): Record<string, unknown> {
  const config = planMultus({ ...withAttachments({ net }), ...rest }).attachments.net?.config ?? "";
  // What is generated must pass the rules for what is written by hand.
  expect(checkAttachmentConfig(config, { resourceName: net.sriov?.resourceName }).problems).toEqual([]);
  return (JSON.parse(config) as { plugins: [Record<string, unknown>] }).plugins[0];
}

describe("the configurations that the lab cannot run", () => {
  it("spells sriov's options as its plugin does", () => {
    const sriov = {
      resourceName: "example.com/fast",
      vlan: 5,
      maxTxRate: 100,
      spoofchk: false,
      trust: true,
      linkState: "auto",
    } as const;
    expect(pluginOf({ sriov })).toEqual({
      ...{ type: "sriov", vlan: 5, max_tx_rate: 100, spoofchk: "off", trust: "on", link_state: "auto" },
      capabilities: { mac: true },
    });
  });

  it("gives flannel the role's delegate", () => {
    expect(pluginOf({ flannel: { isDefaultGateway: true } })).toEqual({
      type: "flannel",
      delegate: { isDefaultGateway: true },
    });
  });

  it.each([
    { macvlan, ipam: cluster() },
    { raw: raw({ plugins: [{ type: "macvlan", ipam: { type: "whereabouts", range: "10.56.0.0/24" } }] }) },
  ])("leads whereabouts to its settings on k3s: %j", (net) => {
    expect(pluginOf(net, { distribution: "k3s" }).ipam).toMatchObject({
      configuration_path: "/var/lib/rancher/k3s/agent/etc/cni/net.d/whereabouts.d/whereabouts.conf",
    });
  });
});

describe("the plan", () => {
  const storage = { macvlan, ipam: local(), nodes: { w1: slice(10, 19), w2: { master: "enp3s0", ...slice(20, 29) } } };

  it("keeps the names of VLAN links, on which running pods depend", () => {
    expect(pluginOf({ macvlan: { master: "eno2", vlanId: 30 } }).master).toBe("eno2.30");
    const long = ["enx001122334455", "enx001122334456"].map(
      (master) => pluginOf({ macvlan: { master, vlanId: 4094 } }).master,
    );
    expect(long).toEqual(["vld3caa240.4094", "vl17c8dc30.4094"]);
  });

  it("changes no other node when one joins", () => {
    const before = planMultus(withAttachments({ storage }));
    const after = planMultus(
      withAttachments({ storage: { ...storage, nodes: { ...storage.nodes, w3: slice(30, 39) } } }),
    );
    expect([after.nodes.w1, after.nodes.w2]).toEqual([before.nodes.w1, before.nodes.w2]);
    expect(before.nodes.w3).toEqual({ labels: {}, configs: {}, needs: [] });
    expect(after.nodes.w3?.needs.map(({ subject }) => subject)).toEqual(["eno2", "host-local", "macvlan"]);
  });

  it("does not depend on the order of the args", () => {
    const reversed = (value: unknown): unknown =>
      typeof value === "object" && value !== null && !Array.isArray(value)
        ? Object.fromEntries(
            Object.entries(value)
              .reverse()
              .map(([key, child]) => [key, reversed(child)]),
          )
        : value;
    const args = withAttachments({ storage, a: { macvlan, tuning: { sysctl: { "net.a": "1", "net.b": "2" } } } });
    expect(JSON.stringify(planMultus(reversed(args) as typeof args))).toBe(JSON.stringify(planMultus(args)));
  });

  it("lists exactly the images that will run", () => {
    const attachments = { a: { raw: raw({ type: "ovs", ipam: { type: "whereabouts", range: "10.56.0.0/24" } }) } };
    const images = { registry: "example.com/mirror", busybox: "example.com/own:1" };
    expect(specOf({ version: "v4.3.0", flavor: "thick", attachments, images }).images).toEqual({
      multus: "example.com/mirror/k8snetworkplumbingwg/multus-cni:v4.3.0-thick",
      whereabouts: "example.com/mirror/k8snetworkplumbingwg/whereabouts:v0.9.2",
      busybox: "example.com/own:1",
    });
    expect(specOf({ install: false, verify: false, attachments, provide: { whereabouts: false } }).images).toEqual({});
  });
});

describe("what a pod asks for", () => {
  const spec = specOf({
    ...withAttachments({
      storage: { namespace: "apps", macvlan, ipam: cluster(undefined, { gateway: "10.56.0.1" }), nodes: { w1: {} } },
      fixed: { macvlan, ipam: { static: {} } },
      near: { bridge: { bridge: "br1" }, ipam: local("10.57.0.0/24"), sbr: {}, nodes: { w2: {} } },
      shared: { ipvlan: { master: "eno3" }, ipam: cluster("10.58.0.0/24", { gateway: "10.58.0.1" }) },
      card: { hostDevice: { device: "eno4" } },
    }),
    version: "4.2.1",
  });
  const { attachments } = spec;
  const mac = "02:00:00:00:00:01";

  it.each<[string, MultusPodNetwork[]]>([
    ['"storag" is not an attachment. Did you mean "storage"?', [{ name: "storag" }]],
    ['"constructor" is not an attachment', [{ name: "constructor" }]],
    ['"eth0" is in every pod already', [{ name: "storage", interface: "eth0" }]],
    ['"net2" is also the interface of storage', [{ name: "storage", interface: "net2" }, { name: "card" }]],
    ["ips: is required", [{ name: "fixed" }]],
    ["ips: would be ignored by storage", [{ name: "storage", ips: ["10.56.0.5/24"] }]],
    ["is not an address with a prefix length", [{ name: "fixed", ips: ["10.56.0.5"] }]],
    ["is not in the range of near", [{ name: "near", ips: ["10.56.0.5/24"] }]],
    ["ipvlan shares the NIC's", [{ name: "shared", mac }]],
    ["Add tuning: {} to it", [{ name: "card", mac }]],
    ["is not on the subnet of storage", [{ name: "storage", defaultRoute: ["10.57.0.1"] }]],
    ["is a router, but a pod could be given", [{ name: "storage", defaultRoute: ["10.56.0.254"] }]],
    ["does not go with the sbr", [{ name: "near", defaultRoute: ["10.57.0.1"] }]],
    [
      "Multus takes one",
      [
        { name: "storage", defaultRoute: ["10.56.0.1"] },
        { name: "shared", defaultRoute: ["10.58.0.1"] },
      ],
    ],
    ["no node has all of storage and near", [{ name: "storage" }, { name: "near" }]],
  ])("refuses: %s", (message, networks) => {
    expect(checkAnnotationRequest(networks, spec).problems.map(formatFinding)).toEqual([
      expect.stringContaining(message),
    ]);
  });

  it("names the attachment's namespace, so that the pod may be in another", () => {
    expect(annotationsFor([{ name: "storage", interface: "san0" }], attachments)).toEqual({
      "k8s.v1.cni.cncf.io/networks": '[{"name":"storage","namespace":"apps","interface":"san0"}]',
    });
  });

  it("spells a default route as Multus reads it", () => {
    expect(Object.values(annotationsFor([{ name: "storage", defaultRoute: ["10.56.0.1"] }], attachments))).toEqual([
      '[{"name":"storage","namespace":"apps","default-route":["10.56.0.1"]}]',
    ]);
  });

  it("selects only by the attachments that are limited", () => {
    expect(selectorFor(["storage", "fixed"], attachments)).toEqual({ "apps.multus.podnet/storage": "true" });
    expect(checkSelectorRequest(["storage", "near", "nope"], attachments).problems).toHaveLength(2);
  });
});
