import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import YAML from "yaml";

export interface Project {
  name: string;
  main: string;
  [setting: string]: unknown;
}

/**
 * The Pulumi.yaml that runs a program, where it lies, from another folder. `main` always names a file: given a
 * folder, the language host would search all of node_modules for plugins on every call.
 */
export function projectFor(program: string): Project {
  if (!existsSync(program)) throw new Error(`There is no Pulumi program at ${program}.`);
  const isFolder = statSync(program).isDirectory();
  const projectFile = path.join(program, "Pulumi.yaml");
  const own = isFolder && existsSync(projectFile) ? (readYaml(projectFile) as Partial<Project>) : {};

  const entry = isFolder ? path.resolve(program, own.main ?? ".") : program;
  const candidates = [entry, path.join(entry, "index.ts"), path.join(entry, "index.js")];
  const main = candidates.find((file) => existsSync(file) && statSync(file).isFile());
  if (!main) throw new Error(`The program ${entry} is missing. If it is compiled, run \`npm run build\`.`);

  // Without TypeScript, the SDK starts about a second sooner.
  const runtime = { name: "nodejs", options: { typescript: main.endsWith(".ts") } };
  return { name: "podnet", runtime, ...own, main };
}

/** The config that a project folder ships for a stack, if any. */
export function shippedConfig(program: string, stack: string): Record<string, unknown> {
  const file = path.join(program, `Pulumi.${stack}.yaml`);
  return existsSync(file) ? ((readYaml(file) as { config?: Record<string, unknown> }).config ?? {}) : {};
}

export function readYaml(file: string): unknown {
  return YAML.parse(readFileSync(file, "utf8"));
}
