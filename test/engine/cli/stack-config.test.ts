import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { run } from "../../../tools/run";
import { TestStack } from "../../support/stack";
import { importVars, plan, roleVars } from "../../unit/cli/samples";

describe("a config file, read by Pulumi and by podnet plan", () => {
  let stack: TestStack;
  let file: string;
  let salt: string;

  beforeAll(async () => {
    stack = await TestStack.create();
    file = path.join(stack.dir, "Pulumi.test.yaml");
    salt = /v1:[\w+/=:]+/.exec(await readFile(file, "utf8"))?.[0] ?? "";
  });
  afterAll(() => stack.dispose());

  const save = (text: string) => writeFile(file, `${text}encryptionsalt: ${salt}\n`);
  const previewedSpec = async () =>
    (await stack.preview()).steps.find(({ name }) => name === "mesh")?.newState?.inputs?.spec;

  it("previews as it comes from podnet import", async () => {
    await save((await importVars(roleVars.replace("emc-stats", "2020-01-01"))).out);
    expect(await previewedSpec()).toMatchObject({
      adopt: true,
      nodes: { dione: { index: 101 }, "2020-01-01": { index: 120 } },
    });
  });

  it("means the same to both as people save it", async () => {
    const lines = [
      "\ufeffconfig:",
      "  podnet:mesh:",
      "    podCidr: 10.1.0.0/16",
      '    nodePrefixLength: "25"',
      "    masquerade: No",
      "    bridge:",
      "    serviceCidr:",
      "    zones:",
      "    nodes:",
      "      a: &node { index: '7', host: 192.0.2.1, keyVersion: 2, endpoint: }",
      "      no: { <<: *node, index: 8, host: 192.0.2.2, behindNat: True }",
      "",
    ];
    await save(lines.join("\r\n"));
    expect(await previewedSpec()).toMatchObject({
      nodePrefixLength: 25,
      masquerade: false,
      bridge: "kube-br0",
      nodes: { a: { index: 7 }, no: { index: 8, keyVersion: 2, behindNat: true } },
    });
    const input = await readFile(file);
    expect(await run(process.execPath, [repoPath("dist", "cli", "main.js"), "plan", "-"], { input })).toMatch(
      /^no +8 +10\.1\.4\.0\/25 /m,
    );
  });

  it("is refused by both with a mistyped namespace", async () => {
    const text = (await importVars(roleVars)).out.replace("podnet:", "podent:");
    await save(text);
    const fault = `podent:mesh is not in this project's namespace. Did you mean "podnet:mesh"?`;
    expect(await stack.previewFailure()).toContain(fault);
    expect((await plan(text)).err).toContain(fault);
  });
});

it("podnet import points an editor at the JSON Schema, by a path that works from where it runs", async () => {
  const spec = { config: JSON.stringify({ cniVersion: "0.4.0", type: "macvlan" }) };
  const object = {
    apiVersion: "k8s.cni.cncf.io/v1",
    kind: "NetworkAttachmentDefinition",
    metadata: { name: "lan" },
    spec,
  };
  const firstLineIn = async (cwd: string) => {
    const output = await run(process.execPath, [repoPath("dist", "cli", "main.js"), "import", "-"], {
      cwd,
      input: JSON.stringify(object),
    });
    return output.split("\n")[0];
  };
  expect(await firstLineIn(repoPath())).toBe("# yaml-language-server: $schema=./dist/stack.schema.json");
  expect(await firstLineIn(repoPath("docs"))).toBe(
    `# yaml-language-server: $schema=${pathToFileURL(repoPath("dist", "stack.schema.json")).href}`,
  );
  expect(existsSync(repoPath("dist", "stack.schema.json"))).toBe(true);
});
