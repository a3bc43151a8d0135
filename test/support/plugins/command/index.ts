// STAND-IN for Pulumi's command provider, for tests only: no registry serves the real one's source.
// test/engine/support/command-plugin.test.ts holds both to the same behaviour.
import { serve } from "../server";
import { localInputs, remoteInputs } from "./check";
import { commandResource } from "./lifecycle";
import { runLocally } from "./local";

serve("1.2.1", {
  "command:local:Command": commandResource(localInputs, runLocally),
  // A preview never dials, so it need not load the SSH library.
  "command:remote:Command": commandResource(remoteInputs, async (job) => (await import("./remote")).runRemotely(job)),
});
