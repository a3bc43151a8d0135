import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withValueAt } from "../../../packages/core/shape";
import { everyPolicyFeature } from "../../support/calico/policies";
import { findings, onEtcd } from "./args";

const policy = (fields: object) => ({ policies: { db: { selector: "role == 'db'", ...fields } } });
const rule = (fields: object, more = {}) => policy({ ingress: [{ action: "allow", ...fields }], ...more });
const from = (source: object, more = {}) => rule({ source, ...more });
const toPorts = (protocol: string | undefined, ...ports: unknown[]) => rule({ protocol, destination: { ports } });
const old = { version: "3.31.7" };
const next = { version: "3.33.0", install: false };
const service = { name: "web", namespace: "shop" };
const many = (count: number) => Array.from({ length: count }, (_, position) => String(position + 1));

test.each<[object, string]>([
  [policy({ selector: "role = db" }), 'policies.db.selector: "role = db" is not a Calico selector'],
  [policy({ selector: "global()" }), "policies.db.selector: "],
  [toPorts(undefined, "5432"), "policies.db.ingress[0].destination.ports: need a protocol"],
  [{ ...old, ...toPorts(undefined, "sql") }, "ports: need a protocol"],
  [toPorts("icmp", "sql"), "ports: do not exist in the protocol ICMP"],
  [toPorts("tpc", "5432"), 'protocol: "tpc" is not a protocol'],
  [toPorts("tcp", 5432), "ports[0]: 5432 has the wrong type. Give text"],
  ...["0", "65536", "9:8", "8000-8080", "SQL"].map((port): [object, string] => [toPorts("tcp", port), "is not a port"]),
  [{ ...next, ...toPorts("tcp", ...many(51)) }, "ports: has 51 entries, and Calico 3.33 takes 50"],
  [rule({ icmp: { type: 8 } }), "icmp: needs its protocol"],
  [rule({ protocol: "icmpv6", ipVersion: 4 }), "ipVersion: is 4, but ICMPv6 is of IPv6"],
  [from({ nets: ["10.0.0.1/8"] }), "Did you mean 10.0.0.0/8?"],
  [from({ nets: ["10.0.0.0/8"] }, { destination: { notNets: ["fd00::/8"] } }), "destination.notNets: mix IPv4 and"],
  [from({ notNets: ["0.0.0.0/0"] }), "matches nothing"],
  [from({ namespaceSelector: "global() || has(a)" }), "has global() among other terms"],
  [from({ services: service, selector: "has(a)" }), "source.selector: cannot go with services"],
  [from({ services: { name: "web" } }), "services.namespace: is needed in a global policy"],
  [rule({ destination: { services: service } }), "cannot be the destination of an ingress rule"],
  [rule({ action: "deny", http: {} }), "http: works only in a rule that allows"],
  [rule({ protocol: "udp", http: {} }), "protocol: cannot go with http"],
  [rule({ http: { paths: [{}] } }), "http.paths[0]: needs one of exact or prefix"],
  [rule({ http: { methods: many(21) } }), "http.methods: has 21 entries"],
  [policy({ egress: [{ action: "allow", http: {} }] }), "works only for ingress"],
  [policy({ preDnat: true, doNotTrack: true }), "doNotTrack: cannot go with preDnat"],
  [policy({ preDnat: true, types: ["egress"] }), "policies.db.preDnat: is for ingress alone"],
  [policy({ doNotTrack: true, applyOnForward: false }), "applyOnForward: is false, but doNotTrack needs it"],
  [policy({ namespace: "shop", preDnat: true }), "preDnat: is only for a global policy"],
  [policy({ objectName: "a.b.c" }), 'objectName: the name "a.b.c" has more than one dot'],
  [{ ...old, ...policy({ tier: "edge", objectName: "db" }) }, "must start with its tier in Calico 3.31. Use edge.db"],
  [{ ...old, policies: { "edge.db": {} } }, "Use default.db"],
  [{ ...old, policies: { db: {}, "default.db": {} } }, "like policies.db. Set another objectName"],
  [{ networkSets: { a: { nets: [] }, b: { nets: [], objectName: "a" } } }, "networkSets.b: is named a"],
  [{ networkSets: { a: { nets: ["office"] } } }, 'networkSets.a.nets[0]: "office" is not a network'],
  [{ networkSets: { a: { nets: [], labels: { "projectcalico.org/namespace": "a" } } } }, "is Calico's own label"],
  [{ reservations: { a: { cidrs: ["10.233.64.0/33"] } } }, "reservations.a.cidrs[0]: "],
  [{ tiers: { "a.b": {} } }, "is not a DNS label"],
  [{ tiers: { "kube-admin": {} } }, "is Calico's own, and cannot change"],
  [{ ...old, tiers: { adminnetworkpolicy: {} } }, "is Calico's own, and cannot change"],
  [{ tiers: { "podnet-verify-2": {} } }, "which verify uses"],
  [policy({ tier: "podnet-verify" }), "policies.db.tier: "],
])("refuses %j", (changes, message) => {
  expect(findings(changes).problems).toEqual([expect.stringContaining(message)]);
});

