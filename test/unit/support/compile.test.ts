import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { removeStaleOutput } from "../../../tools/runner/compile";

it("removes the output of a file that has become a folder, and nothing else", async () => {
  const root = await mkdtemp(path.join(os.tmpdir(), "podnet-compile-"));
  onTestFinished(() => rm(root, { recursive: true }));
  const outputs = [".tsbuildinfo", "a/spec.js", "a/spec.d.ts", "a/spec/index.js", "a/spec/index.d.ts"];
  for (const file of ["packages/a/spec/index.ts", ...outputs.map((output) => `dist/${output}`)]) {
    await mkdir(path.dirname(path.join(root, file)), { recursive: true });
    await writeFile(path.join(root, file), "");
  }

  removeStaleOutput(path.join(root, "packages"), path.join(root, "dist"));

  const left = await readdir(path.join(root, "dist"), { recursive: true });
  expect(left.sort()).toEqual([".tsbuildinfo", "a", "a/spec", "a/spec/index.d.ts", "a/spec/index.js"]);
});
