import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { start } from "../../../tools/run";
import { cached, cacheDir, withLock } from "../../../tools/toolchain/cache";

beforeEach(async () => {
  vi.stubEnv("PODNET_CACHE", await mkdtemp(path.join(os.tmpdir(), "podnet-cache-")));
});
afterEach(async () => {
  await rm(cacheDir(), { recursive: true });
  vi.unstubAllEnvs();
});

it("builds once for callers who come together, and again for a new key", async () => {
  const build = vi.fn((folder: string) => writeFile(path.join(folder, "made"), "yes"));
  const [first, second] = await Promise.all([cached("thing", 1, build), cached("thing", 1, build)]);
  expect([second, build.mock.calls.length]).toEqual([first, 1]);
  expect(await readFile(path.join(first, "made"), "utf8")).toBe("yes");
  expect(await cached("thing", 2, build)).not.toBe(first);
});

it("keeps nothing of a failed build", async () => {
  await expect(cached("thing", 1, () => Promise.reject(new Error("broken")))).rejects.toThrow("broken");
  expect(await readdir(cacheDir(), { recursive: true })).toEqual(["locks"]);
});

it("takes over the lock of a process that has died", async () => {
  const holder = start("true");
  await holder.done;
  await mkdir(cacheDir("locks"));
  await symlink(String(holder.child.pid), cacheDir("locks", "thing"));
  expect(await withLock("thing", () => Promise.resolve("entered"))).toBe("entered");
});
