import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { KubenetNodeArgs } from "../../../packages/kubenet";
import { repoPath } from "../../../tools/paths";
import { kubernetesBinaries } from "../../../tools/toolchain";
import { busyboxImage, type Kinds } from "../../support/cluster";
import { installKubeadm, type KubeadmImages, packKubeadmImages } from "../../support/cluster/kubeadm";
import { kubeletSettings, proxySettings } from "../../support/cluster/node";
import { packEnforcer } from "../../support/enforcer";
import { type Host, type HostOptions, Lab } from "../../support/lab";
import { secret, TestStack } from "../../support/stack";

/** Lab hosts that are ready for kubeadm, and examples/kubeadm as their stack. A test changes `nodes` or `config`. */
export class KubeadmSite {
  nodes: Record<string, KubenetNodeArgs> = {};
  config: Record<string, unknown>;

  private constructor(
    readonly lab: Lab,
    private readonly stack: TestStack,
    private readonly images: KubeadmImages,
    private readonly binaries: string,
  ) {
    this.config = {
      controlPlane: "control",
      sshUser: "admin",
      sshKey: secret(lab.ssh.privateKey),
      // The hosts are containers, on a kernel that cannot enforce policies.
      ignorePreflightErrors: ["SystemVerification", "NumCPU"],
      kubelet: { ...kubeletSettings, cgroupDriver: "cgroupfs" },
      kubeProxy: proxySettings,
      verifyPolicies: false,
    };
  }

  static async create(): Promise<KubeadmSite> {
    const lab = await Lab.create();
    const stack = await TestStack.create({ namespace: lab.namespace, program: repoPath("examples", "kubeadm") });
    const images = (await packKubeadmImages()).set("enforcer", await packEnforcer());
    return new KubeadmSite(lab, stack, images, await kubernetesBinaries());
  }

  /** The stack, with the current config. */
  get configured(): TestStack {
    return this.stack.configure({ ...this.config, nodes: this.nodes });
  }

  /** Lists a host as a node, in place of any entry of that name. */
  enlist(name: string, host: Host, node: Partial<KubenetNodeArgs> & { index: number }): void {
    this.nodes[name] = { ...host.connection, hostKey: host.hostKey, ...node };
  }

  drop(name: string): void {
    this.nodes = Object.fromEntries(Object.entries(this.nodes).filter(([other]) => other !== name));
  }

  async addHost(name: string, options?: HostOptions): Promise<Host> {
    const host = await this.lab.addHost(name, options);
    await this.install(host);
    return host;
  }

  install(host: Host): Promise<void> {
    return installKubeadm(host, this.images, host.name === this.config.controlPlane ? "control" : "worker");
  }

  /** Runs one of the example's scripts as a step would, without the seconds of an `up`. Returns why it has refused. */
  async refusalOf(script: string, verb: string, host: Host, variables: Record<string, string>): Promise<string> {
    const id = this.stack.state().find(({ urn }) => urn.endsWith("::cluster-id"))?.outputs?.hex;
    const assignments = Object.entries({ cluster_id: String(id), ...variables }).map((pair) => pair.join("="));
    const read = (name: string) => readFile(repoPath("examples", "kubeadm", "scripts", `${name}.sh`), "utf8");
    const text = (await read("common")) + (await read(script));
    const { status, output } = await host.attempt(["env", ...assignments, "sh", "-euc", text, "sh", verb]);
    if (status === 0) throw new Error(`${script}.sh should have refused:\n${output}`);
    return output;
  }

  /** Has `kubectl` use the stack's output from now on, and returns it. */
  async fetchKubeconfig(): Promise<string> {
    const { kubeconfig } = await this.stack.outputs<{ kubeconfig: string }>();
    await writeFile(path.join(this.lab.folder, "kubeconfig"), kubeconfig);
    return kubeconfig;
  }

  /** Runs where Pulumi does. */
  kubectl(args: readonly string[], stdin?: string): Promise<string> {
    const { folder } = this.lab;
    const own = [`--kubeconfig=${folder}/kubeconfig`, `--cache-dir=${folder}/cache`];
    return this.lab.run([path.join(this.binaries, "kubectl"), ...own, ...args], { stdin });
  }

  async list<K extends keyof Kinds>(kind: K): Promise<Kinds[K][]> {
    const json = await this.kubectl(["get", kind, "--all-namespaces", "--output=json"]);
    return (JSON.parse(json) as { items: Kinds[K][] }).items;
  }

  async apply(...items: object[]): Promise<void> {
    await this.kubectl(["apply", "--filename=-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  }

  /** Starts a ReplicaSet of one busybox, which a drain may evict, and returns the pod's name once it is ready. */
  async startApp(app: string, node: string, script: string, terminationGracePeriodSeconds = 1): Promise<string> {
    const containers = [{ name: "main", image: busyboxImage, command: ["sh", "-c", script] }];
    const spec = { nodeSelector: { "kubernetes.io/hostname": node }, containers, terminationGracePeriodSeconds };
    await this.apply({
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: { name: app },
      spec: { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } }, spec } },
    });
    await this.kubectl(["wait", `replicaset/${app}`, "--for=jsonpath={.status.readyReplicas}=1", "--timeout=3m"]);
    return (await this.kubectl(["get", "pods", `--selector=app=${app}`, "--output=name"])).trim();
  }

  async dispose(): Promise<void> {
    await this.stack.dispose();
    await this.lab.dispose();
  }
}
