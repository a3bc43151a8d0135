import { readFile } from "node:fs/promises";
import { run } from "../../../tools/run";

/** Makes an SSH key in `file` and `file.pub`. */
export async function generateKey(file: string): Promise<{ privateKey: string; publicKey: string }> {
  await run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file]);
  return { privateKey: await readFile(file, "utf8"), publicKey: (await readFile(`${file}.pub`, "utf8")).trim() };
}
