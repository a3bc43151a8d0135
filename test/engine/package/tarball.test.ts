import { rm } from "node:fs/promises";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { run, tryRun } from "../../../tools/run";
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

  it("holds nothing but the library, its source and its pack", async () => {
    const files = (await run("tar", ["-tzf", tarball])).trim().split("\n");
    const shipped =
      /^package\/(dist\/.*\.(js|d\.ts)|dist\/(plugin\/|stack\.)schema\.json|(packages|policy-pack)\/.*|LICENSE|README\.md|(package|tsconfig)\.json)$/;
    expect(files.filter((file) => !shipped.test(file))).toEqual([]);
    expect(files).toContain("package/packages/core/host/prelude.sh");
  });
});
