import { output } from "@pulumi/pulumi";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { cidr, dnsLabel, hostAddress, port } from "../../../packages/core/fields";
import { sshShape } from "../../../packages/core/hosts";
import { formatFinding, Report } from "../../../packages/core/report";
import { checkShape, input, object, record } from "../../../packages/core/shape";
import { tidy } from "../../../packages/core/tidy";

const shape = object({
  podCidr: cidr(4),
  mode: z.enum(["vxlan", "ipipCrossSubnet"]).optional(),
  verify: z.boolean().optional(),
  version: z.string().optional(),
  ports: z.array(port).optional(),
  ssh: sshShape.optional(),
  nodes: record(dnsLabel, object({ host: input(hostAddress), port: port.optional() })).optional(),
});
const base = { podCidr: "10.0.0.0/16" };

function check(args: unknown) {
  const report = new Report();
  const usable = checkShape(shape, args, report);
  return { usable, report, problems: report.problems.map(formatFinding) };
}

describe("checkShape", () => {
  it.each<[object, string]>([
    [{ podCidr: undefined }, "podCidr: is required. Set it."],
    [{ pod_cidr: "" }, 'pod_cidr: is not a known key. Did you mean "podCidr"?'],
    [{ nodes: { a: { host: "a", zone: 1 } } }, "nodes.a.zone: is not a known key. Use host or port."],
    [{ verify: "maybe" }, 'verify: "maybe" has the wrong type. Give true or false.'],
    [{ nodes: [] }, "nodes: a list has the wrong type. Give an object keyed by name."],
    [{ mode: "gre" }, 'mode: "gre" is not a choice. Use vxlan or ipipCrossSubnet.'],
    [{ ports: [22, 0] }, "ports[1]: 0 is out of range. Give a whole number from 1 to 65535."],
    [{ nodes: { a: {} } }, "nodes.a.host: is required. Set it."],
    [{ nodes: { "a b": { host: "a" } } }, 'nodes["a b"]: this name is not a DNS label.'],
    [{ nodes: JSON.parse('{"__proto__":{"host":"a"}}') as object }, "nodes.__proto__: this name is reserved."],
    [{ podCidr: output("10.0.0.0/16") }, "podCidr: must be a plain value, not an Output or a Promise"],
    [{ nodes: output({}) }, "nodes: must be a plain value"],
    [{ ssh: Promise.resolve({}) }, "ssh: must be a plain value"],
  ])("case %# names the path, the value and the way out", (changes, expected) => {
    expect(check({ ...base, ...changes }).problems).toEqual([expect.stringContaining(expected)]);
  });

  it("lets an Input wait until it is known", () => {
    expect(check({ ...base, nodes: { a: { host: output("not a host") } } }).problems).toEqual([]);
  });

  it.each([
    { ssh: { password: 24681357 } },
    { ssh: { privateKey: "24681357" } },
    { ssh: "admin:24681357" },
    { ssh: { pasword: "24681357" } },
    { podCidr: "-----BEGIN PRIVATE KEY-----24681357" },
  ])("never repeats what may be a credential: %j", (changes) => {
    expect(check({ ...base, ...changes }).problems).toEqual([expect.not.stringContaining("24681357")]);
  });

  it("hands the rules all that has the right type, and marks the rest", () => {
    const args = { podCidr: "10.0.0.1/16", verify: 1, nodes: { a: { host: 5 }, b: { host: "b", port: "22" } } };
    const given = structuredClone(args);
    const { usable, report, problems } = check(args);
    expect(problems).toHaveLength(4);
    expect(usable).toEqual({ podCidr: "10.0.0.1/16", nodes: { b: { host: "b" } } });
    const paths = [["podCidr"], ["nodes", "a", "port"], ["nodes", "b", "port"], ["nodes", "b", "host"]];
    expect(paths.map((path) => report.isSound(...path))).toEqual([false, false, false, true]);
    expect(args).toEqual(given);
  });

  it("gives up on args that are no object", () => {
    expect(check(null)).toMatchObject({ usable: undefined, problems: [expect.stringMatching(/^args: null has/)] });
  });

  it("ends on any input, and finds a problem exactly when the schema does", () => {
    const junk = fc.jsonValue({ maxDepth: 2 });
    const nodes = fc.dictionary(fc.constantFrom("a", "B"), fc.record({ host: junk, port: junk }, { requiredKeys: [] }));
    const changes = fc.record({ ports: junk, ssh: junk, nodes: fc.oneof(junk, nodes) }, { requiredKeys: [] });
    const property = fc.property(changes, (changed) => {
      const args = { ...base, ...changed };
      expect(check(args).report.ok).toBe(shape.safeParse(args).success);
      expect(() => check(tidy(shape, args))).not.toThrow();
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });
});

describe("tidy", () => {
  it.each<[written: object, meant: object]>([
    [{ ports: ["22", " 80 "] }, { ports: [22, 80] }],
    [{ verify: "Yes" }, { verify: true }],
    [{ verify: "off" }, { verify: false }],
    [{ mode: "IPIPCrossSubnet" }, { mode: "ipipCrossSubnet" }],
    [{ version: 3 }, { version: "3" }],
    [{ verify: null, mode: null, nodes: null }, { nodes: {} }],
    [{ verify: "" }, {}],
    [{ ssh: { port: "2222" } }, { ssh: { port: 2222 } }],
    [{ nodes: { a: { host: "a", port: "22" } } }, { nodes: { a: { host: "a", port: 22 } } }],
  ])("reads %j as %j", (written, meant) => {
    expect(tidy(shape, { ...base, ...written })).toStrictEqual({ ...base, ...meant });
  });

  it.each([{ ports: ["022"] }, { ports: ["1e3"] }, { verify: "y" }, { mode: "vxlan2" }, { version: 3.3 }])(
    "leaves %j, which has no clear meaning, for the check",
    (written) => expect(tidy(shape, { ...base, ...written })).toEqual({ ...base, ...written }),
  );
});

it.each([
  ["admin:hunter2@registry.example", "the value"],
  ["node:v3@sha256:00", '"node:v3@sha256:00"'],
])("shows %s as %s", (host, shown) => {
  expect(check({ ...base, nodes: { a: { host } } }).problems).toEqual([expect.stringContaining(`host: ${shown} `)]);
});
