import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import type { JsonTestResults } from "vitest/reporters";
import { repoPath } from "../paths";
import type { Tally } from "./tally";
import type { Tier } from "./tiers";

/** Runs the tiers' tests and counts them. Returns the names of those that were skipped. */
export async function runVitest(tiers: Tier[], filters: string[], scratch: string, tally: Tally): Promise<string[]> {
  const reportFile = path.join(scratch, "report.json");
  const args = [
    ...["run", "--reporter=default", "--reporter=json", `--outputFile.json=${reportFile}`],
    ...tiers.map((tier) => `--project=${tier}`),
    ...filters,
  ];
  const vitest = spawn(repoPath("node_modules", ".bin", "vitest"), args, { cwd: repoPath(), stdio: "inherit" });
  const [code] = (await once(vitest, "close")) as [number | null];

  const files = existsSync(reportFile)
    ? (JSON.parse(readFileSync(reportFile, "utf8")) as JsonTestResults).testResults
    : [];
  const failures: string[] = [];
  const skips: string[] = [];
  for (const { name, status, assertionResults: tests } of files) {
    const file = path.relative(repoPath(), name);
    for (const test of tests) {
      if (test.status === "passed") tally.passed++;
      else if (test.status === "failed") failures.push(`${file}: ${test.fullName}`);
      // A failed hook also leaves its tests skipped, but that is counted below.
      else if (status !== "failed") skips.push(`${file}: ${test.fullName}`);
    }
    if (status === "failed" && !tests.some((test) => test.status === "failed")) failures.push(file);
  }
  if (code !== 0 && failures.length === 0) failures.push("Vitest, outside any test");
  tally.failures.push(...failures);
  return skips;
}
