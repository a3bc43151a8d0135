import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { repoPath } from "../paths";
import { run } from "../run";

/** tsc leaves the output of a source that is gone, and Node would load an old `spec.js` before `spec/index.js`. */
export function removeStaleOutput(sources: string, outputs: string): void {
  if (!existsSync(outputs)) return;
  for (const file of readdirSync(outputs, { recursive: true, encoding: "utf8" })) {
    const source = file.replace(/\.(js|d\.ts)$/, ".ts");
    if (source !== file && !existsSync(path.join(sources, source))) rmSync(path.join(outputs, file), { force: true });
  }
}

const changedAt = (...parts: string[]): number => statSync(repoPath(...parts), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Making them takes seconds. tsc rewrites its build info whenever it has compiled anything. */
function areSchemasCurrent(): boolean {
  const generators = readdirSync(repoPath("tools", "schema")).map((file) => changedAt("tools", "schema", file));
  const sources = [changedAt("dist", ".tsbuildinfo"), changedAt("package.json"), ...generators];
  return changedAt("dist", "stack.schema.json") > Math.max(...sources);
}

/** Brings dist/ up to date. It is also Vitest's global set-up, which every tier calls: the first call does the work. */
export default async function compile(): Promise<void> {
  // By folder, because a test's `npm install` builds another copy with this environment.
  if (process.env.PODNET_COMPILED === repoPath()) return;
  removeStaleOutput(repoPath("packages"), repoPath("dist"));
  await run(process.execPath, [repoPath("node_modules", "typescript", "bin", "tsc")], { cwd: repoPath() });
  if (!areSchemasCurrent()) (await import("../schema/index.js")).writeSchemas();
  process.env.PODNET_COMPILED = repoPath();
}
