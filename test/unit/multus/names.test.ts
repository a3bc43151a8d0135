// What an attachment is called in the cluster and by the plugins, and how it is taken over.
import { describe, expect, it } from "vitest";
import { formatFinding, Report } from "../../../packages/core/report";
import { type MultusAttachmentArgs, planMultus } from "../../../packages/multus";
import { checkAdopted, fieldManager, type LiveDefinition } from "../../../packages/multus/rules/take-over";
import { cluster, findingsOf, local, macvlan, raw, withAttachments } from "./findings";

const planOf = (attachments: Record<string, MultusAttachmentArgs>) => planMultus(withAttachments(attachments));
const configOf = (lan: MultusAttachmentArgs) => JSON.parse(planOf({ lan }).attachments.lan?.config ?? "") as unknown;
const perNode = { macvlan, nodes: { w1: { master: "eno3" } } };

describe("an attachment's names", () => {
  it("reach the node's label and its file", () => {
    const { labels, configs } = planOf({ lan: { ...perNode, objectName: "vlan.30" } }).nodes.w1 ?? {};
    expect(labels).toEqual({ "default.multus.podnet/vlan.30": "true" });
    expect(JSON.parse(configs?.["vlan.30"] ?? "")).toMatchObject({ name: "vlan.30" });
  });

  it.each<[object, RegExp]>([
    [{ a: { macvlan }, b: { macvlan, objectName: "a" } }, /^attachments.b: is the object "default\/a", and so is a/],
    [{ a: perNode, b: { ...perNode, objectName: "a", namespace: "shop" } }, /^attachments.b.nodes.w1: needs a file/],
    [{ a: { ...perNode, cniNetworkName: "b" } }, /^attachments.a.cniNetworkName: would hide/],
    [{ a: { ...perNode, objectName: "a".repeat(64) } }, /^attachments.a.objectName: is too long/],
    [{ a: { raw: raw({ type: "acme" }), cniNetworkName: "b" } }, /cniNetworkName: does not go with raw/],
    [{ a: { macvlan, annotations: { "k8s.v1.cni.cncf.io/resourceName": "a.b/c" } } }, /is the link's resourceName/],
    [{ a: { macvlan, tuning: {}, cniVersion: "0.2.0" } }, /cniVersion: is 0.2.0, which has no chained plugins/],
  ])("are refused in %j", (attachments, problem) => {
    expect(findingsOf(attachments).problems).toEqual([expect.stringMatching(problem)]);
  });

  it("decide whether two bridges share host-local's record, and so may share its range", () => {
    const a = { bridge: { bridge: "br1" }, ipam: local() };
    expect(findingsOf({ a, b: { ...a, cniNetworkName: "a" } }).problems).toEqual([]);
    expect(findingsOf({ a, b: a }).problems).toEqual([expect.stringContaining("and so does a")]);
  });
});

it("declares only the capabilities that are listed, and mac on tuning", () => {
  expect(configOf({ macvlan, ipam: { static: {} }, tuning: {}, capabilities: ["mac", "deviceID"] })).toMatchObject({
    plugins: [{ capabilities: { deviceID: true } }, { capabilities: { mac: true } }],
  });
  expect(JSON.stringify(configOf({ macvlan, ipam: { static: {} }, capabilities: [] }))).not.toContain("capabilities");
});

it("points an adopted attachment to no other settings of whereabouts than it has", () => {
  const { attachments } = planMultus({
    install: false,
    distribution: "k3s",
    provide: { whereabouts: false },
    attachments: { old: { macvlan, ipam: cluster(), adopt: true }, young: { macvlan, ipam: cluster() } },
  });
  expect(attachments.old?.config).not.toContain("configuration_path");
  expect(attachments.young?.config).toContain("configuration_path");
});

describe("a take-over", () => {
  const wanted = { name: "lan", namespace: "default", ...raw({ type: "macvlan", master: "eno2" }) };
  function findings(live: LiveDefinition, more: object = {}) {
    const report = new Report();
    checkAdopted({ ...wanted, ...more }, live, report);
    return [report.problems, report.warnings].map((found) => found.map(formatFinding).join());
  }
  const other = { spec: raw({ type: "macvlan", master: "eno3" }) };

  it("passes another spelling", () => {
    const spec = raw({ name: "lan", plugins: [{ master: "eno2", type: "macvlan", ipam: {} }] });
    expect(findings({ spec })).toEqual(["", ""]);
  });

  it("names the keys that differ, and not their values", () => {
    const [problem] = findings(other, { labels: { site: "office" } });
    expect(problem).toContain("in plugins[0].master and the label site.");
    expect(problem).not.toContain("eno");
  });

  it("refuses to lose a resource", () => {
    const metadata = { annotations: { "k8s.v1.cni.cncf.io/resourceName": "a.b/c" } };
    expect(findings({ metadata, spec: wanted })[0]).toContain("the annotation k8s.v1.cni.cncf.io/resourceName");
  });

  it("mends what is broken, with a warning", () => {
    expect(findings({ spec: { config: '{"type": ' } })).toEqual(["", expect.stringContaining("is overwritten")]);
  });

  it("compares only once", () => {
    expect(findings({ ...other, metadata: { managedFields: [{ manager: fieldManager }] } })).toEqual(["", ""]);
  });
});
