import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { CalicoNetworkArgs, CalicoPolicyArgs } from "../../../packages/calico/args";
import { tables } from "../../../packages/calico/insights/tables";
import { planFromSpec } from "../../../packages/calico/plan";
import { checkAdoptedEntry } from "../../../packages/calico/rules/live/policies";
import { fieldManager, type ManagedFields } from "../../../packages/calico/rules/live/objects";
import { checkCalicoObject } from "../../../packages/calico/rules/upstream/objects";
import { isRecord } from "../../../packages/core/records";
import { formatPath, Report } from "../../../packages/core/report";
import { everyPolicyFeature } from "../../support/calico/policies";
import { findings, linesOf, onEtcd, planOf } from "./args";
import { anyPolicy } from "./policy-samples";

const planned = (db: CalicoPolicyArgs, more: Partial<CalicoNetworkArgs> = {}) =>
  planOf({ policies: { db }, ...more }).policies[0];

test("leaves the spec as it was for args that have none of these", () => {
  const empty = { policies: {}, networkSets: {}, tiers: {}, reservations: {} };
  expect(Object.keys(planOf(empty).spec).filter((key) => key in empty)).toEqual([]);
});

test("has a table for each of these that the args use", () => {
  const { policies, tiers } = tables(planOf({ policies: { db: { tier: "edge" } } }).spec);
  expect(policies).toEqual({ db: { objectName: "edge.db", tier: "edge", selector: "all()", types: ["ingress"] } });
  expect(tiers).toBeUndefined();
});

test("writes a rule in Calico's spelling", () => {
  const source = { nets: ["192.0.2.1", "192.0.2.1/32"], serviceAccounts: { names: ["a", "a"] } };
  const destination = { ports: ["5432", "1:2", "sql"] };
  const rule = { protocol: "sctp", notProtocol: "47", source, destination, annotations: { a: "b" } };
  expect(planned({ egress: [{ action: "pass", ...rule }] })?.spec.egress).toEqual([
    {
      action: "Pass",
      protocol: "SCTP",
      notProtocol: 47,
      source: { nets: ["192.0.2.1/32"], serviceAccounts: { names: ["a"] } },
      destination: { ports: [5432, "1:2", "sql"] },
      metadata: { annotations: { a: "b" } },
    },
  ]);
});

test.each<[CalicoPolicyArgs, object]>([
  [{}, { tier: "default", types: ["Ingress"] }],
  [{ egress: [{ action: "allow" }] }, { types: ["Egress"] }],
  [{ ingress: [{ action: "allow" }], egress: [{ action: "allow" }] }, { types: ["Ingress", "Egress"] }],
  [{ types: ["egress", "ingress", "egress"] }, { types: ["Ingress", "Egress"] }],
  [{ preDnat: true }, { preDNAT: true, applyOnForward: true }],
])("fills in the defaults of %j", (policy, expected) => {
  expect(planned(policy)?.spec).toMatchObject(expected);
});

test.each<[string, CalicoPolicyArgs, object, string, string | undefined]>([
  ["3.32.1", {}, {}, "db", "default"],
  ["3.32.1", { tier: "edge" }, {}, "edge.db", "edge"],
  ["3.32.1", { tier: "edge", objectName: "sql" }, {}, "sql", "edge"],
  ["3.33.0", {}, { install: false }, "db", "default"],
  ["3.31.7", {}, {}, "default.db", undefined],
  ["3.31.7", { tier: "edge" }, {}, "edge.db", "edge"],
  ["3.31.7", {}, onEtcd, "db", undefined],
])("names and labels a policy as %s does: %j", (version, policy, more, name, tier) => {
  const object = planned(policy, { version, ...more });
  expect([object?.name, object?.labels?.["projectcalico.org/tier"]]).toEqual([name, tier]);
});

