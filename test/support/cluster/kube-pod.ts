import type { Host } from "../lab";
import { Shell } from "../lab/shell";
import type { Kinds } from "./kinds";

/**
 * A running pod on a real kubelet. Commands run in its network with the host's programs, so that the traffic helpers
 * work whatever the image holds. For a command inside the container, there is `Cluster.exec`.
 */
export class KubePod extends Shell {
  readonly name: string;
  /** Empty if the pod has none, like `address6`. */
  readonly address: string;
  readonly address6: string;

  private constructor(
    readonly host: Host,
    /** As it was when the pod turned ready. */
    readonly object: Kinds["pod"],
    private readonly sandboxPid: string,
  ) {
    super();
    const addresses = object.status.podIPs.map(({ ip }) => ip);
    this.name = object.metadata.name;
    this.address = addresses.find((address) => !address.includes(":")) ?? "";
    this.address6 = addresses.find((address) => address.includes(":")) ?? "";
  }

  static async find(host: Host, object: Kinds["pod"]): Promise<KubePod> {
    const filter = `labels."io.kubernetes.pod.uid"==${object.metadata.uid},labels."io.cri-containerd.kind"==sandbox`;
    const ctr = async (...args: string[]) => (await host.run(["ctr", "--namespace", "k8s.io", ...args])).split("\n");
    const sandboxes = await ctr("containers", "list", "--quiet", filter);
    const tasks = (await ctr("tasks", "list")).map((line) => line.split(/\s+/));
    const pid = tasks.find(([id = "", , state]) => state === "RUNNING" && sandboxes.includes(id))?.[1];
    if (!pid) throw new Error(`The pod ${object.metadata.name} has no running sandbox on ${host.name}.`);
    return new KubePod(host, object, pid);
  }

  wrap(argv: readonly string[]): string[] {
    return this.host.wrap(["nsenter", `--target=${this.sandboxPid}`, "--net", ...argv]);
  }
}
