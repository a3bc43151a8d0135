import { existsSync, realpathSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { run, tryRun, which } from "../run";
import { cached, withLock } from "./cache";
import { say, withProgress } from "./progress";

const kubernetesVersion = "1.34";
const kubernetesPrograms = [
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kube-proxy",
  "kubeadm",
  "kubelet",
  "kubectl",
];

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

/** Whether `kubernetesBinaries` has a source for them. */
export function canGetKubernetes(): boolean {
  return which("kube-apiserver") !== undefined || (process.platform === "linux" && which("micromamba") !== undefined);
}

/** A folder with Kubernetes' server programs, kubelet and kubectl: from PATH, or else from conda-forge. */
export async function kubernetesBinaries(): Promise<string> {
  const onPath = await kubernetesOnPath();
  if (onPath) return onPath;

  const packages = ["kubernetes-server", "kubernetes-client"].map((name) => `${name}=${kubernetesVersion}`);
  const folder = await cached("kubernetes", packages, async (tmpDir) => {
    if (!which("micromamba")) {
      throw new Error(
        `Kubernetes ${kubernetesVersion} is needed. Put ${kubernetesPrograms.join(", ")} in one folder on PATH, ` +
          "or install micromamba, which fetches them from conda-forge.",
      );
    }
    await installFromConda(tmpDir, packages);
  });
  return path.join(folder, "env", "bin");
}

/** The folder of a conda-forge package's programs. It needs micromamba. */
export async function condaPrograms(name: string, version: string): Promise<string> {
  const folder = await cached(name, version, (tmpDir) => installFromConda(tmpDir, [`${name}=${version}`]));
  return path.join(folder, "env", "bin");
}

function installFromConda(folder: string, packages: string[]): Promise<string> {
  const prefix = path.join(folder, "env");
  return run("micromamba", ["create", "--yes", "--prefix", prefix, "--channel", "conda-forge", ...packages]);
}

async function kubernetesOnPath(): Promise<string | undefined> {
  const apiServer = which("kube-apiserver");
  if (!apiServer) return undefined;
  const folder = path.dirname(realpathSync(apiServer));
  if (!kubernetesPrograms.every((program) => which(program, folder))) return undefined;
  return (await run(apiServer, ["--version"])).includes(`v${kubernetesVersion}.`) ? folder : undefined;
}
