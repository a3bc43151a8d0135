// `npm run check`: all that needs neither Pulumi, Go nor root. The checks and the tests run side by side.
import { staticChecks } from "./checks";
import { main } from "../main";
import { withSummary } from "./summary";
import { runVitest } from "./vitest";

main(() =>
  withSummary(async (tally, scratch) => {
    const [skippedTests] = await Promise.all([
      runVitest(["unit"], [], scratch, tally),
      staticChecks(tally, { isQuick: true }),
    ]);
    return skippedTests;
  }),
);
