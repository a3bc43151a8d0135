import { mkdtemp, readFile, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { run } from "../../tools/run";

/** A self-signed certificate and its key, as a user would make them. */
export async function selfSignedPair(type: "rsa" | "ed25519" = "rsa"): Promise<{ certificate: string; key: string }> {
  const folder = await mkdtemp(path.join(os.tmpdir(), "podnet-pair-"));
  try {
    const keyFile = path.join(folder, "key");
    const request = ["req", "-x509", "-nodes", "-subj", "/CN=supplied", "-newkey", type, "-keyout", keyFile];
    return { certificate: await run("openssl", request), key: await readFile(keyFile, "utf8") };
  } finally {
    await rm(folder, { recursive: true });
  }
}
