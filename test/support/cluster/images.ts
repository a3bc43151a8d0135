import { createHash } from "node:crypto";
import { copyFile, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { prepareLab, type Host } from "../lab";
import { run } from "../../../tools/run";

export interface ImageSpec {
  /** Any name:tag. Nothing is ever pulled, so a pod's `imagePullPolicy` may not be Always. */
  name: string;
  /** The image's root file system. */
  folder?: string;
  /** Lays the folder over a shell and the usual tools. */
  busybox?: boolean;
  entrypoint?: string[];
  cmd?: string[];
  env?: Record<string, string>;
  workingDir?: string;
  user?: string;
}

/** On every node. It sleeps unless given a command, and serves as the pause image too. */
export const busyboxImage = "localhost/busybox:lab";

export const busyboxSpec: ImageSpec = { name: busyboxImage, busybox: true, cmd: ["sleep", "infinity"] };

/** An archive in the format of `docker save`. */
export async function packImage(spec: ImageSpec): Promise<Buffer> {
  const work = await mkdtemp(path.join(os.tmpdir(), "podnet-image-"));
  try {
    const folders = [...(spec.busybox ? [await busyboxTree(work)] : []), ...(spec.folder ? [spec.folder] : [])];
    const layers: string[] = [];
    const digests: string[] = [];
    for (const [index, folder] of folders.entries()) {
      const layer = `layer${index}.tar`;
      await run("tar", ["--create", "--file", path.join(work, layer), "--directory", folder, "."]);
      const content = await readFile(path.join(work, layer));
      layers.push(layer);
      digests.push(`sha256:${createHash("sha256").update(content).digest("hex")}`);
    }

    const env = { PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", ...spec.env };
    const config = {
      architecture: process.arch === "x64" ? "amd64" : process.arch,
      os: "linux",
      config: {
        Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
        Entrypoint: spec.entrypoint,
        Cmd: spec.cmd,
        WorkingDir: spec.workingDir,
        User: spec.user,
      },
      rootfs: { type: "layers", diff_ids: digests },
    };
    const manifest = [{ Config: "config.json", RepoTags: [spec.name], Layers: layers }];
    await writeFile(path.join(work, "config.json"), JSON.stringify(config));
    await writeFile(path.join(work, "manifest.json"), JSON.stringify(manifest));
    await run("tar", ["--create", "--file", "image.tar", "manifest.json", "config.json", ...layers], { cwd: work });
    return await readFile(path.join(work, "image.tar"));
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

/** Hands an archive to a host's running containerd. */
export async function importImage(host: Host, archive: Buffer): Promise<void> {
  await host.run(["ctr", "--namespace", "k8s.io", "images", "import", "-"], { stdin: archive });
}

async function busyboxTree(work: string): Promise<string> {
  const root = path.join(work, "busybox");
  for (const folder of ["bin", "etc", "tmp"]) await mkdir(path.join(root, folder), { recursive: true });
  const busybox = path.join(root, "bin/busybox");
  await copyFile(path.join(await prepareLab(), "bin/busybox"), busybox);
  const applets = (await run(busybox, ["--list"])).split("\n").filter((name) => name && name !== "busybox");
  await Promise.all(applets.map((applet) => symlink("busybox", path.join(root, "bin", applet))));
  return root;
}
