import { link, mkdir, readdir, symlink } from "node:fs/promises";
import path from "node:path";
import { which } from "../run";
import { cached, isInCache } from "./cache";
import { goProgram, canGetGo } from "./go";
import { allPlugins, describePlugin, findPlugin, type Plugin, type PluginName } from "./plugins";

export interface PulumiToolchain {
  /** The path of the CLI. */
  cli: string;
  isUsersOwn: boolean;
  plugins: Plugin[];
  /** A PULUMI_HOME that holds just these plugins. */
  home: string;
}

export interface ToolchainOptions {
  /** By default all. The Kubernetes plugin takes ten minutes to build, so leave it out where it is not needed. */
  plugins?: readonly PluginName[];
}

/** Finds or builds the CLI and the plugins. */
export async function pulumiToolchain(options: ToolchainOptions = {}): Promise<PulumiToolchain> {
  const own = usersOwnPulumi();
  const cli = own ?? (await builtPulumi());
  const plugins: Plugin[] = [];
  for (const name of options.plugins ?? allPlugins) plugins.push(await findPlugin(name, own));

  const home = await cached("pulumi-home", plugins, async (tmpDir) => {
    await mkdir(path.join(tmpDir, "plugins"));
    for (const { name, folderName, executable } of plugins) {
      const folder = path.join(tmpDir, "plugins", folderName);
      await mkdir(folder);
      await symlink(executable, path.join(folder, `pulumi-resource-${name}`));
    }
  });
  return { cli, isUsersOwn: own !== undefined, plugins, home };
}

/** The variables under which `pulumi` works with no network. The back end and the passphrase are the caller's. */
export async function pulumiEnvironment(options: ToolchainOptions = {}): Promise<Record<string, string>> {
  return environmentOf(await pulumiToolchain(options));
}

export function environmentOf({ cli, home }: PulumiToolchain): Record<string, string> {
  return {
    PATH: [path.dirname(cli), process.env.PATH].join(path.delimiter),
    PULUMI_HOME: home,
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  };
}

/** One line for each part: what is real, and what is a stand-in. */
export function describeToolchain({ cli, isUsersOwn, plugins }: PulumiToolchain): string {
  const origin = isUsersOwn ? `your own (${cli})` : "real, built from its Go module";
  return [`pulumi: ${origin}`, ...plugins.map(describePlugin)].join("\n");
}

export function canGetPulumi(): boolean {
  return usersOwnPulumi() !== undefined || canGetGo();
}

function usersOwnPulumi(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => !isInCache(folder));
  return which("pulumi", folders.join(path.delimiter));
}

async function builtPulumi(): Promise<string> {
  let parts: string[];
  try {
    parts = [await goProgram("pulumi"), await goProgram("language-hosts")];
  } catch (cause) {
    if (canGetGo()) throw cause;
    throw new Error(
      "Neither pulumi nor go is on PATH. Install Pulumi (https://www.pulumi.com/docs/install/), " +
        "or install Go, from which it is then built.",
      { cause },
    );
  }
  // The CLI looks for its helpers beside its own file, after following symbolic links: hence hard ones.
  const folder = await cached("pulumi-cli", parts, async (tmpDir) => {
    for (const part of parts) {
      for (const file of await readdir(part)) await link(path.join(part, file), path.join(tmpDir, file));
    }
  });
  return path.join(folder, "pulumi");
}
