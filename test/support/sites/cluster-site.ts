import type { Cluster, KubeObject } from "../cluster";
import type { Host } from "../lab";
import { Site } from "./site";

type Crd = KubeObject & { spec: { group: string; names: { plural: string }; versions: { name: string }[] } };

const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const builtIn = Object.entries({
  "/api/v1": ["configmaps", "secrets", "serviceaccounts", "services"],
  "/apis/apps/v1": ["daemonsets", "deployments"],
  "/apis/policy/v1": ["poddisruptionbudgets"],
  "/apis/rbac.authorization.k8s.io/v1": ["clusterroles", "clusterrolebindings", "roles", "rolebindings"],
}).flatMap(([group, plurals]) => plurals.map((plural) => `${group}/${plural}`));

/** A site with a real API server. Its Nodes are objects only, so no pod runs a container. */
export abstract class ClusterSite extends Site {
  private readonly registered = new Set<string>();

  protected constructor(
    readonly cluster: Cluster,
    hosts: readonly Host[],
  ) {
    super(cluster.lab, hosts, { kubeconfig: cluster.kubeconfig });
    cluster.startFakeKubelet();
  }

  /** The UID of each object, of all kinds that a component makes. */
  async objects(): Promise<Record<string, string>> {
    const list = async <T = KubeObject>(collection: string) =>
      (await this.cluster.api.request<{ items: T[] }>("GET", collection)).items;
    const custom = (await list<Crd>(crds)).map(
      ({ spec }) => `/apis/${spec.group}/${spec.versions[0]?.name ?? ""}/${spec.names.plural}`,
    );
    const uids: Record<string, string> = {};
    for (const collection of [...builtIn, crds, ...custom]) {
      for (const { metadata } of await list(collection)) {
        const name = [collection.split("/").at(-1), metadata.namespace, metadata.name].filter(Boolean).join("/");
        if (!metadata.deletionTimestamp) uids[name] = metadata.uid;
      }
    }
    return uids;
  }

  protected override async admit(node: string, host: Host): Promise<void> {
    if (this.registered.has(node)) return;
    this.registered.add(node);
    const labels = isControlPlane(host) ? { "node-role.kubernetes.io/control-plane": "" } : undefined;
    await this.cluster.addFakeNode(node, { address: host.address, labels });
  }

  override async dispose(): Promise<void> {
    await this.cluster.dispose();
    await super.dispose();
  }
}

export const isControlPlane = (host: Host): boolean => host.name === "a";

/** Gives the host a CNI file that sorts before any other, and returns what removes it. */
export async function addRivalNetwork(host: Host): Promise<() => Promise<unknown>> {
  const file = "/etc/cni/net.d/00-rival.conflist";
  await host.writeFile(file, "{}");
  return () => host.run(["rm", file]);
}
