import { existsSync, readFileSync, statSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import YAML from "yaml";
import { pluginName } from "../../../packages/core/plugin";
import { repoPath } from "../../../tools/paths";
import { pythonWithSdk } from "../../../tools/toolchain/python";

export interface Project {
  name: string;
  runtime: string | { name: string; options?: object };
  main?: string;
  [setting: string]: unknown;
}

/**
 * The Pulumi.yaml that runs a program, where it lies, from another folder. For Node, `main` names a file: given a
 * folder, the language host would search all of node_modules for plugins on every call.
 */
export function projectFor(program: string): Project {
  if (!existsSync(program)) throw new Error(`There is no Pulumi program at ${program}.`);
  const isFolder = statSync(program).isDirectory();
  const projectFile = path.join(program, "Pulumi.yaml");
  const own = isFolder && existsSync(projectFile) ? (readYaml(projectFile) as Partial<Project>) : {};
  if (own.runtime === "yaml") return own as Project;
  if (languageOf(own) === "python") return { ...(own as Project), runtime: "python", main: program };

  const entry = isFolder ? path.resolve(program, own.main ?? ".") : program;
  const candidates = [entry, path.join(entry, "index.ts"), path.join(entry, "index.js")];
  const main = candidates.find((file) => existsSync(file) && statSync(file).isFile());
  if (!main) throw new Error(`The program ${entry} is missing. If it is compiled, run \`npm run build\`.`);

  // Without TypeScript, the SDK starts about a second sooner.
  const runtime = { name: "nodejs", options: { typescript: main.endsWith(".ts") } };
  return { name: "podnet", runtime, ...own, main };
}

export const languageOf = ({ runtime }: Partial<Project>): string | undefined =>
  typeof runtime === "string" ? runtime : runtime?.name;

/** Gives the project in this folder the checkout's components. Returns the variables that it takes. */
export async function linkComponents(project: Project, dir: string, searchPath?: string): Promise<NodeJS.ProcessEnv> {
  const language = languageOf(project);
  if (language === "nodejs") return linkLibrary(dir);
  return { ...(await linkPlugin(dir, searchPath)), ...(language === "python" && (await pythonWithSdk()).env) };
}

/** Lets a Node program in this folder import the checkout. */
async function linkLibrary(dir: string): Promise<NodeJS.ProcessEnv> {
  const modules = path.join(dir, "modules");
  await writeFile(path.join(dir, "package.json"), "{}\n");
  await mkdir(modules);
  await symlink(repoPath(), path.join(modules, "pulumi-podnet"));
  return { NODE_PATH: [modules, repoPath("node_modules")].join(path.delimiter), PULUMI_IGNORE_AMBIENT_PLUGINS: "true" };
}

/** Puts the checkout's plugin on PATH, as a global install does. The folder gets nothing of Node's. */
async function linkPlugin(dir: string, searchPath = ""): Promise<NodeJS.ProcessEnv> {
  const bin = path.join(dir, "bin");
  await mkdir(bin);
  await symlink(repoPath("dist", "plugin", "main.js"), path.join(bin, pluginName));
  return { PATH: [bin, searchPath].join(path.delimiter), NODE_PATH: undefined };
}

/** The config that a project folder ships for a stack, if any. */
export function shippedConfig(program: string, stack: string): Record<string, unknown> {
  const file = path.join(program, `Pulumi.${stack}.yaml`);
  return existsSync(file) ? ((readYaml(file) as { config?: Record<string, unknown> }).config ?? {}) : {};
}

export function readYaml(file: string): unknown {
  return YAML.parse(readFileSync(file, "utf8"));
}
