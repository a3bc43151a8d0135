import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "./api";
import { isReady, type Kinds } from "./kinds";

type Pod = Kinds["pod"];

export interface FakeNodeOptions {
  labels?: Record<string, string>;
  taints?: { key: string; value?: string; effect: string }[];
  address?: string;
  podCidr?: string;
}

/** Node objects with no machine behind them, and a stand-in for their kubelets that runs no container. */
export class FakeKubelet {
  /** Pods for which this returns true stay Pending, as if a container never came up. They can still be deleted. */
  stalls: (pod: Pod) => boolean = () => false;
  /** Pods for which this returns true do not finish their deletion, as if a container were slow to stop. */
  lingers: (pod: Pod) => boolean = () => false;
  private readonly nodes = new Map<string, { address: string; dead: boolean }>();
  private readonly stopping = new AbortController();
  private running = false;
  private podCount = 0;

  constructor(private readonly api: Api) {}

  async addNode(name: string, options: FakeNodeOptions = {}): Promise<void> {
    const { labels, taints, podCidr, address = `192.0.2.${101 + this.nodes.size}` } = options;
    const standard = { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64" };
    const capacity = { cpu: "64", memory: "256Gi", pods: "250", "ephemeral-storage": "1Ti" };
    this.nodes.set(name, { address, dead: false });
    await this.api.request("POST", "/api/v1/nodes", {
      metadata: { name, labels: { ...standard, ...labels } },
      spec: { taints, podCIDR: podCidr },
      status: {
        capacity,
        addresses: [{ type: "InternalIP", address }],
        conditions: [readyCondition("True")],
      },
    });
  }

  /** The node turns NotReady, and its pods neither start nor go away. */
  kill(name: string): Promise<void> {
    return this.setDead(name, true);
  }

  async revive(name: string): Promise<void> {
    await this.setDead(name, false);
    await this.sync();
  }

  /** Looks at every pod again, as is needed after a change to `stalls` or `lingers`. */
  async sync(): Promise<void> {
    if (!this.running) return;
    const { items } = await this.api.request<{ items: Pod[] }>("GET", "/api/v1/pods");
    for (const pod of items) await this.tend(pod);
  }

  start(): void {
    if (!this.running) void this.follow();
    this.running = true;
  }

  stop(): void {
    this.stopping.abort();
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        for await (const pod of this.api.watch<Pod>("/api/v1/pods", signal)) await this.tend(pod);
      } catch {
        // A new watch starts with every pod, so nothing is missed. The timer lets the process end with the lab.
        await sleep(500, undefined, { ref: false });
      }
    }
  }

  private async tend(pod: Pod): Promise<void> {
    const node = this.nodes.get(pod.spec.nodeName);
    if (!node || node.dead) return;
    const { namespace, name, uid, deletionTimestamp } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    try {
      if (deletionTimestamp) {
        if (this.lingers(pod)) return;
        await this.api.request("DELETE", path, { gracePeriodSeconds: 0, preconditions: { uid } });
      } else if (["Pending", "Running"].includes(pod.status.phase) && !isReady(pod) && !this.stalls(pod)) {
        const status = startedStatus(pod, node.address, pod.spec.hostNetwork ? node.address : this.podAddress(pod));
        await this.api.request("PATCH", `${path}/status`, { metadata: { uid }, status });
      }
    } catch (error) {
      // The pod has gone, or another has taken its name.
      if (!/ gave (404|409):/.test(String(error))) throw error;
    }
  }

  private podAddress(pod: Pod): string {
    return pod.status.podIP || `198.18.${++this.podCount >> 8}.${this.podCount & 255}`;
  }

  private async setDead(name: string, dead: boolean): Promise<void> {
    const node = this.nodes.get(name);
    if (!node) throw new Error(`There is no fake node called ${name}.`);
    node.dead = dead;
    const conditions = [readyCondition(dead ? "Unknown" : "True")];
    await this.api.request("PATCH", `/api/v1/nodes/${name}/status`, { status: { conditions } });
  }
}

function readyCondition(status: string) {
  const now = new Date().toISOString();
  return { type: "Ready", status, lastHeartbeatTime: now, lastTransitionTime: now };
}

/** A Job's pod has run to its end; any other is running and ready. */
function startedStatus(pod: Pod, hostIP: string, podIP: string) {
  const { ownerReferences = [] } = pod.metadata as Partial<Pod["metadata"]>;
  const { initContainers = [], containers = [] } = pod.spec as Partial<Pod["spec"]>;
  const isJob = ownerReferences.some(({ kind }) => kind === "Job");
  const now = new Date().toISOString();
  const statusOf = ({ name, image }: { name: string; image: string }, finished: boolean) => ({
    name,
    image,
    imageID: "",
    restartCount: 0,
    ready: !isJob,
    started: !finished,
    state: finished ? { terminated: { exitCode: 0, reason: "Completed" } } : { running: { startedAt: now } },
  });
  return {
    phase: isJob ? "Succeeded" : "Running",
    hostIP,
    podIP,
    startTime: now,
    conditions: ["PodScheduled", "Initialized", "ContainersReady", "Ready"].map((type) => ({
      type,
      status: isJob && type.endsWith("Ready") ? "False" : "True",
      lastTransitionTime: now,
    })),
    initContainerStatuses: initContainers.map((each) => statusOf(each, each.restartPolicy !== "Always")),
    containerStatuses: containers.map((each) => statusOf(each, isJob)),
  };
}
