import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { run, tryRun, which } from "../run";
import { withLock } from "./cache";
import { say, withProgress } from "./progress";

/** Whether `ensureSystemPackages` can install anything here. */
export function canInstallPackages(): boolean {
  return process.getuid?.() === 0 && which("apt-get") !== undefined;
}

/** Installs those of the Debian packages that are missing, naming them first. Their services stay off. */
export async function ensureSystemPackages(names: readonly string[]): Promise<void> {
  if ((await missingPackages(names)).length === 0) return;
  await withLock("system-packages", async () => {
    const missing = await missingPackages(names);
    if (missing.length === 0) return;
    if (!canInstallPackages()) {
      throw new Error(`These Debian packages are missing, and installing needs root and apt: ${missing.join(" ")}`);
    }
    say(`These system packages are missing, and will be installed: ${missing.join(" ")}`);
    await withProgress("Installing system packages", () => install(missing));
  });
}

async function missingPackages(names: readonly string[]): Promise<string[]> {
  if (!which("dpkg-query")) return [...names];
  const { stdout } = await tryRun("dpkg-query", ["--show", "--showformat=${Package} ${db:Status-Status}\n", ...names]);
  const lines = stdout.split("\n");
  return names.filter((name) => !lines.includes(`${name} installed`));
}

async function install(names: string[]): Promise<void> {
  const apt = (...args: string[]) =>
    run("apt-get", ["-o", "DPkg::Lock::Timeout=600", "--yes", ...args], { env: { DEBIAN_FRONTEND: "noninteractive" } });
  await apt("update");

  // Debian starts a package's daemons as it installs them, unless this hook forbids it.
  const hook = "/usr/sbin/policy-rc.d";
  const hookIsOurs = !existsSync(hook);
  if (hookIsOurs) await writeFile(hook, "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  try {
    await apt("install", "--no-install-recommends", ...names);
  } finally {
    if (hookIsOurs) await rm(hook);
  }

  // Nor should they start at the next boot. systemd's own units are not ours to switch off.
  const daemons = names.filter((name) => !name.startsWith("systemd"));
  if (daemons.length === 0 || !which("systemctl")) return;
  const files = (await run("dpkg-query", ["--listfiles", ...daemons])).split("\n");
  const units = files.filter((file) => /\/systemd\/system\/[^/@]+\.(service|socket)$/.test(file));
  if (units.length > 0) await tryRun("systemctl", ["disable", ...units.map((file) => path.basename(file))]);
}
