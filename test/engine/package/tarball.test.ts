import { rm } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { run, tryRun } from "../../../tools/run";
import { brokenLinks } from "../../support/markdown-links";
import { packTarball, scratchFolder } from "../../support/user-project";

describe("the tarball", () => {
  let folder: string;
  let tarball: string;

  beforeAll(async () => (tarball = await packTarball((folder = await scratchFolder()))));
  afterAll(() => rm(folder, { recursive: true }));

  it.each([
    ["publint", ["run", "--strict"]],
    ["attw", ["--no-definitely-typed"]],
  ])("passes %s", async (program, options) => {
    const { code, output } = await tryRun(repoPath("node_modules", ".bin", program), [...options, tarball]);
    expect(code, output).toBe(0);
  });

  it("holds nothing but the library, its source, its pack and its manual", async () => {
    const files = (await run("tar", ["-tzf", tarball])).trim().split("\n");
    const shipped =
      /^package\/(dist\/.*\.(js|d\.ts)|dist\/(plugin\/|stack\.)schema\.json|(packages|policy-pack|docs|examples)\/.*|LICENSE|(README|CONTRIBUTING)\.md|(package|tsconfig)\.json)$/;
    expect(files.filter((file) => !shipped.test(file))).toEqual([]);
    expect(files.filter((file) => /\/(node_modules|__pycache__)\//.test(file))).toEqual([]);
    const samples = ["packages/core/host/prelude.sh", "docs/tutorial.md", "examples/kubeadm/Pulumi.dev.yaml"];
    expect(files).toEqual(expect.arrayContaining(samples.map((file) => `package/${file}`)));
  });

  it("holds the target of every link in its manual", async () => {
    await run("tar", ["-xzf", tarball, "-C", folder]);
    expect(brokenLinks(path.join(folder, "package"))).toEqual([]);
  });
});
