// Earlier releases of this package, built from the checkout's history.
import { spawnSync } from "node:child_process";
import { rm } from "node:fs/promises";
import path from "node:path";
import { repoPath } from "../../tools/paths";
import { run } from "../../tools/run";
import { cached } from "../../tools/toolchain/cache";
import { requirement, type Requirement } from "./skip";
import { npm } from "./user-project";

export interface Release {
  /** The version of what it leaves in a stack's state and on hosts. */
  format: number;
  commit: string;
}

/** The last release of each format. The working tree must take over from every one. */
export const releases: readonly Release[] = [{ format: 1, commit: "41c043f8e2f407fab0004b3b5b3dd1bffba02e8d" }];

export const tsc = repoPath("node_modules", "typescript", "bin", "tsc");

/** For `skipped`: a shallow clone, or a copy without .git, does not have the commit. */
export function inHistory({ commit }: Release): Requirement {
  const { status } = spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: repoPath() });
  return requirement(status === 0, `a clone with the commit ${commit.slice(0, 7)} (git fetch --unshallow)`);
}

/**
 * The folder of the release, compiled, with the dependencies of its own lock file. Its peers are left out: a program
 * finds those of the checkout, so that nothing but the library changes in an upgrade.
 */
export function buildRelease({ commit }: Release): Promise<string> {
  return cached("release", commit, async (folder) => {
    const archive = path.join(folder, "release.tar");
    await run("git", ["archive", "--output", archive, commit], { cwd: repoPath() });
    await run("tar", ["--extract", "--file", archive], { cwd: folder });
    await rm(archive);
    await npm(folder, "install", "--omit=dev", "--omit=peer", "--ignore-scripts");
    const types = repoPath("node_modules", "@types");
    await run(process.execPath, [tsc, "--noCheck", "--declaration", "false", "--typeRoots", types], { cwd: folder });
  });
}
