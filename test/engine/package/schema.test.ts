import { readFileSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { ComponentProvider, getPulumiComponents } from "@pulumi/pulumi/provider/experimental/provider";
import Ajv from "ajv";
import { describe, expect, it, onTestFinished } from "vitest";
import * as podnet from "../../../packages";
import { isRecord } from "../../../packages/core/records";
import type { PackageSchema } from "../../../packages/plugin/schema";
import { repoPath } from "../../../tools/paths";
import { baseArgs } from "../../support/summaries";
import { everyFeature } from "../calico/support";

const readJson = (file: string): unknown => JSON.parse(readFileSync(repoPath("dist", file), "utf8"));
const shipped = readJson("plugin/schema.json") as PackageSchema;

/** Each type's keys, their types, and which are required. */
function outline({ resources, types }: PackageSchema): unknown {
  const prose = ["description", "language", "plain", "name", "optional", "required", "requiredInputs"];
  const required = Object.entries({ ...types, ...resources }).map(([token, one]) => [
    token,
    ("required" in one ? one.required : []).toSorted(),
  ]);
  const isKeyword = (key: string, value: unknown) => prose.includes(key) && (key === "language" || !isRecord(value));
  const keys = JSON.stringify({ resources, types }, (key, value: unknown) => {
    if (key === "enum") return (value as { value: string }[]).map((choice) => choice.value).sort();
    return isKeyword(key, value) ? undefined : value;
  });
  return [JSON.parse(keys), Object.fromEntries(required)];
}

it("ships the schema that Pulumi's own inference finds in the source", async () => {
  const dirname = await mkdtemp(path.join(os.tmpdir(), "podnet-schema-"));
  onTestFinished(() => rm(dirname, { recursive: true }));
  await mkdir(path.join(dirname, "node_modules"));
  await symlink(repoPath(), path.join(dirname, "node_modules", "pulumi-podnet"));
  // Inference cannot read an enum from a declaration file, so the plugin points it at the source that is shipped.
  const paths = { "pulumi-podnet": ["./node_modules/pulumi-podnet/packages/index.ts"] };
  const compilerOptions = { module: "nodenext", strict: true, paths };
  const files = {
    "package.json": '{ "name": "podnet", "version": "1.0.0" }',
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["index.ts"] }),
    "index.ts": 'export * from "pulumi-podnet";',
  };
  for (const [file, text] of Object.entries(files)) await writeFile(path.join(dirname, file), text);

  const provider = new ComponentProvider({ name: "podnet", dirname, components: getPulumiComponents(podnet) });
  // Inference keeps the suffix, which would give Python a class SshArgsArgs.
  const inferred = JSON.parse((await provider.getSchema()).replace(/(podnet:index:\w+)Args"/g, '$1"')) as PackageSchema;

  expect(Object.keys(shipped.resources).sort()).toEqual(Object.keys(inferred.resources).sort());
  expect(outline(shipped)).toEqual(outline(inferred));
  expect(shipped.types["podnet:index:KubenetNode"]).toMatchObject({
    properties: { index: { type: "number", plain: true }, host: { type: "string" } },
  });
});

it("describes every arg", () => {
  const objects = [...Object.values(shipped.types), ...Object.values(shipped.resources)];
  const properties = objects.flatMap((one) => ("properties" in one ? Object.entries(one.properties) : []));
  expect(properties.filter(([, { description }]) => !description)).toEqual([]);
});

describe("the JSON Schema of a stack's config", () => {
  const validate = new Ajv().compile(readJson("stack.schema.json") as object);
  const { mesh } = baseArgs;
  const isValid = (config: object) => validate({ encryptionsalt: "v1:salt", config });

  it.each(Object.entries({ ...baseArgs, calico: everyFeature }))("accepts the args of %s", (key, args) => {
    expect(isValid({ [`podnet:${key}`]: args, "kubernetes:context": "home" }), JSON.stringify(validate.errors)).toBe(
      true,
    );
  });

  it("accepts an encrypted login", () => {
    expect(isValid({ "podnet:mesh": { ...mesh, ssh: { password: { secure: "v1:abc" } } } })).toBe(true);
  });

  it.each([{ podCIDR: "10.0.0.0/16" }, { rollout: "atomically" }, { nodes: { a: { host: "a.example" } } }])(
    "marks %j, in a project of any name",
    (mistake) => {
      expect(isValid({ "podnet:mesh": { ...mesh, ...mistake } })).toBe(false);
      expect(isValid({ "home:mesh": { ...mesh, ...mistake } })).toBe(false);
    },
  );
});