test.each<object>([
  everyPolicyFeature,
  { ...old, ...everyPolicyFeature },
  { ...next, ...everyPolicyFeature },
  toPorts(undefined, "sql"),
  toPorts("132", ...many(51)),
  toPorts("TCP", "080"),
  rule({ protocol: "tcp", source: { services: { name: "web" }, ports: ["80"] } }, { namespace: "shop" }),
  from({ notSelector: "global()", nets: ["10.0.0.1", "10.0.0.1/32"] }),
  policy({ tier: "kube-admin", objectName: "db", types: [] }),
  { policies: { a: { namespace: "a", objectName: "db" }, b: { namespace: "b", objectName: "db" } } },
  { networkSets: { a: { nets: ["10.0.0.1/8", "::1"] } } },
  { install: false, reservations: { a: { cidrs: ["10.0.0.1"] } } },
])("finds nothing in %j", (changes) => {
  expect(findings(changes)).toEqual({ problems: [], warnings: [] });
});

test.each<[object, string]>([
  [policy({ tier: "edge" }), 'policies.db.tier: "edge" is not in tiers. Unless the cluster has it, Calico ignores'],
  [{ ...old, ...policy({ tier: "kube-admin" }) }, "is not in tiers"],
  [rule({}, { types: ["egress"] }), "policies.db.ingress: is ignored, as types lacks ingress"],
  [from({ nets: [] }), "source.nets: is empty, which matches everything"],
  [{ ...onEtcd, ...from({ services: service }) }, "is not supported with etcd"],
  [{ reservations: { a: { cidrs: ["10.0.0.1"] } } }, "reservations.a.cidrs[0]: 10.0.0.1 is in none of the pools"],
])("warns of %j", (changes, message) => {
  expect(findings(changes)).toEqual({ problems: [], warnings: [expect.stringContaining(message)] });
});

describe("a global policy", () => {
  const [queries, answers, system] = ["lets pods send queries", "queries into kube-system", "reach the API server"];
  const both = { types: ["ingress", "egress"] };
  const apps = { ...both, namespaceSelector: "projectcalico.org/name != 'kube-system'" };
  const dns = (destination: object, protocol = "udp") => ({ egress: [{ action: "allow", protocol, destination }] });
  const always = (action: string) => ({ ingress: [{ action }], egress: [{ action }] });
  const tiers = { early: { order: 1 }, open: { order: 2, defaultAction: "pass" } };

  test.each<[string, object, string[]]>([
    ["denies all", { p: both }, [queries, answers, system]],
    ["denies ingress", { p: {} }, [answers]],
    ["only logs", { p: always("log") }, [queries, answers, system]],
    ["spares kube-system", { p: apps }, [queries]],
    ["spares it and allows DNS", { p: { ...apps, ...dns({ selector: "k8s-app == 'kube-dns'", ports: ["53"] }) } }, []],
    ["leaves DNS to another", { p: apps, q: { ...apps, ...dns({ ports: ["1:1023"] }, "17") } }, []],
    ["allows another port", { p: { ...apps, ...dns({ ports: ["443"] }) } }, [queries]],
    ["allows only TCP", { p: { ...apps, ...dns({ ports: ["53"] }, "tcp") } }, [queries]],
    ["allows a namespace by an unknown label", { p: { ...apps, ...dns({ namespaceSelector: "name == 'x'" }) } }, []],
    [
      "allows the Service",
      { p: { ...apps, ...dns({ services: { name: "kube-dns", namespace: "kube-system" } }) } },
      [],
    ],
    ["selects namespaces by an unknown label", { p: { ...both, namespaceSelector: "!has(system)" } }, []],
    ["denies before another allows", { p: { order: 1, ingress: [{ action: "deny" }] }, q: always("allow") }, [answers]],
    ["denies after another allows", { p: always("deny"), q: { order: 1, ...always("allow") } }, []],
    [
      "denies some addresses",
      { p: { egress: [{ action: "deny", destination: { nets: ["10.0.0.0/8"] } }, { action: "allow" }] } },
      [],
    ],
    ["is alone in an earlier tier", { p: { tier: "early" }, q: always("allow") }, [answers]],
    ["is in a tier that passes", { p: { ...both, tier: "open" } }, []],
    ["is reached through a pass", { p: {}, q: { tier: "early", ...always("pass") } }, [answers]],
    ["has kube-system's own beside it", { p: {}, q: { namespace: "kube-system", ...always("allow") } }, []],
    ["is for host endpoints", { p: { preDnat: true, ingress: [{ action: "deny" }] } }, []],
  ])("that %s", (_, policies, losses) => {
    expect(findings({ policies, tiers })).toEqual({
      problems: [],
      warnings: losses.map((loss) => expect.stringMatching(`^policies.p: would cut off .*${loss}`) as unknown),
    });
  });
});

test("reports any value in any place of these args, and never throws", () => {
  const pathsIn = (value: unknown): string[][] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
      : [];
  const places = fc.constantFrom(...pathsIn(everyPolicyFeature));
  const property = fc.property(places, fc.jsonValue({ maxDepth: 2 }), (path, value) => {
    const { problems } = findings(withValueAt(everyPolicyFeature, path, value) as object);
    for (const problem of problems) expect(problem).toMatch(new RegExp(`^${path[0] ?? ""}\\b.*: .+[.?]$`));
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});
