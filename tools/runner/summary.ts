import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { Tally } from "./tally";

/**
 * Runs checks and tests, and ends with what was skipped and why, what failed, and the count.
 * `work` returns the names of the tests that were skipped unasked: these fail the run if no reason was given.
 */
export async function withSummary(work: (tally: Tally, scratch: string) => Promise<string[]>): Promise<void> {
  const tally = new Tally();
  const scratch = await mkdtemp(path.join(os.tmpdir(), "podnet-test-"));
  const skipLog = (process.env.PODNET_SKIP_LOG = path.join(scratch, "skips"));

  try {
    await writeFile(skipLog, "");
    const skippedTests = await work(tally, scratch);
    const reasons = new Set((await readFile(skipLog, "utf8")).split("\n").filter(Boolean));
    for (const reason of reasons) console.log(`Skipped ${reason}.`);
    if (reasons.size === 0)
      tally.failures.push(...skippedTests.map((test) => `${test} (skipped with no reason given)`));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  tally.conclude();
}
