import type { Host } from "./host";
import { Shell } from "./shell";

export interface PodOptions {
  /** A CNI configuration or list to use instead of the host's first file. */
  config?: object;
}

interface Plugin {
  type: string;
}

interface Network {
  name: string;
  cniVersion: string;
  plugins: Plugin[];
}

interface CniResult {
  ips?: { address: string; gateway?: string }[];
}

const firstConfig = `
  file=$(ls /etc/cni/net.d | grep -E '\\.(conf|conflist|json)$' | LC_ALL=C sort | head -n 1)
  [ -n "$file" ] || { echo "There is no CNI configuration in /etc/cni/net.d." >&2; exit 1; }
  cat "/etc/cni/net.d/$file"`;

/** A network namespace on a host, wired by the real CNI plugins as a container runtime would. */
export class Pod extends Shell {
  /** What the last plugin returned. */
  result: CniResult = {};
  /** The namespace's path on the host. */
  readonly netns: string;

  private constructor(
    readonly host: Host,
    readonly name: string,
    private readonly network: Network,
  ) {
    super();
    this.netns = `/run/netns/${name}`;
  }

  static async start(host: Host, name: string, options: PodOptions = {}): Promise<Pod> {
    const config = (options.config ?? JSON.parse(await host.run(firstConfig))) as Network | (Network & Plugin);
    const pod = new Pod(host, name, "type" in config ? { ...config, plugins: [config] } : config);
    await host.run(["sh", "-ec", 'ip netns add "$1"; ip -n "$1" link set lo up', "sh", name]);
    try {
      let result: CniResult | undefined;
      for (const plugin of pod.network.plugins) result = JSON.parse(await pod.call("ADD", plugin, result)) as CniResult;
      pod.result = result ?? {};
    } catch (error) {
      await pod.remove().catch(() => undefined);
      throw error;
    }
    return pod;
  }

  /** Empty if the pod has none, like `address6`. */
  get address(): string {
    return this.addresses().find((address) => !address.includes(":")) ?? "";
  }

  get address6(): string {
    return this.addresses().find((address) => address.includes(":")) ?? "";
  }

  wrap(argv: readonly string[]): string[] {
    return this.host.wrap(["nsenter", `--net=${this.netns}`, ...argv]);
  }

  /** Ends the pod's processes and gives its address back. */
  async remove(): Promise<void> {
    try {
      for (const plugin of this.network.plugins.toReversed()) await this.call("DEL", plugin, this.result);
    } finally {
      const script = 'ip netns pids "$1" | xargs -r kill -KILL || true; ip netns delete "$1"';
      await this.host.run(["sh", "-ec", script, "sh", this.name]);
    }
  }

  private addresses(): string[] {
    return (this.result.ips ?? []).map(({ address }) => address.replace(/\/.*/, ""));
  }

  private call(verb: "ADD" | "DEL", plugin: Plugin, prevResult?: CniResult): Promise<string> {
    const { name, cniVersion } = this.network;
    return this.host.run(
      ["sh", "-ec", 'exec "$(PATH=$CNI_PATH command -v "$1" || echo "/opt/cni/bin/$1")"', "sh", plugin.type],
      {
        stdin: JSON.stringify({ ...plugin, name, cniVersion, prevResult }),
        env: {
          CNI_COMMAND: verb,
          CNI_CONTAINERID: this.name,
          CNI_NETNS: this.netns,
          CNI_IFNAME: "eth0",
          CNI_PATH: "/opt/cni/bin:/usr/lib/cni",
          CNI_ARGS: `IgnoreUnknown=1;K8S_POD_NAMESPACE=default;K8S_POD_NAME=${this.name}`,
        },
      },
    );
  }
}
