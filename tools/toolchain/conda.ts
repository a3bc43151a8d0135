// Programs from conda-forge. The user's own micromamba installs them, or else rattler, the conda project's library.
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { run, which } from "../run";
import { cached } from "./cache";
import { canInstallPackages, ensureSystemPackages } from "./system";

/** What `canUseCondaForge` asks for, to complete the sentence "It needs …". */
export const condaClient = "Linux with micromamba, or with Python 3.10 or later and pip";

export function canUseCondaForge(): boolean {
  return process.platform === "linux" && (which("micromamba") !== undefined || canInstallPackages() || hasPip());
}

/** The folder of a conda-forge package's programs. */
export async function condaPrograms(name: string, version: string): Promise<string> {
  return programsIn(await cached(name, version, (tmpDir) => installFromConda(tmpDir, [`${name}=${version}`])));
}

/** Where `installFromConda` has put the programs. */
export const programsIn = (folder: string): string => path.join(folder, "env", "bin");

export async function installFromConda(folder: string, packages: readonly string[]): Promise<void> {
  if (!canUseCondaForge()) throw new Error(`Fetching ${packages.join(" and ")} from conda-forge needs ${condaClient}.`);
  const prefix = path.join(folder, "env");
  if (which("micromamba")) {
    await run("micromamba", ["create", "--yes", "--prefix", prefix, "--channel", "conda-forge", ...packages]);
  } else {
    const env = { PYTHONPATH: await rattler() };
    await run("python3", [path.join(__dirname, "rattler", "create.py"), prefix, ...packages], { env });
  }
}

function hasPip(): boolean {
  return spawnSync("python3", ["-c", "import pip, sys; assert sys.version_info >= (3, 10)"]).status === 0;
}

/** The folder from which Python imports rattler. */
async function rattler(): Promise<string> {
  const requirements = path.join(__dirname, "rattler", "requirements.txt");
  return cached("rattler", await readFile(requirements, "utf8"), async (tmpDir) => {
    if (!hasPip()) await ensureSystemPackages(["python3-pip"]);
    if (!hasPip()) throw new Error(`Fetching from conda-forge needs ${condaClient}. The python3 on PATH does not do.`);
    const options = ["--disable-pip-version-check", "--only-binary=:all:", "--require-hashes"];
    await run("python3", ["-m", "pip", "install", ...options, "--target", tmpDir, "--requirement", requirements]);
  });
}
