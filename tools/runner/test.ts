// `npm test [-- FILTER…]` and `npm run test:vm`. With a filter, or for the VM tier, the static checks are left out.
import { staticChecks } from "./checks";
import { main } from "../main";
import { withSummary } from "./summary";
import { prepareTiers } from "./tiers";
import { runVitest } from "./vitest";

const args = process.argv.slice(2);
const filters = args.filter((arg) => arg !== "--vm");

main(() =>
  withSummary(async (tally, scratch) => {
    if (args.length === 0) await staticChecks(tally);
    const tiers = await prepareTiers(args.includes("--vm") ? ["vm"] : ["unit", "engine", "lab"], tally);
    const skippedTests = tiers.length > 0 ? await runVitest(tiers, filters, scratch, tally) : [];
    return filters.length === 0 ? skippedTests : [];
  }),
);
