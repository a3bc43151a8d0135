import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { StatusReporter } from "../../support/calico/status-reporter";
import { Cluster, type FakeKubelet, type KubeObject } from "../../support/cluster";
import { Authority } from "../../support/cluster/pki";
import { Lab } from "../../support/lab";
import { TestStack } from "../../support/stack";

export const system = { namespace: "kube-system" };
export const ranges = { podCidr: "10.233.64.0/18", serviceCidr: "10.96.0.0/16" };

export const everyFeature: CalicoNetworkArgs = {
  version: "3.32.1",
  ...ranges,
  podCidrV6: "fd00:10::/56",
  serviceCidrV6: "fd00:96::/108",
  pools: {
    v4: { cidr: ranges.podCidr, encapsulation: "ipipCrossSubnet" },
    v6: { cidr: "fd00:10::/64", encapsulation: "none" },
    team: { cidr: "fd00:10:0:1::/64", namespaceSelector: "team == 'a'", manualAssignment: true },
    balancers: { cidr: "198.51.100.0/24", uses: ["loadBalancer"] },
  },
  bgp: {
    nodeMesh: true,
    nodeMeshPassword: "mesh-password",
    peers: {
      v6: { address: "2001:db8::fe", port: 1790, asNumber: 65000, filters: ["short"], reachableBy: "2001:db8::1" },
      racks: { nodeSelector: "rack == 'a'", peerSelector: "rack in {'a', 'b'}", sourceAddress: "none" },
    },
    filters: {
      short: { export: [{ action: "accept", cidr: "fd00::/8", maxPrefixLength: 122 }, { action: "reject" }] },
    },
    advertise: { clusterIps: true, loadBalancerIps: ["198.51.100.0/24"] },
  },
  underlayMtu: 9000,
  wireguard: true,
  ebpf: true,
  metrics: true,
  apiServer: { host: "192.0.2.254" },
  ipam: { strictAffinity: true, maxBlocksPerHost: 4 },
  felix: {
    bpfExternalServiceMode: "DSR",
    kubeNodePortRanges: ["30000:32767"],
    routeTableRanges: [{ min: 1, max: 200 }],
  },
  typha: { tls: { secrets: { server: "typha-server", client: "typha-client" } } },
};

export type CalicoObject = KubeObject & { spec: Record<string, unknown> };

/** A real control plane, and the ready stack pointed at it. */
export class Site {
  private readonly stacks: TestStack[] = [];
  private reporter?: StatusReporter;

  private constructor(
    readonly lab: Lab,
    readonly cluster: Cluster,
  ) {}

  /** For fake nodes: their pods start, and they report their BGP sessions. */
  startStandIns(): { kubelet: FakeKubelet; reporter: StatusReporter } {
    this.reporter = new StatusReporter(this.cluster.api);
    return { kubelet: this.cluster.startFakeKubelet(), reporter: this.reporter };
  }

  static async create(): Promise<Site> {
    const lab = await Lab.create();
    return new Site(lab, await Cluster.create(lab, ranges));
  }

  async addStack(): Promise<TestStack> {
    const { lab, cluster } = this;
    const plugins = ["command", "kubernetes"] as const;
    // Upstream's CRDs make megabytes of state, which would otherwise be rewritten at every step.
    const env = { PULUMI_SKIP_CHECKPOINTS: "true" };
    const stack = await TestStack.create({ namespace: lab.namespace, kubeconfig: cluster.kubeconfig, plugins, env });
    this.stacks.push(stack);
    return stack;
  }

  /** Calico's objects of one kind, by name. */
  async objects(plural: string): Promise<Record<string, CalicoObject | undefined>> {
    const { items } = await this.cluster.api.request<{ items: CalicoObject[] }>(
      "GET",
      `/apis/crd.projectcalico.org/v1/${plural}`,
    );
    return Object.fromEntries(items.map((item) => [item.metadata.name, item]));
  }

  async specs(plural: string): Promise<Record<string, Record<string, unknown> | undefined>> {
    return Object.fromEntries(Object.entries(await this.objects(plural)).map(([name, object]) => [name, object?.spec]));
  }

  agent() {
    return this.cluster.get("daemonset", "calico-node", system);
  }

  /** The plain values of calico-node's variables, with references to earlier ones expanded as a kubelet does. */
  async agentEnv(): Promise<Record<string, string | undefined>> {
    const [container] = (await this.agent()).spec.template.spec.containers;
    const known: Record<string, string | undefined> = {};
    for (const { name, value = "" } of (container?.env ?? []) as { name: string; value?: string }[]) {
      known[name] = value.replace(/\$\((\w+)\)/g, (reference, other: string) => known[other] ?? reference);
    }
    return known;
  }

  /** What the installer on each node is handed. */
  async cniConfig(): Promise<{ plugins: Record<string, unknown>[] }> {
    const installer = (await this.agent()).spec.template.spec.initContainers.find(({ name }) => name === "install-cni");
    const { name = "", key = "" } =
      installer?.env.find((variable) => variable.name === "CNI_NETWORK_CONFIG")?.valueFrom.configMapKeyRef ?? {};
    const { data } = await this.cluster.get("configmap", name, system);
    return JSON.parse(data[key] ?? "") as { plugins: Record<string, unknown>[] };
  }

  async dispose(): Promise<void> {
    this.reporter?.stop();
    for (const stack of this.stacks) await stack.dispose();
    await this.cluster.dispose();
    await this.lab.dispose();
  }
}

export async function typhaPem(folder: string) {
  const authority = await Authority.create(folder);
  const server = await authority.issue("server", "/CN=typha-server");
  const client = await authority.issue("client", "/CN=typha-client");
  return {
    ca: authority.own.cert,
    serverCert: server.cert,
    serverKey: server.key,
    clientCert: client.cert,
    clientKey: client.key,
  };
}
