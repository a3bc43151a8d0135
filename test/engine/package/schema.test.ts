import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { ComponentProvider, getPulumiComponents } from "@pulumi/pulumi/provider/experimental/provider";
import type { PackageSpec } from "@pulumi/pulumi/provider/experimental/schema";
import { expect, it, onTestFinished } from "vitest";
import { definitions } from "../../../packages/components";
import * as podnet from "../../../packages";
import { repoPath } from "../../../tools/paths";

it("Pulumi infers a schema for every component, in a plugin that exports the package", async () => {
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
  const { resources, types } = JSON.parse(await provider.getSchema()) as PackageSpec;

  expect(Object.keys(resources).sort()).toEqual(
    definitions()
      .map(({ className }) => `podnet:index:${className}`)
      .sort(),
  );
  expect(resources["podnet:index:KubenetMesh"]?.requiredInputs).toEqual(["nodes", "podCidr"]);
  expect(types["podnet:index:KubenetNodeArgs"]?.properties).toMatchObject({
    index: { type: "number", plain: true },
    host: { type: "string" },
  });
  expect(types["podnet:index:CalicoEncapsulation"]?.enum?.map(({ value }) => value)).toContain("vxlanCrossSubnet");
});
