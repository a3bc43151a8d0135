import { describe, expect, it } from "vitest";
import type { ContivNetworkArgs } from "../../../packages/contiv/args";
import { planContiv } from "../../../packages/contiv/plan";
import { configOf, type Outcome } from "../../support/podnet";
import { current, importCluster, importVars, old } from "./samples";

describe("importing Contiv", () => {
  const contiv = { kube_network_plugin: "contiv" };
  const objectsOf = (outcome: Outcome) =>
    Object.fromEntries(
      planContiv(configOf(outcome).contiv as unknown as ContivNetworkArgs).objects.map(({ id, body }) => [id, body]),
    );

  it("makes the role's two networks by default", async () => {
    const imported = await importCluster(old, contiv);
    expect(objectsOf(imported)).toMatchObject({
      "networks/default:contivh1": { subnet: "10.233.128.0/18", nwType: "infra" },
      "networks/default:default-net": { subnet: "10.233.64.0/18", gateway: "10.233.64.1", pktTag: 10 },
    });
    expect(configOf(imported).contiv).toMatchObject({ nodes: { m1: { controlPlane: true, address: "192.0.2.10" } } });
    expect(imported.err).toContain("a running Contiv is not taken over");
  });

  it("carries networks, tenants and leaf switches, with the role's VXLAN default", async () => {
    const contiv_networks = [
      {
        name: "default-net",
        subnet: "{{ kube_pods_subnet }}",
        gateway: "{{ kube_pods_subnet|ipaddr(1) }}",
        pkt_tag: "10",
      },
      { name: "blue", subnet: "10.240.0.0/24", gateway: "10.240.0.1", tenant: "t1", encap: "VLAN", pkt_tag: 30 },
      { name: "blue", subnet: "10.241.0.0/24", gateway: "10.241.0.1" },
    ];
    const vlan = { contiv_net_mode: "vlan", contiv_vlan_interface: "eno2", contiv_netmaster_loglevel: "INFO" };
    const leaf = (n: number) => ({ contiv: { router_ip: `198.51.100.${n}/24`, neighbor: "198.51.100.1" } });
    const shared = {
      ...contiv,
      ...vlan,
      contiv_networks,
      contiv_peer_with_uplink_leaf: true,
      contiv_global_as: "65010",
    };
    const imported = await importCluster(old, shared, { m1: leaf(10), a1: leaf(21), a2: leaf(22) });
    expect(objectsOf(imported)).toMatchObject({
      "networks/default:default-net": { gateway: "10.233.64.1", encap: "vxlan" },
      "networks/t1:blue": { subnet: "10.240.0.0/24", encap: "vlan", pktTag: 30 },
      "networks/default:blue": { subnet: "10.241.0.0/24", encap: "vxlan" },
      "Bgps/a1": { routerip: "198.51.100.21/24", as: "65010", "neighbor-as": "500" },
    });
    expect(imported.err).toContain("contiv_networks[0].gateway: is a template");
  });

  it("needs hosts", async () => {
    expect((await importVars("contiv_fwd_mode: routing\n")).err).toContain("Contiv needs the hosts of kube-master");
  });
});

describe("importing Multus", () => {
  it("keeps the macvlan network, with addresses that are unique across nodes", async () => {
    const range = {
      macvlan_range_start: "10.56.0.100",
      macvlan_range_end: "10.56.0.199",
      macvlan_gateway: "10.56.0.1",
    };
    const vars = { macvlan_master: "eth2", macvlan_subnet: "10.56.0.0/24", ...range, multus_commit: "abc" };
    const imported = await importCluster({ "kube-master": ["m1"], "kube-node": ["a1", "a2"] }, vars);
    expect(Object.keys(configOf(imported))).toEqual(["multus"]);
    expect(configOf(imported).multus?.attachments).toEqual({
      "macvlan-networkobj": {
        macvlan: { master: "eth2", mode: "vepa" },
        ipam: {
          whereabouts: {
            range: "10.56.0.0/24",
            rangeStart: "10.56.0.100",
            rangeEnd: "10.56.0.199",
            gateway: "10.56.0.1",
          },
          routes: [{ dst: "0.0.0.0/0" }],
        },
      },
    });
    expect(imported.err).toContain("multus_commit: no arg stands for it");
  });

  it("leaves Kubespray's Multus running, or installs it after the primary network", async () => {
    const vars = { kube_network_plugin_multus: "yes", multus_namespace_isolation: true };
    expect(configOf(await importCluster(current, vars)).multus).toMatchObject({ install: false });
    expect(configOf(await importCluster(current, vars, {}, "--no-adopt")).multus).toMatchObject({
      version: "4.2.2",
      namespaceIsolation: true,
    });
    expect((await importCluster(current, vars, {}, "-f", "ts")).out).toMatch(
      /const calico = new [^]*\{ dependsOn: \[calico\] \}\);\n$/,
    );
  });
});
