import { existsSync } from "node:fs";
import path from "node:path";
import { repoPath } from "../../tools/paths";
import { requirement, type Requirement } from "./skip";

/** Upstream CRDs and the Ansible baseline are other people's work, so they live beside the checkout. */
function sharedFolder(): string {
  return path.resolve(process.env.PODNET_SHARED ?? repoPath("..", "shared"));
}

/** A path inside ../shared, which may be absent. */
export function sharedPath(...parts: string[]): string {
  return path.join(sharedFolder(), ...parts);
}

/** For `skipped`: the given file or folder of ../shared exists. */
export function sharedFile(...parts: string[]): Requirement {
  return requirement(existsSync(sharedPath(...parts)), path.posix.join("../shared", ...parts));
}
