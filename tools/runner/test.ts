// `npm test [-- FILTER…]` and `npm run test:vm`. With a filter, or for the VM tier, the static checks are left out.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { staticChecks } from "./checks";
import { main } from "../main";
import { Tally } from "./tally";
import { prepareTiers } from "./tiers";
import { runVitest } from "./vitest";

main(async () => {
  const args = process.argv.slice(2);
  const filters = args.filter((arg) => arg !== "--vm");
  const tally = new Tally();
  const scratch = await mkdtemp(path.join(os.tmpdir(), "podnet-test-"));
  const skipLog = (process.env.PODNET_SKIP_LOG = path.join(scratch, "skips"));

  try {
    await writeFile(skipLog, "");
    if (args.length === 0) await staticChecks(tally);
    const tiers = await prepareTiers(args.includes("--vm") ? ["vm"] : ["unit", "engine", "lab"], tally);
    const skippedTests = tiers.length > 0 ? await runVitest(tiers, filters, scratch, tally) : [];

    const reasons = new Set((await readFile(skipLog, "utf8")).split("\n").filter(Boolean));
    for (const reason of reasons) console.log(`Skipped ${reason}.`);
    if (reasons.size === 0 && filters.length === 0) {
      tally.failures.push(...skippedTests.map((test) => `${test} (skipped with no reason given)`));
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  tally.conclude();
});
