import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { repoPath } from "./paths";
import { requirement, type Requirement } from "./skip";

/** Upstream CRDs and the Ansible baseline are other people's work, so they live beside the checkout. */
function sharedFolder(): string {
  if (process.env.PODNET_SHARED) return path.resolve(process.env.PODNET_SHARED);
  const beside = repoPath("..", "shared");
  const modules = repoPath("node_modules");
  if (existsSync(beside) || !existsSync(modules)) return beside;
  // A git worktree that borrows the main checkout's node_modules borrows its neighbour too.
  return path.resolve(realpathSync(modules), "..", "..", "shared");
}

/** A path inside ../shared, which may be absent. */
export function sharedPath(...parts: string[]): string {
  return path.join(sharedFolder(), ...parts);
}

/** For `skipped`: the given file or folder of ../shared exists. */
export function sharedFile(...parts: string[]): Requirement {
  return requirement(existsSync(sharedPath(...parts)), path.posix.join("../shared", ...parts));
}
