// The project's own ESLint config, tried on imports that no file has.
import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { expect, it } from "vitest";
import { repoPath } from "../../tools/paths";

const eslint = new ESLint({
  cwd: repoPath(),
  // The files do not exist, and these rules need no types.
  overrideConfig: tseslint.configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => ruleId.includes("no-restricted-"),
});

async function complaints(file: string, code: string): Promise<string[]> {
  const results = await eslint.lintText(code, { filePath: repoPath("packages", file) });
  return results.flatMap(({ messages }) => messages.map(({ message }) => message));
}

const walkTheList = "Walk packages/components.ts";
const coreOnly = "A component imports core only";
const noRuntime = "Pulumi's runtime";

it.each([
  ["policy/rules/new.ts", 'import { checkCalico } from "../../calico/rules";', walkTheList],
  ["policy/new.ts", 'import type { KubenetSpec } from "../kubenet/spec";', walkTheList],
  ["cli/new.ts", 'import { multus } from "../multus/definition";', walkTheList],
  ["cli/new.ts", 'export * from "../contiv";', walkTheList],
  ["cli/new.ts", 'await import("../calico/ansible/index.js");', walkTheList],
  ["cli/new.ts", 'type Spec = import("../calico/spec").CalicoSpec;', walkTheList],
  ["stack/new.ts", 'import { kubenetShape } from "../kubenet/args/component";', walkTheList],
  ["cli/plan/new.ts", 'import { KubenetMesh } from "../..";', noRuntime],
  ["cli/new.ts", 'import { create } from "../stack/constructors";', noRuntime],
  ["cli/new.ts", 'import { output } from "@pulumi/pulumi";', noRuntime],
  ["calico/insights/new.ts", 'import { CalicoNetwork } from "../resources";', noRuntime],
  ["calico/rules/new.ts", 'import { checkMultus } from "../../multus/rules";', coreOnly],
  ["multus/resources/new.ts", 'import { definitions } from "../../components";', coreOnly],
  ["core/new.ts", 'import type { KubenetSpec } from "../kubenet/spec";', coreOnly],
  ["components.ts", 'require("./calico/rules");', "nothing of a component but its definition"],
])("refuses in %s: %s", async (file, code, reason) => {
  expect(await complaints(file, code)).toEqual([expect.stringContaining(reason)]);
});

it.each([
  ["policy/new.ts", 'import { definitions } from "../components";'],
  ["cli/new.ts", 'import { configKeys } from "../stack/config-keys";'],
  ["stack/new.ts", 'import * as library from "..";'],
  ["calico/args/new.ts", 'import type { Input } from "@pulumi/pulumi";'],
  ["calico/resources/new.ts", 'import { output } from "@pulumi/pulumi";'],
  ["components.ts", 'require("./calico/definition");'],
])("allows in %s: %s", async (file, code) => {
  expect(await complaints(file, code)).toEqual([]);
});
