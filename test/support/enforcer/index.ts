// The real kube-network-policies, for a cluster in the lab.
import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { goProgram, canGetGo } from "../../../tools/toolchain";
import { busyboxImage, type Cluster, needsCluster, packImage } from "../cluster";
import { requirement } from "../skip";

export const needsEnforcer = [...needsCluster, requirement(canGetGo(), "Go, to build kube-network-policies")];

/** Args that find the image of `packEnforcer`. */
export const enforcerArgs = { version: "1.1.1", images: { busybox: busyboxImage } };

/** Under upstream's name and laid out like upstream's image: the one program, and no shell. */
export async function packEnforcer(): Promise<Buffer> {
  const program = path.join(await goProgram("kube-network-policies"), "netpol");
  const folder = await mkdtemp(path.join(os.tmpdir(), "podnet-enforcer-"));
  try {
    await mkdir(path.join(folder, "bin"));
    await copyFile(program, path.join(folder, "bin/netpol"));
    return await packImage({
      name: "registry.k8s.io/networking/kube-network-policies:v1.1.1",
      folder,
      cmd: ["/bin/netpol"],
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The objects of `verify` that the cluster has now. */
export async function probeObjects(cluster: Cluster): Promise<string[]> {
  const names = await cluster.kubectl(["get", "pods,jobs,networkpolicies", "--all-namespaces", "--output=name"]);
  return names.split("\n").filter((name) => name.includes("/enforcer-probe"));
}

export const networkPolicy = (name: string, spec: object, namespace = "default") => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: { name, namespace },
  spec,
});
