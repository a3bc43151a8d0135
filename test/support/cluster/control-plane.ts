import { generateKeyPairSync } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { eventually, type Background, type Lab } from "../lab";
import { ensureSystemPackages, kubernetesBinaries } from "../../../tools/toolchain";
import { Api } from "./api";
import { Authority } from "./pki";

export interface ClusterOptions {
  /** By default 10.96.0.0/16. For dual stack, add an IPv6 range after a comma, as with `podCidr`. */
  serviceCidr?: string;
  /** Tells kube-proxy which traffic comes from pods. */
  podCidr?: string;
  apiServerArgs?: string[];
  controllerManagerArgs?: string[];
}

/** Installs what a cluster needs on this machine, and returns the folder of Kubernetes' programs. */
export async function prepareCluster(): Promise<string> {
  await ensureSystemPackages(["etcd-server", "openssl", "socat"]);
  return kubernetesBinaries();
}

/** etcd, the API server, the controller manager and, on demand, the scheduler, all in the lab's namespace. */
export class ControlPlane {
  private readonly daemons: Background[] = [];
  private failure?: string;
  private hasScheduler = false;

  private constructor(
    private readonly lab: Lab,
    readonly binaries: string,
    readonly folder: string,
    readonly authority: Authority,
    readonly server: string,
    readonly kubeconfig: string,
    readonly api: Api,
  ) {}

  static async start(lab: Lab, options: ClusterOptions & { serviceCidr: string }): Promise<ControlPlane> {
    const binaries = await prepareCluster();
    const folder = path.join(lab.folder, "cluster");
    await mkdir(folder);
    const authority = await Authority.create(folder);
    const admin = await authority.issue("admin", "/O=system:masters/CN=admin");
    const server = `https://${lab.address}:6443`;
    const kubeconfig = await authority.writeKubeconfig("admin", server, admin);
    const api = new Api(path.join(folder, "api.sock"), authority.own.cert, admin);

    const plane = new ControlPlane(lab, binaries, folder, authority, server, kubeconfig, api);
    await plane.startApiServer(options.serviceCidr, options.apiServerArgs ?? []);
    await plane.startControllerManager(options.controllerManagerArgs ?? []);
    return plane;
  }

  ensureScheduler(): void {
    if (!this.hasScheduler) this.startController("kube-scheduler", []);
    this.hasScheduler = true;
  }

  async stop(): Promise<void> {
    this.api.close();
    await Promise.all(this.daemons.splice(0).map((daemon) => daemon.stop("SIGKILL")));
  }

  private async startApiServer(serviceCidr: string, extraArgs: string[]): Promise<void> {
    const etcd = "http://127.0.0.1:2379";
    this.startDaemon("etcd", [
      `--data-dir=${this.file("etcd")}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      "--unsafe-no-fsync",
    ]);
    this.startDaemon("socat", [`UNIX-LISTEN:${this.file("api.sock")},fork`, `TCP:${this.lab.address}:6443,nodelay`]);

    const serviceAddress = serviceCidr.replace(/(\d+)\/.*/, (_, octet: string) => String(Number(octet) + 1));
    const serving = await this.authority.issue("apiserver", "/CN=kube-apiserver", [
      ...[this.lab.address, this.lab.address6, "127.0.0.1", serviceAddress].map((address) => `IP:${address}`),
      ...["kubernetes", "kubernetes.default", "kubernetes.default.svc"].map((name) => `DNS:${name}`),
    ]);
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    await writeFile(this.file("tokens.key"), privateKey.export({ type: "sec1", format: "pem" }));

    this.startDaemon(path.join(this.binaries, "kube-apiserver"), [
      `--etcd-servers=${etcd}`,
      `--advertise-address=${this.lab.address}`,
      `--service-cluster-ip-range=${serviceCidr}`,
      `--tls-cert-file=${serving.certFile}`,
      `--tls-private-key-file=${serving.keyFile}`,
      `--client-ca-file=${this.authority.own.certFile}`,
      "--authorization-mode=Node,RBAC",
      "--enable-admission-plugins=NodeRestriction",
      "--allow-privileged",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${this.file("tokens.key")}`,
      `--service-account-signing-key-file=${this.file("tokens.key")}`,
      `--kubelet-client-certificate=${this.file("admin.crt")}`,
      `--kubelet-client-key=${this.file("admin.key")}`,
      "--kubelet-preferred-address-types=InternalIP",
      "--enable-priority-and-fairness=false",
      ...extraArgs,
    ]);
    await this.waitFor("/readyz");
  }

  private async startControllerManager(extraArgs: string[]): Promise<void> {
    this.startController("kube-controller-manager", [
      `--root-ca-file=${this.authority.own.certFile}`,
      `--service-account-private-key-file=${this.file("tokens.key")}`,
      `--flex-volume-plugin-dir=${this.file("volume-plugins")}`,
      "--controller-start-interval=0",
      // Fake nodes send no heartbeat.
      "--node-monitor-grace-period=24h",
      "--kube-api-qps=200",
      ...extraArgs,
    ]);
    await this.waitFor("/api/v1/namespaces/default/serviceaccounts/default");
  }

  private startController(name: string, args: string[]): void {
    const common = [`--kubeconfig=${this.kubeconfig}`, "--leader-elect=false", "--secure-port=0"];
    this.startDaemon(path.join(this.binaries, name), [...common, ...args]);
  }

  private startDaemon(program: string, args: string[]): void {
    const log = this.file(`${path.basename(program)}.log`);
    // Collecting garbage less often trades memory for CPU time.
    const daemon = this.lab.spawn(["sh", "-c", 'exec "$@" >"$0" 2>&1', log, program, ...args], {
      env: { GOGC: "200" },
    });
    this.daemons.push(daemon);
    void daemon.done.then(async () => {
      this.failure ??= `${program} ended:\n${(await readFile(log, "utf8").catch(() => "")).slice(-3000)}`;
    });
  }

  private async waitFor(apiPath: string): Promise<void> {
    await eventually(() => this.failure ?? this.api.request("GET", apiPath), { timeout: 240_000, what: apiPath });
    if (this.failure) throw new Error(this.failure);
  }

  private file(name: string): string {
    return path.join(this.folder, name);
  }
}
