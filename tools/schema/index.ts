import { chmodSync, writeFileSync } from "node:fs";
import { publicDeclarations } from "../docs/declarations";
import { repoPath } from "../paths";
import { packageSchema } from "./package";
import { stackConfigSchema } from "./stack-config";

/** Completes a freshly compiled dist/ with what the plugin and editors read. */
export function writeSchemas(): void {
  const schema = packageSchema(publicDeclarations());
  writeFileSync(repoPath("dist", "plugin", "schema.json"), JSON.stringify(schema));
  writeFileSync(repoPath("dist", "stack.schema.json"), JSON.stringify(stackConfigSchema(schema)));
  // npm does this on installing, but a checkout is not installed.
  chmodSync(repoPath("dist", "plugin", "main.js"), 0o755);
}
