import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { Authority, type Identity } from "../cluster/pki";
import { eventually, type Host, type Lab } from "../lab";

/** A folder of Calico's own programs, which no package registry has. */
export const calicoBin = process.env.PODNET_CALICO_BIN && path.resolve(process.env.PODNET_CALICO_BIN);

/** Serves calicoctl, or else its stand-in, as a release does: with a SHA256SUMS beside it. */
export async function serveCalicoctl(host: Host, { standIn = false } = {}): Promise<{ url: string; sha256: string }> {
  const source = calicoBin && !standIn ? path.join(calicoBin, "calicoctl") : path.join(__dirname, "calicoctl.py");
  const program = await readFile(source);
  const sha256 = createHash("sha256").update(program).digest("hex");
  const files = ["amd64", "arm64"].map((arch) => `calicoctl-linux-${arch}`);
  for (const file of files) await host.writeFile(`/srv/calico/v3.32.1/${file}`, program);
  await host.writeFile("/srv/calico/v3.32.1/SHA256SUMS", files.map((file) => `${sha256}  ${file}\r\n`).join(""));
  await host.spawn("python3 -u -m http.server --directory /srv/calico 8080").waitFor(/Serving/);
  return { url: `http://${host.address}:8080/v{version}/calicoctl-linux-{arch}`, sha256 };
}

/** A real etcd of Calico's own, which demands a client certificate. */
export class Etcd {
  readonly endpoint: string;

  private constructor(
    private readonly lab: Lab,
    private readonly folder: string,
    readonly authority: Authority,
    private readonly server: Identity,
    private readonly port = 12379,
  ) {
    this.endpoint = `https://${lab.address}:${port}`;
  }

  static async create(lab: Lab): Promise<Etcd> {
    const folder = path.join(lab.folder, "calico-etcd");
    await mkdir(folder);
    const authority = await Authority.create(folder);
    return new Etcd(lab, folder, authority, await authority.issue("server", "/CN=etcd", [`IP:${lab.address}`]));
  }

  /** Another etcd, with no data, that takes the same certificates. */
  another(): Etcd {
    return new Etcd(this.lab, this.folder, this.authority, this.server, this.port + 2);
  }

  async start(): Promise<void> {
    const config = {
      "data-dir": path.join(this.folder, `data-${this.port}`),
      "enable-grpc-gateway": true,
      "listen-peer-urls": `http://127.0.0.1:${this.port + 1}`,
      "listen-client-urls": this.endpoint,
      "advertise-client-urls": this.endpoint,
      "client-transport-security": {
        "cert-file": this.server.certFile,
        "key-file": this.server.keyFile,
        "trusted-ca-file": this.authority.own.certFile,
        "client-cert-auth": true,
      },
    };
    const file = path.join(this.folder, `config-${this.port}.json`);
    await writeFile(file, JSON.stringify(config));
    this.lab.spawn(["etcd", "--config-file", file]);
    await eventually(() => this.objects(), { what: "etcd" });
  }

  /** By key, the revision at which each of Calico's objects was made. */
  async objects(): Promise<Record<string, string>> {
    const { certFile, keyFile } = this.server;
    const answer = await this.lab.run([
      ...["curl", "--silent", "--show-error", "--fail", "--noproxy", "*"],
      ...["--cacert", this.authority.own.certFile, "--cert", certFile, "--key", keyFile],
      ...["--data", JSON.stringify({ key: btoa("/calico/"), range_end: btoa("/calico0") })],
      `${this.endpoint}/v3/kv/range`,
    ]);
    const { kvs = [] } = JSON.parse(answer) as { kvs?: { key: string; create_revision: string }[] };
    return Object.fromEntries(kvs.map(({ key, create_revision }) => [atob(key), create_revision]));
  }

  /** Gives the host a certificate of its own, where `etcdFiles` says. */
  async enrol(host: Host): Promise<void> {
    const { cert, key } = await this.authority.issue(host.name, `/CN=${host.name}`);
    await host.writeFile(etcdFiles.ca, this.authority.own.cert);
    await host.writeFile(etcdFiles.cert.replace("{node}", host.name), cert);
    await host.writeFile(etcdFiles.key.replace("{node}", host.name), key, "600");
  }
}

export const etcdFiles = {
  ca: "/etc/ssl/etcd/ca.pem",
  cert: "/etc/ssl/etcd/node-{node}.pem",
  key: "/etc/ssl/etcd/node-{node}-key.pem",
};

export const nodesOf = (...hosts: Host[]) =>
  Object.fromEntries(hosts.map(({ name, address, hostKey }) => [name, { host: address, hostKey }]));
