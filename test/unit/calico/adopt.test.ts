import { describe, expect, test } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { checkAdoptedDaemonSet } from "../../../packages/calico/live/daemon-set";
import { withForeignEntries } from "../../../packages/calico/live/foreign-entries";
import { checkAdoptedObject, checkAdoptedPool, fieldManager } from "../../../packages/calico/live/objects";
import { Report } from "../../../packages/core/report";
import { type AgentOptions, kubesprayAgent } from "../../engine/calico/kubespray";
import { base, linesOf, planOf } from "./args";

const takenOver = { managedFields: [{ manager: fieldManager }] };

describe("Kubespray's calico-node", () => {
  function compare(live: AgentOptions, changes: Partial<CalicoNetworkArgs> = {}) {
    const report = new Report();
    const { spec } = planOf({ version: "3.31.7", adopt: true, ...changes });
    return { emptied: checkAdoptedDaemonSet(kubesprayAgent(live), spec, report), ...linesOf(report) };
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
  });

  test.each<[object, string, number]>([
    [{ cidr: "10.233.64.0/19" }, "cidr: cannot change from 10.233.64.0/19", 1],
    [{ blockSize: 24 }, "blockSize: cannot change from 24 to 26", 1],
    [{ vxlanMode: "CrossSubnet" }, "encapsulation: is vxlan, but the live pool has vxlanCrossSubnet", 0],
    [{ vxlanMode: undefined }, "the live pool has none", 0],
  ])("with %j is refused", (spec, expected, problemsOnceTakenOver) => {
    expect(compare(spec).problems).toEqual([expect.stringContaining(expected)]);
    expect(compare(spec, takenOver).problems).toHaveLength(problemsOnceTakenOver);
  });

  test("shows any other difference, which the preview of a patch would not", () => {
    expect(compare({ natOutgoing: undefined }).warnings).toEqual([
      "adopt: changes natOutgoing of the IPPool default-pool from false to true.",
    ]);
  });
});

test("a take-over neither turns the mesh on nor WireGuard off", () => {
  const { bgpConfiguration, felixConfiguration } = planOf({ adopt: true });
  const report = new Report();
  const live = { spec: { nodeToNodeMeshEnabled: false, wireguardEnabled: true } };
  for (const object of [bgpConfiguration, felixConfiguration]) if (object) checkAdoptedObject(object, live, report);
  expect(report.problems.map(({ path }) => path)).toEqual(["bgp.nodeMesh", "wireguard"]);
});
