import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { run, tryRun } from "../run";

/**
 * Runs `systemd-analyze verify` on unit files, and throws on any complaint. Their programs exist only on hosts, so
 * they are checked in a scratch root that holds systemd's own units and an empty file for each program.
 */
export async function verifyUnits(files: readonly string[]): Promise<void> {
  if (files.length === 0) return;
  const root = await mkdtemp(path.join(os.tmpdir(), "podnet-units-"));
  const placed = async (file: string) => {
    const target = path.join(root, file);
    await mkdir(path.dirname(target), { recursive: true });
    return target;
  };

  try {
    const stock = ["/usr/lib/systemd/system", "/lib/systemd/system"].find((folder) =>
      existsSync(`${folder}/basic.target`),
    );
    if (!stock) throw new Error("systemd's own units are missing from this machine.");
    await run("cp", ["-R", stock, await placed("/usr/lib/systemd/system")]);

    for (const file of files) {
      await copyFile(file, await placed(`/etc/systemd/system/${path.basename(file)}`));
      for (const [, program = ""] of (await readFile(file, "utf8")).matchAll(/^Exec\w+=[-@:+!]*(\/\S+)/gm)) {
        await writeFile(await placed(program), "", { mode: 0o755 });
      }
    }
    const names = files.map((file) => path.basename(file));
    const args = ["verify", `--root=${root}`, "--man=no", "--recursive-errors=no", ...names];
    const { code, output } = await tryRun("systemd-analyze", args, { cwd: root });
    if (code !== 0 || output !== "") throw new Error(output.replaceAll(root, ""));
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
