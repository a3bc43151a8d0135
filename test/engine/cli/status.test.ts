// `podnet status` without a state that it can use. test/lab/atomic/status.test.ts runs it on real stacks.
import { chmod } from "node:fs/promises";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { type RunResult, tryRun } from "../../../tools/run";
import { withFiles } from "../../support/podnet";

/** The compiled command, with at most 512 MB of memory. */
function status(PATH: string): Promise<RunResult> {
  const podnet = [process.execPath, repoPath("dist", "cli", "main.js"), "status"];
  return tryRun("/bin/sh", ["-c", 'ulimit -d 524288; exec "$@"', "sh", ...podnet], { env: { PATH } });
}

const statusWithPulumi = (script: string): Promise<RunResult> =>
  withFiles({ pulumi: `#!/bin/sh\n${script}\n` }, async (folder) => {
    await chmod(path.join(folder, "pulumi"), 0o755);
    return status([folder, process.env.PATH].join(path.delimiter));
  });

describe("podnet status", () => {
  it.each([
    ["stops reading a state at the limit", "exec cat /dev/zero", /larger than 256 MiB, the limit/],
    ["passes Pulumi's reason on", "echo 'no stack selected' >&2; exit 255", /^no stack selected\n.*cannot be read/],
    ["says that a new stack has no hosts", `echo '{ "deployment": {} }'`, /no component with hosts/],
  ])("%s", async (_, script, message) => {
    const { code, stdout, stderr } = await statusWithPulumi(script);
    expect({ code, stdout }, stderr).toEqual({ code: 1, stdout: "" });
    expect(stderr).toMatch(message);
  });

  it("says that Pulumi is missing", async () => {
    expect((await status("/nonexistent")).stderr).toMatch(/^pulumi cannot be run. Put it on PATH/);
  });
});
