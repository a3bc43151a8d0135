import { repoPath } from "../paths";
import { run } from "../run";

/** Brings dist/ up to date. It is also Vitest's global set-up, which every tier calls: the first call does the work. */
export default async function compile(): Promise<void> {
  if (process.env.PODNET_COMPILED) return;
  await run(process.execPath, [repoPath("node_modules", "typescript", "bin", "tsc")], { cwd: repoPath() });
  process.env.PODNET_COMPILED = "true";
}
