import path from "node:path";
import { describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { tryRun, which } from "../../../tools/run";
import { requirement, skipped } from "../../support/skip";
import { canUseCondaForge, condaClient, condaPrograms } from "../../../tools/toolchain";

const obtainable = requirement(
  which("actionlint") !== undefined || canUseCondaForge(),
  `actionlint, or ${condaClient}`,
);

describe.skipIf(skipped("the check of the example workflow", obtainable))("the example workflow", () => {
  it("passes actionlint", async () => {
    const actionlint = which("actionlint") ?? path.join(await condaPrograms("actionlint", "1.7.12"), "actionlint");
    const workflow = repoPath("examples", "github-actions", "network.yml");
    expect(await tryRun(actionlint, [workflow])).toMatchObject({ code: 0, output: "" });
  });
});
