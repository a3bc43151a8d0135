// A user's project outside the checkout, with the package installed by npm.
import { cp, mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { entryOf, mapRecord } from "../../packages/core/records";
import { repoPath } from "../../tools/paths";
import { run, which } from "../../tools/run";

interface Manifest {
  peerDependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

/** The versions that the checkout is tested with, or an end of the accepted ranges: PODNET_PEERS=oldest or newest. */
async function peerVersions(): Promise<Record<string, string | undefined>> {
  const manifest = JSON.parse(await readFile(repoPath("package.json"), "utf8")) as Manifest;
  const { peerDependencies: ranges, devDependencies: usual } = manifest;
  const choices = {
    usual: mapRecord(ranges, (_, name) => usual[name]),
    oldest: mapRecord(ranges, (range) => range.replace("^", "")),
    newest: ranges,
  };
  const peers = entryOf(choices, process.env.PODNET_PEERS ?? "usual");
  return { ...peers, typescript: usual.typescript, "@types/node": usual["@types/node"] };
}

/** npm, kept from all but the registry: install scripts find no Pulumi to download plugins with, and no C headers. */
export function npm(cwd: string, ...args: string[]): Promise<string> {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => !which("pulumi", folder));
  const env = { PATH: folders.join(path.delimiter), npm_config_nodedir: cwd, npm_config_update_notifier: "false" };
  return run("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], { cwd, env });
}

export const scratchFolder = (): Promise<string> => mkdtemp(path.join(os.tmpdir(), "podnet-package-"));

/** What `npm pack` makes of the checkout. */
export async function packTarball(folder: string): Promise<string> {
  const printed = await npm(repoPath(), "pack", "--ignore-scripts", "--silent", "--pack-destination", folder);
  return path.join(folder, printed.trim().split("\n").at(-1) ?? "");
}

/** The URL of a repository with the checkout's files as they are now, committed or not. */
export async function gitUrl(folder: string): Promise<string> {
  const repository = path.join(folder, "repository");
  const isIgnored = (file: string) => /^(\.git|node_modules|dist)$/.test(path.basename(file));
  await cp(repoPath(), repository, { recursive: true, filter: (file) => !isIgnored(file) });
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "--all"], [...identity, "commit", "--message=test"]]) {
    await run("git", args, { cwd: repository });
  }
  return `git+file://${repository}`;
}

export async function installInto(project: string, source: string, files: Record<string, string>): Promise<void> {
  const manifest = { name: "user", version: "1.0.0", private: true, dependencies: await peerVersions() };
  // npm 12 refuses a git dependency unless it is allowed.
  const settings = { "package.json": JSON.stringify(manifest), ".npmrc": "allow-git=root\n" };
  for (const [file, text] of Object.entries({ ...settings, ...files })) {
    await mkdir(path.dirname(path.join(project, file)), { recursive: true });
    await writeFile(path.join(project, file), text);
  }
  await npm(project, "install", source);
}
