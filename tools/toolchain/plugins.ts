import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { repoPath } from "../paths";
import { tryRun, which } from "../run";
import { cached, isInCache } from "./cache";
import { goProgram } from "./go";
import { say } from "./progress";
import { standIn } from "./stand-ins";

export const allPlugins = ["command", "random", "kubernetes"] as const;
export type PluginName = (typeof allPlugins)[number];

export interface Plugin {
  name: PluginName;
  /** The folder in which the engine looks for it, under plugins/ in its home. */
  folderName: string;
  executable: string;
  origin: "PODNET_PLUGINS" | "installed" | "built" | "stand-in";
}

/** The best plugin to be had: from PODNET_PLUGINS, else from the user's own Pulumi, else built here. */
export async function findPlugin(name: PluginName, ownPulumi?: string): Promise<Plugin> {
  // The engine takes only the version that the SDK asks for, so whatever we have is filed under that one.
  const manifest = readFileSync(repoPath("node_modules", "@pulumi", name, "package.json"), "utf8");
  const { version } = JSON.parse(manifest) as { version: string };
  const folderName = `resource-${name}-v${version}`;
  const program = `pulumi-resource-${name}`;
  const found = (origin: Plugin["origin"], executable: string) => ({ name, folderName, executable, origin });

  const given = givenPlugin(program, folderName);
  if (given) return found("PODNET_PLUGINS", given);

  const installed = () => which(program, path.join(ownHome(), "plugins", folderName));
  if (ownPulumi && !installed()) await tryDownloadOnce(ownPulumi, name, version);
  const own = ownPulumi && installed();
  if (own) return found("installed", own);

  if (name === "kubernetes") return found("built", path.join(await goProgram(name), program));
  return found("stand-in", await standIn(name));
}

export function describePlugin({ name, origin, executable }: Plugin): string {
  const descriptions = {
    PODNET_PLUGINS: `real, from PODNET_PLUGINS (${executable})`,
    installed: `real, installed by your pulumi (${executable})`,
    built: "real, built from its Go module (4.25.0, so Pulumi warns that the SDK is newer)",
    "stand-in": "STAND-IN from test/support/plugins; a real one in PODNET_PLUGINS would win",
  };
  return `${name} plugin: ${descriptions[origin]}`;
}

function givenPlugin(program: string, folderName: string): string | undefined {
  if (!process.env.PODNET_PLUGINS) return undefined;
  // npm runs scripts in the checkout, but a relative path means one from where npm was called.
  const folder = path.resolve(process.env.INIT_CWD ?? "", process.env.PODNET_PLUGINS);
  if (!existsSync(folder)) {
    throw new Error(`PODNET_PLUGINS names ${folder}, which does not exist. Name a folder of pulumi-resource-* files.`);
  }
  const candidates = [path.join(folder, program), path.join(folder, folderName, program)];
  const file = candidates.find((candidate) => existsSync(candidate));
  if (file && !which(program, path.dirname(file))) throw new Error(`${file} is not executable. Run chmod +x on it.`);
  return file;
}

function ownHome(): string {
  const { PULUMI_HOME } = process.env;
  return PULUMI_HOME && !isInCache(PULUMI_HOME) ? PULUMI_HOME : path.join(os.homedir(), ".pulumi");
}

/** The attempt is remembered, so that a machine without a route to the releases does not wait in every test. */
async function tryDownloadOnce(pulumi: string, name: string, version: string): Promise<void> {
  if (process.env.PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION) return;
  await cached(`download-of-${name}`, [pulumi, version, ownHome()], async (folder) => {
    const args = ["plugin", "install", "resource", name, version];
    const { code, output } = await tryRun(pulumi, args, { env: { PULUMI_HOME: ownHome() }, timeoutMs: 300_000 });
    if (code !== 0) say(`The download failed. To try again, run: pulumi ${args.join(" ")}`);
    await writeFile(path.join(folder, "log"), output);
  });
}
