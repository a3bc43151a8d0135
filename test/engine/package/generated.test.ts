import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { generatedFiles } from "../../../tools/docs";
import { repoPath } from "../../../tools/paths";

it("the recorded API and the reference match the source", () => {
  for (const [file, text] of Object.entries(generatedFiles())) {
    const advice = `${file} is out of date. If the change is meant, run \`npm run docs\``;
    expect.soft(text, advice).toBe(readFileSync(repoPath(file), "utf8"));
  }
});
