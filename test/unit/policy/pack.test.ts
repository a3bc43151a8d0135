// What holds for every policy.
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { policies } from "../../../packages/policy";
import { repoPath } from "../../../tools/paths";
import { calico, contiv, handWritten, mesh, multus, unknown, withNodeA } from "../../support/summaries";
import { type Deployed, violations } from "./judge";

const read = (file: string) => readFileSync(repoPath(file), "utf8");
const names = policies.map(({ name }) => name);
const forObjects = ["no-wildcard-rbac", "valid-calico-objects", "valid-attachments", "no-risky-attachments"];
const forComponents = names.filter((name) => !forObjects.includes(name));
const everyViolation = (stack: Deployed[]) => names.flatMap((name) => violations(name, stack));

describe("the policies", () => {
  it("are those of the manual, with its levels and settings", () => {
    const manual = read("docs/policies.md");
    const rows = [...manual.matchAll(/^\| `([a-z-]+)` +\| (mandatory|advisory) +\|/gm)];
    expect(rows.map(([, name, level]) => [name, level])).toEqual(
      policies.map(({ name, enforcementLevel }) => [name, enforcementLevel]),
    );
    for (const { description, configSchema } of policies) {
      expect(description).toMatch(/\w\.$/);
      for (const [key, schema] of Object.entries(configSchema?.properties ?? {})) {
        expect(manual).toContain(`\`${key}\``);
        expect(Object.keys(schema)).toEqual(expect.arrayContaining(["type", "description"]));
      }
    }
  });

  it("are in a pack of the package's version", () => {
    const versionIn = (file: string) => (JSON.parse(read(file)) as { version: string }).version;
    expect(versionIn("policy-pack/package.json")).toBe(versionIn("package.json"));
  });

  const { inputs } = calico();
  it.each([
    ["is missing", {}, /no summary.*PULUMI_NODEJS_SKIP_COMPONENT_INPUTS/],
    ["is of a later version", { ...inputs, summaryVersion: 2 }, /version 2, and only 1/],
    ["has no spec", { summaryVersion: 1 }, /refused its args/],
    ["has an empty spec", { ...inputs, spec: {} }, /altered/],
    ["has an unknown spec", { ...inputs, spec: unknown }, /altered/],
    ["has an unknown setting", { ...inputs, spec: { ...(inputs.spec as object), verify: unknown } }, /altered/],
  ])("never pass a summary that %s, even as an exception", (_, broken, cause) => {
    for (const name of forComponents) {
      const found = violations(name, [{ ...calico(), inputs: broken }], { exceptions: ["calico"] });
      expect(found, name).toEqual([expect.stringMatching(cause)]);
    }
  });

  it("find the same with unknown hosts", () => {
    const known = [mesh({ ...withNodeA({ hostKey: undefined }), verify: false }), calico(), contiv(), multus()];
    const pending = known.map((one) => ({ ...one, inputs: { ...one.inputs, endpoints: unknown } }));
    expect(everyViolation(known).length).toBeGreaterThan(5);
    expect(everyViolation(pending)).toEqual(everyViolation(known));
  });

  it.each([
    [{ cidr: ["10.0.0.0/8"] }, /cidr: is not a known key\. Did you mean "cidrs"/],
    [{ cidrs: ["10.0.0.1/8"] }, /cidrs\[0\]: "10\.0\.0\.1\/8" has host bits set/],
    [{ cidrs: "10.0.0.0/8" }, /Give a list/],
  ])("refuse the config %j, which would otherwise check nothing", (config, cause) => {
    expect(violations("reserved-cidrs", [mesh()], config)).toEqual([expect.stringMatching(cause)]);
  });

  it("quote no host, password or unparsed text", () => {
    const secret = "hunter2";
    const nodes = { a: { index: 1, host: `${secret}.example`, ssh: { password: secret } } };
    const attachment = (name: string, config: string) =>
      handWritten("k8s.cni.cncf.io/v1:NetworkAttachmentDefinition", name, { spec: { config } });
    const found = everyViolation([
      mesh({ nodes }),
      mesh({ nodes }, "second"),
      handWritten("crd.projectcalico.org/v1:BGPPeer", "tor", { spec: { password: secret, passwd: secret } }),
      attachment("broken", `{"token": ${secret}}`),
      attachment("untyped", JSON.stringify({ cniVersion: "0.4.0", type: 1, token: secret })),
    ]).join("\n");
    for (const subject of ["a password", "primary network of a", '"tor"', '"broken"', '"untyped"']) {
      expect(found).toContain(subject);
    }
    expect(found).not.toContain(secret);
  });
});
