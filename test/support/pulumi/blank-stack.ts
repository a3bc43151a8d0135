import { createCipheriv, pbkdf2Sync, randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../../tools/run";
import { cached } from "../../../tools/toolchain/cache";
import { readYaml } from "./project";

export const passphrase = "only for tests";

/** A value that `configure` encrypts, as `pulumi config set --secret` would. */
export class SecretConfig {
  constructor(readonly plaintext: string) {}
}

export interface BlankStack {
  /** A file back end that holds the empty stack, to be copied. */
  backend: string;
  /** The text of a stack config file with this config. */
  settingsFile(config: Record<string, unknown>): string;
}

/** `pulumi stack init` and the derivation of its key take a second, so they are done once and kept. */
export async function blankStack(
  cli: string,
  project: string,
  stack: string,
  env: NodeJS.ProcessEnv,
): Promise<BlankStack> {
  const saltIn = (folder: string) =>
    (readYaml(path.join(folder, `Pulumi.${stack}.yaml`)) as { encryptionsalt: string }).encryptionsalt;

  const folder = await cached("blank-stack", [cli, project, stack, passphrase], async (cwd) => {
    await mkdir(path.join(cwd, "backend"));
    await writeFile(path.join(cwd, "Pulumi.yaml"), JSON.stringify({ name: project, runtime: "nodejs" }));
    await run(cli, ["stack", "init", stack], { cwd, env: { ...env, PULUMI_BACKEND_URL: `file://${cwd}/backend` } });
    const salt = Buffer.from(saltIn(cwd).split(":")[1] ?? "", "base64");
    await writeFile(path.join(cwd, "key"), pbkdf2Sync(passphrase, salt, 1_000_000, 32, "sha256"));
  });

  const key = await readFile(path.join(folder, "key"));
  const encryptSecrets = (_name: string, value: unknown) =>
    value instanceof SecretConfig ? { secure: encrypt(key, value.plaintext) } : value;
  return {
    backend: path.join(folder, "backend"),
    // JSON is YAML, and leaves no doubt about what is a string.
    settingsFile: (config) => JSON.stringify({ encryptionsalt: saltIn(folder), config }, encryptSecrets, 2),
  };
}

function encrypt(key: Buffer, plaintext: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  const sealed = Buffer.concat([cipher.update(plaintext, "utf8"), cipher.final(), cipher.getAuthTag()]);
  return `v1:${nonce.toString("base64")}:${sealed.toString("base64")}`;
}
