// A Python in which `import pulumi_podnet` gives the SDK that Pulumi generates from the checkout's schema.
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { repoPath } from "../paths";
import { run } from "../run";
import { cached, cacheDir } from "./cache";
import { goProgram } from "./go";
import { pulumiToolchain } from "./pulumi";

export interface Python {
  /** An interpreter that has pulumi and mypy. */
  executable: string;
  /** The folder of the generated source, which holds pulumi_podnet/. */
  sdk: string;
  /** The variables under which the interpreter, and Pulumi, find the SDK. */
  env: Record<string, string>;
}

/** Debian's python3 has no ensurepip, and so cannot make a virtual environment, until python3-venv is installed. */
export function hasPython(): boolean {
  return spawnSync("python3", ["-c", "import ensurepip, sys; assert sys.version_info >= (3, 11)"]).status === 0;
}

export async function pythonWithSdk(): Promise<Python> {
  const executable = await virtualEnvironment();
  const schema = repoPath("dist", "plugin", "schema.json");
  const { cli, isUsersOwn } = await pulumiToolchain({ plugins: [] });
  const generator = isUsersOwn ? await run(cli, ["version"]) : await goProgram("python-sdk");

  const folder = await cached("python-sdk", [executable, generator, await readFile(schema, "utf8")], async (tmpDir) => {
    const source = path.join(tmpDir, "python");
    if (isUsersOwn) await run(cli, ["package", "gen-sdk", schema, "--language", "python", "--local", "--out", tmpDir]);
    else await run(path.join(generator, "python-sdk"), [schema, source]);
    // The SDK reads its version from the record of its installation.
    await pipInstall(executable, "--no-deps", "--no-build-isolation", "--target", path.join(tmpDir, "site"), source);
  });
  const env = {
    PULUMI_PYTHON_CMD: executable,
    PYTHONPATH: path.join(folder, "site"),
    // Programs run where they lie, and must leave nothing in the checkout.
    PYTHONPYCACHEPREFIX: cacheDir("python-bytecode"),
  };
  return { executable, sdk: path.join(folder, "python"), env };
}

/** Returns its interpreter. The scripts beside it do not survive the cache's rename, so run modules with `-m`. */
async function virtualEnvironment(): Promise<string> {
  const requirements = path.join(__dirname, "requirements.txt");
  const base = await run("python3", ["-c", "import sys; print(sys.base_prefix, sys.version)"]);
  const interpreterIn = (folder: string) => path.join(folder, "bin", "python");
  const folder = await cached("python", [base, await readFile(requirements, "utf8")], async (tmpDir) => {
    await run("python3", ["-m", "venv", tmpDir]);
    await pipInstall(interpreterIn(tmpDir), "--requirement", requirements);
  });
  return interpreterIn(folder);
}

function pipInstall(python: string, ...args: string[]): Promise<string> {
  return run(python, ["-m", "pip", "install", "--disable-pip-version-check", "--no-compile", ...args]);
}
