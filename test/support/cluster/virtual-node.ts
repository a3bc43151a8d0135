// A virtual machine as a Kubernetes node.
import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { kubernetesBinaries } from "../../../tools/toolchain";
import type { Host, Lab } from "../lab";
import type { Cluster } from "./cluster";
import type { JoinOptions } from "./node";

async function withProgramFolder<Result>(use: (root: string, programs: string) => Promise<Result>): Promise<Result> {
  const root = await mkdtemp(path.join(os.tmpdir(), "podnet-node-"));
  try {
    const programs = path.join(root, "files/usr/local/bin");
    await mkdir(programs, { recursive: true });
    return await use(path.join(root, "files"), programs);
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}

/** Boots a machine that has the kubelet and kube-proxy on its disk. */
export const addVirtualNode = (lab: Lab, name: string): Promise<Host> =>
  withProgramFolder(async (files, programs) => {
    for (const program of ["kubelet", "kube-proxy"]) {
      await copyFile(path.join(await kubernetesBinaries(), program), path.join(programs, program));
    }
    return lab.addVirtualMachine(name, { files });
  });

/** `join` copies those programs to a host's disk, which is not mounted here. So it gets a folder in its place. */
export const joinVirtualNode = (cluster: Cluster, host: Host, options: JoinOptions): Promise<void> =>
  withProgramFolder((root) => cluster.join(Object.create(host, { rootPath: { value: root } }) as Host, options));
