import { randomBytes } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../../tools/run";
import { generateKey } from "./keys";

export interface DiskSettings {
  /** The host's own; its files appear in `root` below it. */
  folder: string;
  /** Read-only, the topmost first. */
  layers: string[];
}

/** Mounts a new machine's files, gives it an identity, and returns its public SSH key. */
export async function mountRoot({ folder, layers }: DiskSettings, hostname: string): Promise<string> {
  for (const part of ["upper", "work", "root"]) await mkdir(path.join(folder, part), { recursive: true });
  const options = `lowerdir=${layers.join(":")},upperdir=${folder}/upper,workdir=${folder}/work,volatile`;
  await run("mount", ["-t", "overlay", "overlay", "-o", options, path.join(folder, "root")]);

  const etc = (file: string) => path.join(folder, "root/etc", file);
  await writeFile(etc("hostname"), `${hostname}\n`);
  await writeFile(etc("hosts"), `127.0.0.1 localhost\n::1 localhost\n127.0.1.1 ${hostname}\n`);
  await writeFile(etc("machine-id"), `${randomBytes(16).toString("hex")}\n`);
  return (await generateKey(etc("ssh/ssh_host_ed25519_key"))).publicKey;
}
