// A cluster on the mesh in which one node can enforce. It takes only one end of a connection to filter it, so the
// other nodes are containers, which run far faster than a virtual machine.
import { setTimeout as sleep } from "node:timers/promises";
import { busyboxImage, Cluster, importImage, type KubePod, type PodOptions } from "../cluster";
import { addVirtualNode } from "../cluster/virtual-node";
import { type Background, eventually, type Host, type Shell } from "../lab";
import { LabMesh } from "../mesh";
import { TestStack } from "../stack";
import { enforcerArgs, packEnforcer } from ".";

export const ranges = { podCidr: "172.18.0.0/16", serviceCidr: "172.18.192.0/18" };

const enforcing = { enforces: "true" };

/** `vm` has Debian's kernel. `near` shares a zone with it, and `far` has only the tunnel. */
export class EnforcerSite {
  private constructor(
    readonly mesh: LabMesh,
    readonly cluster: Cluster,
    readonly vm: Host,
    /** The enforcer's. The mesh has a stack of its own. */
    readonly stack: TestStack,
  ) {}

  static async create(): Promise<EnforcerSite> {
    const mesh = await LabMesh.create({ near: 1, far: 2 }, { debian: 12 });
    try {
      const [vm, image] = await Promise.all([addVirtualNode(mesh.lab, "vm"), packEnforcer()]);
      mesh.enlist(vm, { index: 3 });
      await mesh.lab.cable("eno2", [mesh.host("near"), vm]);
      const zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { near: "eno2", vm: "eno2" } } };
      Object.assign(mesh.args, ranges, { zones });
      const [cluster] = await Promise.all([Cluster.create(mesh.lab, ranges), mesh.up()]);

      const { nodes } = await mesh.outputs();
      const optionsOf = (name: string) => ({ nodeIp: nodes[name]?.tunnelAddress, cniPlugins: [] });
      await Promise.all([
        cluster.join(vm, { ...optionsOf("vm"), labels: enforcing }).then(() => importImage(vm, image)),
        ...["near", "far"].map((name) => cluster.join(mesh.host(name), optionsOf(name))),
      ]);
      await Promise.all(Object.keys(nodes).map((name) => cluster.waitUntilReady(name)));
      const stack = await TestStack.create({ namespace: mesh.lab.namespace, kubeconfig: cluster.kubeconfig });
      return new EnforcerSite(mesh, cluster, vm, stack);
    } catch (error) {
      await mesh.dispose();
      throw error;
    }
  }

  /** The stack, with an enforcer on `vm`. */
  configured(changes: object = {}): TestStack {
    return this.stack.configure({ enforcer: { ...enforcerArgs, nodeAgent: { nodeSelector: enforcing }, ...changes } });
  }

  /** A pod that serves HTTP on the ports 80 and 81, an echo on port 7, and the time once a second on port 13. */
  startPod(name: string, options: PodOptions): Promise<KubePod> {
    const clock = "nc -ll -p 13 -e sh -c 'while date; do sleep 1; done'";
    const command = ["sh", "-c", `${clock} & httpd -p 80 -h /etc && httpd -p 81 -h /etc && exec nc -ll -p 7 -e cat`];
    return this.cluster.startPod(name, {
      ...options,
      spec: { containers: [{ name: "main", image: busyboxImage, command }] },
    });
  }

  log(): Promise<string> {
    return this.cluster.kubectl(["logs", "--namespace=kube-system", "daemonset/kube-network-policies"]);
  }

  /** The enforcer's nftables table, or nothing. */
  async table(): Promise<string> {
    return (await this.vm.run("nft list tables")).split("\n").find((line) => line.includes("network-policies")) ?? "";
  }

  /** Ends the enforcer's process with no chance to clean up, and keeps the kubelet from restarting it during `work`. */
  async whileKilled(work: () => Promise<unknown>): Promise<void> {
    await this.vm.run('systemctl kill --signal=STOP kubelet; kill -KILL "$(pidof netpol)"');
    try {
      await eventually(async () => (await this.vm.attempt("pidof netpol")).status === 1);
      await work();
    } finally {
      await this.vm.run("systemctl kill --signal=CONT kubelet");
    }
  }

  async dispose(): Promise<void> {
    await this.stack.dispose();
    await this.mesh.dispose();
  }
}

/** Whether a new connection passes or times out. Any other end is an error, and never a denial. */
export async function connects(client: Shell, address: string, port = 80, seconds = 5): Promise<boolean> {
  const { status, output } = await client.attempt(["curl", "-fsS", `-m${seconds}`, `http://${address}:${port}/hosts`]);
  if (status !== 0 && status !== 28) throw new Error(`${client.name} to ${address}:${port}: ${output}`);
  return status === 0;
}

/** Opens a connection that carries ten lines a second there and back. Each starts with the time. */
export async function openStream(client: Shell, address: string): Promise<Background> {
  const stream = client.spawn(`while :; do cat /proc/uptime; sleep 0.1; done | socat - TCP:${address}:7`);
  await stream.waitFor(/^\d+\.\d/m);
  return stream;
}

/** Whether a line comes back within five seconds. */
export async function flows(stream: Background): Promise<boolean> {
  const seen = stream.output();
  await sleep(5000);
  return stream.output() !== seen;
}