test("puts a policy after its tier and its sets, and one that only denies after those that allow", () => {
  const order = planOf(everyPolicyFeature).policies.map(({ path, after }) => [path[1], ...after.map(formatPath)]);
  expect(order).toEqual([
    ["db", "networkSets.partners"],
    ["guard", "tiers.security", "networkSets.office"],
    ["untracked"],
    ["node-ports", "policies.db", "policies.guard", "policies.untracked"],
    ["public-db", "policies.guard", "policies.untracked"],
  ]);
});

test("does not depend on the order of keys", () => {
  const reversed = JSON.parse(JSON.stringify(everyPolicyFeature), (_, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).reverse()) : value,
  ) as object;
  const objectsOf = (args: object) => JSON.stringify({ ...planOf(args), spec: undefined });
  expect(objectsOf(reversed)).toBe(objectsOf(everyPolicyFeature));
});

test("plans any legal policy from its stored spec alone, as an object that passes when written by hand", () => {
  const legal = anyPolicy.filter((db) => findings({ policies: { db } }).problems.length === 0);
  const property = fc.property(legal, (db) => {
    const { spec, policies } = planOf({ policies: { db } });
    expect(planFromSpec(JSON.parse(JSON.stringify(spec)) as typeof spec).policies).toEqual(policies);
    for (const { name, ...object } of policies) {
      expect(checkCalicoObject({ ...object, group: "projectcalico.org", metadata: { name } }).problems).toEqual([]);
    }
  });
  fc.assert(property, { seed: 17, numRuns: 60 });
});

describe("adopting", () => {
  const plan = planOf({
    policies: { db: { ingress: [{ action: "allow", protocol: "tcp", destination: { ports: ["80", "81"] } }] } },
    networkSets: { office: { nets: ["192.0.2.1", "10.0.0.0/8"], labels: { site: "office" } } },
  });
  test("refuses to give an order to a tier that has none, and so comes last", () => {
    const report = new Report();
    for (const tier of planOf({ tiers: { last: {} } }).tiers) checkAdoptedEntry(tier, { spec: {} }, report);
    expect(linesOf(report).problems).toEqual([expect.stringContaining("in order. It has no order")]);
  });

  const rule = { action: "Allow", protocol: "TCP", source: {}, destination: { ports: ["81", 80] } };
  const policy = { selector: "all()", types: ["Ingress"], ingress: [rule], preDNAT: false };
  const nets = ["10.0.0.0/8", "192.0.2.1"];
  const hiding = (labels: object) => ({ annotations: { "projectcalico.org/metadata": JSON.stringify({ labels }) } });
  const sharing = (fields: ManagedFields) => ({
    managedFields: [{ manager: fieldManager }, { manager: "kubectl", fieldsV1: { "f:spec": fields } }],
  });

  test.each<[string, "policies" | "networkSets", Record<string, unknown>, object, string?]>([
    ["accepts another spelling", "policies", policy, {}],
    ["refuses other rules", "policies", { ...policy, ingress: [rule, rule], order: 0 }, {}, "in ingress and order."],
    ["knows that no types are both", "policies", { ...policy, types: undefined }, {}, "in types."],
    ["lets the args change later", "policies", { ...policy, ingress: [] }, sharing({ "f:ingress": {} })],
    ["refuses to drop a field that would stay", "policies", { order: 1 }, sharing({ "f:order": {} }), "out order,"],
    ["accepts calicoctl's labels", "networkSets", { nets }, hiding({ site: "office" })],
    ["refuses to lose one of them", "networkSets", { nets }, hiding({ trusted: "yes" }), "in the label trusted."],
    ["accepts an entry that both hold", "networkSets", { nets }, sharing({ "f:nets": { 'v:"192.0.2.1"': {} } })],
    ["refuses to drop one", "networkSets", { nets }, sharing({ "f:nets": { 'v:"::/0"': {} } }), "out ::/0 in nets,"],
  ])("%s", (_, arg, spec, metadata, message) => {
    const report = new Report();
    for (const object of plan[arg]) {
      checkAdoptedEntry(object, JSON.parse(JSON.stringify({ spec, metadata })) as object, report);
    }
    expect(linesOf(report).problems).toEqual(message ? [expect.stringContaining(message)] : []);
  });
});
