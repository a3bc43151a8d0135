// Most of the time that `podnet plan` takes goes into loading modules.
import path from "node:path";
import { expect, it } from "vitest";
import { version } from "../../../package.json";
import { repoPath } from "../../../tools/paths";
import { run, tryRun } from "../../../tools/run";
import { withFiles } from "../../support/podnet";
import { baseArgs } from "../../support/summaries";

const listModules = 'process.on("exit", () => console.log(Object.keys(require.cache).join("\\n")));';

const modulesToPlan = (config: object): Promise<string[]> =>
  withFiles({ "list.js": listModules, "stack.yaml": JSON.stringify({ config }) }, async (cwd) => {
    const args = ["--require", "./list.js", repoPath("dist", "cli", "main.js"), "plan", "stack.yaml"];
    const { code, stdout, stderr } = await tryRun(process.execPath, args, { cwd });
    expect(code, stderr).toBe(0);
    return stdout.split("\n").filter((line) => path.isAbsolute(line));
  });

it("podnet plan loads only the components in its file", async () => {
  const loaded = await modulesToPlan({ mesh: baseArgs.mesh });
  expect(loaded.filter((file) => file.endsWith("definition.js"))).toEqual([repoPath("dist/kubenet/definition.js")]);
});

it("podnet plan loads nothing of Pulumi's, whatever it plans", async () => {
  const loaded = await modulesToPlan(baseArgs);
  expect(loaded).toContain(repoPath("dist/multus/definition.js"));
  expect(loaded.filter((file) => file.includes("/@pulumi/"))).toEqual([]);
});

it("podnet --version prints the package's version", async () => {
  expect(await run(process.execPath, [repoPath("dist", "cli", "main.js"), "--version"])).toBe(`${version}\n`);
});
