// A virtual machine as a Kubernetes node.
import { mkdtemp, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { kubernetesBinaries } from "../../../tools/toolchain";
import type { Host, Lab } from "../lab";
import { copyNodePrograms } from "./node";

/** Boots a machine that has the kubelet and kube-proxy on its disk, and so can join a cluster. */
export async function addVirtualNode(lab: Lab, name: string): Promise<Host> {
  const folder = await mkdtemp(path.join(os.tmpdir(), "podnet-node-"));
  try {
    // Not the folder itself, whose mode 700 would become that of the machine's root.
    const files = path.join(folder, "files");
    await copyNodePrograms(await kubernetesBinaries(), files);
    return await lab.addVirtualMachine(name, { files });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
