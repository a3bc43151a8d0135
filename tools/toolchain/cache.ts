import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readlink, rename, rm, symlink } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { say, withProgress } from "./progress";

/** A path in the cache outside the checkout: $PODNET_CACHE, or else pulumi-podnet in the user's cache folder. */
export function cacheDir(...parts: string[]): string {
  const { PODNET_CACHE, XDG_CACHE_HOME } = process.env;
  const root = PODNET_CACHE || path.join(XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "pulumi-podnet");
  return path.resolve(root, ...parts);
}

/**
 * The folder that `build` fills, built once for each `key`: any JSON value that holds all that the result depends on.
 * The folder appears by rename, so an interrupted build is never taken for a finished one.
 */
export async function cached(name: string, key: unknown, build: (tmpDir: string) => Promise<unknown>): Promise<string> {
  const digest = createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 12);
  const folder = cacheDir(`${name}-${digest}`);
  if (existsSync(folder)) return folder;

  await withLock(path.basename(folder), async () => {
    if (existsSync(folder)) return;
    const partial = await mkdtemp(`${folder}.partial-`);
    try {
      await chmod(partial, 0o755);
      await withProgress(`Building ${name}`, () => build(partial));
      await rename(partial, folder);
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
  });
  return folder;
}

/** Runs `work` while no other process does so under the same name. A dead holder's lock is taken over. */
export async function withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
  await mkdir(cacheDir("locks"), { recursive: true });
  const lock = cacheDir("locks", name);
  for (let attempt = 0; !(await tryLock(lock)); attempt++) {
    if (attempt % 150 === 10) say(`Waiting for another process to finish ${name} ...`);
    await sleep(200);
  }
  try {
    return await work();
  } finally {
    await rm(lock, { force: true });
  }
}

/** The lock is a symbolic link to its holder's process id: one atomic call both takes it and signs it. */
async function tryLock(lock: string): Promise<boolean> {
  try {
    await symlink(String(process.pid), lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  if (await isAbandoned(lock)) {
    // Two waiters may both see the dead holder; the slower must not remove the lock that the faster has just taken.
    await withLock(`${path.basename(lock)}.takeover`, async () => {
      if (await isAbandoned(lock)) await rm(lock, { force: true });
    });
  }
  return false;
}

async function isAbandoned(lock: string): Promise<boolean> {
  try {
    process.kill(Number(await readlink(lock)), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Whether a path is one of our own products, as opposed to something that the user installed. */
export function isInCache(file: string): boolean {
  return path.resolve(file).startsWith(cacheDir() + path.sep);
}
