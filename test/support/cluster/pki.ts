import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../../tools/run";

export interface Identity {
  certFile: string;
  keyFile: string;
  cert: string;
  key: string;
}

/** A cluster's certificate authority. */
export class Authority {
  private constructor(
    private readonly folder: string,
    readonly own: Identity,
  ) {}

  static async create(folder: string): Promise<Authority> {
    return new Authority(folder, await makeCertificate(folder, "ca", "/CN=lab-ca", []));
  }

  /** `altNames` are like `IP:192.0.2.254` or `DNS:kubernetes`. */
  issue(name: string, subject: string, altNames: readonly string[] = []): Promise<Identity> {
    return makeCertificate(this.folder, name, subject, [
      ...["-CA", this.own.certFile, "-CAkey", this.own.keyFile, "-addext", "basicConstraints=critical,CA:FALSE"],
      ...(altNames.length > 0 ? ["-addext", `subjectAltName=${altNames.join(",")}`] : []),
    ]);
  }

  /** A kubeconfig that needs no other file. */
  kubeconfig(server: string, user: Identity | { token: string }): string {
    const base64 = (text: string) => Buffer.from(text).toString("base64");
    const credentials =
      "token" in user ? user : { "client-certificate-data": base64(user.cert), "client-key-data": base64(user.key) };
    return JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "lab", cluster: { server, "certificate-authority-data": base64(this.own.cert) } }],
      users: [{ name: "lab", user: credentials }],
      contexts: [{ name: "lab", context: { cluster: "lab", user: "lab" } }],
      "current-context": "lab",
    });
  }

  async writeKubeconfig(name: string, server: string, user: Identity | { token: string }): Promise<string> {
    const file = path.join(this.folder, `${name}.kubeconfig`);
    await writeFile(file, this.kubeconfig(server, user), { mode: 0o600 });
    return file;
  }
}

async function makeCertificate(folder: string, name: string, subject: string, extra: string[]): Promise<Identity> {
  const certFile = path.join(folder, `${name}.crt`);
  const keyFile = path.join(folder, `${name}.key`);
  await run("openssl", [
    ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "30"],
    ...["-subj", subject, "-keyout", keyFile, "-out", certFile, ...extra],
  ]);
  return { certFile, keyFile, cert: await readFile(certFile, "utf8"), key: await readFile(keyFile, "utf8") };
}
