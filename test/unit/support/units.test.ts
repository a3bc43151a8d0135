import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { which } from "../../../tools/run";
import { verifyUnits } from "../../../tools/runner/units";
import { requirement, skipped } from "../../support/skip";

const hasSystemd = requirement(which("systemd-analyze") !== undefined, "systemd-analyze on PATH");

describe.skipIf(skipped("the test of the unit check", hasSystemd))("the check of systemd units", () => {
  const scratch = mkdtempSync(path.join(os.tmpdir(), "podnet-unit-"));
  afterAll(() => rmSync(scratch, { recursive: true }));

  const verify = (extraLine: string) => {
    const file = path.join(scratch, "sample.service");
    writeFileSync(file, `[Service]\nExecStart=/usr/local/sbin/only-on-hosts apply\n${extraLine}\n`);
    return verifyUnits([file]);
  };

  it("passes a unit whose program is not on this machine", async () => {
    await expect(verify("Type=oneshot")).resolves.toBeUndefined();
  });

  it("fails on what systemd would only warn about", async () => {
    await expect(verify("Typo=oneshot")).rejects.toThrow("Typo");
  });
});
