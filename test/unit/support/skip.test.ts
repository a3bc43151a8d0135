import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, it, vi } from "vitest";
import { requirement, skipped } from "../../support/skip";

const scratch = mkdtempSync(path.join(os.tmpdir(), "podnet-skip-"));
const log = path.join(scratch, "log");
vi.stubEnv("PODNET_SKIP_LOG", log);
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(scratch, { recursive: true });
});

const [present, absent] = [requirement(true, "air"), requirement(false, "wings")];

it("names what it skips, and what is missing", () => {
  vi.stubEnv("CI", "");
  expect([skipped("breathing", present), skipped("flying", present, absent)]).toEqual([false, true]);
  expect(readFileSync(log, "utf8")).toBe("flying: it needs wings\n");
});

it("fails under CI, unless all that is missing cannot be had there", () => {
  vi.stubEnv("CI", "true");
  const unobtainable = requirement(false, "magic", { unobtainableInCi: true });
  expect(skipped("flying", unobtainable)).toBe(true);
  expect(() => skipped("flying", unobtainable, absent)).toThrow("Under CI=true a skip is a failure");
});
