// One short-lived pod on each of some nodes. They are no resources: a check starts them, and removes them again.
import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { selectorLabels } from "../manifests/labels";
import type { PodSpec } from "../manifests/pods";
import type { ClusterApi } from "./api";
import { byNode, type LivePod } from "./objects";
import type { OwnerReference } from "./short-lived-owner";

export interface NodePodsSetup {
  readonly namespace: string;
  /** The pods' label `k8s-app`, and the start of their names. */
  readonly app: string;
  readonly nodes: readonly string[];
  /** Plain values only. A function gives each node its own. */
  readonly spec: PodSpec | ((node: string) => PodSpec);
  /** The pods also go when this does. */
  readonly owner?: OwnerReference;
  /** After this the kubelet ends a pod, should `up` be killed before it can remove it. */
  readonly lifetimeSeconds: number;
}

interface LiveEvent {
  readonly involvedObject: { readonly name?: string };
  readonly message: string;
}

const runLabel = "pulumi-podnet/run";

export class NodePods {
  private readonly run = randomBytes(3).toString("hex");
  private readonly inTurn = pLimit(16);
  private readonly path: string;
  private readonly names: ReadonlyMap<string, string>;

  private constructor(
    private readonly api: ClusterApi,
    private readonly setup: NodePodsSetup,
  ) {
    this.path = `/api/v1/namespaces/${setup.namespace}/pods`;
    this.names = new Map(setup.nodes.map((node, position) => [node, `${setup.app}-${this.run}-${position}`]));
  }

  /** The pods exist while `use` runs. Those that a killed `up` has left go with them. */
  static async during<Result>(
    api: ClusterApi,
    setup: NodePodsSetup,
    use: (pods: NodePods) => Promise<Result>,
  ): Promise<Result> {
    const pods = new NodePods(api, setup);
    try {
      await pods.start();
      return await use(pods);
    } finally {
      await api.delete(pods.path, { labelSelector: `k8s-app=${setup.app}` });
    }
  }

  /** By node. A pod is missing if its node was deleted meanwhile. */
  async read(): Promise<Map<string, LivePod>> {
    const pods = await this.api.list<LivePod>(this.path, { labelSelector: `${runLabel}=${this.run}` });
    return byNode(pods);
  }

  /** By node, the last warning about its pod, such as why it has no network. */
  async warnings(): Promise<Map<string, string>> {
    const events = await this.api.list<LiveEvent>(`/api/v1/namespaces/${this.setup.namespace}/events`, {
      fieldSelector: "type=Warning,involvedObject.kind=Pod",
    });
    const byPod = new Map(events.map(({ involvedObject, message }) => [involvedObject.name, message]));
    return new Map([...this.names].flatMap(([node, name]) => (byPod.has(name) ? [[node, byPod.get(name) ?? ""]] : [])));
  }

  /** A running pod sees its annotations through the downward API. */
  annotate(node: string, annotations: Readonly<Record<string, string>>): Promise<void> {
    return this.inTurn(() =>
      this.api.patch(`${this.path}/${this.names.get(node) ?? ""}`, { metadata: { annotations } }),
    );
  }

  private async start(): Promise<void> {
    const { app, spec, owner, lifetimeSeconds } = this.setup;
    const labels = { ...selectorLabels(app), [runLabel]: this.run };
    const podOn = (nodeName: string, name: string) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name, labels, ownerReferences: owner && [owner] },
      // With no priority class, since a check must never evict a pod from a full node.
      spec: {
        nodeName,
        restartPolicy: "Never",
        tolerations: [{ operator: "Exists" }],
        activeDeadlineSeconds: lifetimeSeconds,
        terminationGracePeriodSeconds: 1,
        automountServiceAccountToken: false,
        enableServiceLinks: false,
        ...(typeof spec === "function" ? spec(nodeName) : spec),
      },
    });
    const starts = [...this.names].map(([node, name]) =>
      this.inTurn(() => this.api.apply(`${this.path}/${name}`, podOn(node, name))),
    );
    // None may still be on its way when a failure has the others removed.
    await Promise.allSettled(starts);
    await Promise.all(starts);
  }
}
