import { cp, mkdir, readdir, rm, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { repoPath } from "../../../tools/paths";
import { tryRun } from "../../../tools/run";
import { buildRelease, inHistory, releases, tsc } from "../../support/releases";
import { skipped } from "../../support/skip";
import { scratchFolder } from "../../support/user-project";

for (const release of releases) {
  const title = `the examples of format ${release.format}`;

  describe.skipIf(skipped(title, inHistory(release)))(title, () => {
    it("compile against the working tree", async () => {
      const project = await scratchFolder();
      onTestFinished(() => rm(project, { recursive: true }));
      const inside = (...parts: string[]) => path.join(project, ...parts);

      await cp(path.join(await buildRelease(release), "examples"), inside("examples"), { recursive: true });
      await mkdir(inside("node_modules"));
      await symlink(repoPath(), inside("node_modules", "pulumi-podnet"));
      for (const scope of ["@pulumi", "@types"]) {
        await symlink(repoPath("node_modules", scope), inside("node_modules", scope));
      }
      // They all have the same options, and one run of the compiler reads the SDKs' types once.
      const files = (await readdir(inside("examples"), { recursive: true }))
        .filter((file) => file.endsWith(".ts"))
        .map((file) => path.join("examples", file));
      expect(files).toContain("examples/basic/index.ts");
      await writeFile(inside("tsconfig.json"), JSON.stringify({ extends: "./examples/basic/tsconfig.json", files }));

      expect(await tryRun(process.execPath, [tsc, "--noEmit"], { cwd: project })).toMatchObject({
        code: 0,
        output: "",
      });
    });
  });
}
