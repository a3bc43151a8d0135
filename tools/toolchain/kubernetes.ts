import { realpathSync } from "node:fs";
import path from "node:path";
import { run, which } from "../run";
import { cached } from "./cache";
import { canUseCondaForge, installFromConda, programsIn } from "./conda";

const version = "1.34";
const programs = [
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kube-proxy",
  "kubeadm",
  "kubelet",
  "kubectl",
];

/** Whether `kubernetesBinaries` has a source for them. */
export function canGetKubernetes(): boolean {
  return which("kube-apiserver") !== undefined || canUseCondaForge();
}

/** A folder with Kubernetes' server programs, kubelet and kubectl: from PATH, or else from conda-forge. */
export async function kubernetesBinaries(): Promise<string> {
  const onPath = await kubernetesOnPath();
  if (onPath) return onPath;

  const packages = ["kubernetes-server", "kubernetes-client"].map((name) => `${name}=${version}`);
  return programsIn(await cached("kubernetes", packages, (tmpDir) => installFromConda(tmpDir, packages)));
}

async function kubernetesOnPath(): Promise<string | undefined> {
  const apiServer = which("kube-apiserver");
  if (!apiServer) return undefined;
  const folder = path.dirname(realpathSync(apiServer));
  if (!programs.every((program) => which(program, folder))) return undefined;
  return (await run(apiServer, ["--version"])).includes(`v${version}.`) ? folder : undefined;
}
