import { describe, expect, it } from "vitest";
import { stored } from "../../support/calico/manifests";
import { configOf, podnet } from "../../support/podnet";

const settings = ["--set=calico.version=3.32.1", "--set=calico.podCidr=10.8.0.0/16"];
const importOf = (text: string) => podnet(["import", "in.yaml", ...settings], { "in.yaml": text });

const policy = (name: string, ...lines: string[]) =>
  [
    "apiVersion: projectcalico.org/v3",
    "kind: GlobalNetworkPolicy",
    `metadata: { name: ${name} }`,
    "spec:",
    ...lines,
    "",
  ].join("\n");

describe("a file of Kubernetes objects", () => {
  it("may repeat a key, of which the last counts", async () => {
    const outcome = await importOf(policy("db", "  order: 1", "  order: 2"));
    expect(configOf(outcome).calico?.policies).toEqual({ db: { order: 2 } });
    expect(outcome.err).toContain("in.yaml:6: this key is also set at in.yaml:5. The later one counts");
  });

  it.each([
    [["  order: 0100"], 64],
    [["  order: 0x10"], 16],
    [["  order: 1_000"], 1000],
    [["  order: 1e3"], 1000],
    [["  order: 10.50"], 10.5],
    [["  <<: { order: 1 }", "  order: 2"], 2],
    [["  order: 2", "  <<: { order: 1 }"], 1],
  ])("means by %j what kubectl does", async (lines, order) => {
    expect(configOf(await importOf(policy("db", ...lines))).calico?.policies).toEqual({ db: { order } });
  });

  it("is refused if two objects have run together", async () => {
    const { out, err } = await importOf(policy("a", "  order: 1") + policy("b", "  order: 2"));
    expect(out).toBe("");
    expect(err).toContain("in.yaml:8: this key is also set at in.yaml:3. Put a line of --- between two objects.");
  });

  it("may continue a list in brackets to the left of its key", async () => {
    const rule = [
      "  ingress:",
      "  - action: Deny",
      "    source:",
      "      nets: [192.0.2.0/24,",
      "  198.51.100.0/24",
      "]",
    ];
    expect(configOf(await importOf(policy("db", ...rule))).calico?.policies).toEqual({
      db: { ingress: [{ action: "deny", source: { nets: ["192.0.2.0/24", "198.51.100.0/24"] } }] },
    });
  });

  it.each([0, 2])("may be JSON objects that follow one another (indented by %i)", async (indent) => {
    const sets = ["a", "b"].map((name) => stored("GlobalNetworkSet", name, { nets: ["192.0.2.0/24"] }));
    const outcome = await importOf(sets.map((set) => `${JSON.stringify(set, null, indent)}\n`).join(""));
    expect(configOf(outcome).calico?.networkSets).toEqual({
      a: { nets: ["192.0.2.0/24"] },
      b: { nets: ["192.0.2.0/24"] },
    });
  });

  it.each(["!has(open)", "! has(open)", "!has(open) && role == 'db'"])(
    "is refused for the unquoted selector %s",
    async (selector) => {
      const { out, err } = await importOf(policy("db", `  selector: ${selector}`));
      expect(out).toBe("");
      expect(err).toMatch(/in\.yaml:5: YAML drops a word that starts with !.* Quote the value\./);
    },
  );

  it("gives no policy whose selector stands beside its spec", async () => {
    const { out, err } = await importOf(policy("db", "selector: role == 'db'"));
    expect(out).toBe("");
    expect(err).toContain("GlobalNetworkPolicy db: has selector beside spec");
    expect(err).toContain('has no object that becomes args. The list "Not carried over" says why.');
  });
});
