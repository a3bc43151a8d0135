// What there is to say to a cluster whose network no role of ours stands for.
import type { Cluster } from "../../core/ansible/kubespray";
import { suggest } from "../../core/suggest";

const forNewCluster = "For a new cluster with Calico, add `-e kube_network_plugin=calico --no-adopt`.";
const staysAsItIs = "It stays as it is, and MultusAttachments can add networks beside it.";

const networks = ["canal", "cilium", "cloud", "kube-ovn", "kube-router", "macvlan", "ovn4nfv", "weave"];
/** With these, the network comes from somewhere else. */
const placeholders = ["cni", "custom_cni", "none"];

function aboutFlannel({ vars }: Cluster): string {
  const backend = vars.glance("flannel_backend_type") ?? "vxlan";
  if (!["vxlan", "host-gw"].includes(backend))
    return `is flannel. KubenetMesh takes it over only where flannel_backend_type is vxlan or host-gw. ${forNewCluster}`;
  return (
    "is flannel, which KubenetMesh takes over. That needs each Node's subnet, which no inventory has: " +
    "run `kubectl get nodes,configmaps -n kube-system -o json | podnet import -`, and see docs/moving-from-flannel.md."
  );
}

/**
 * Reads on from `kube_network_plugin`.
 * @param ours The plugins that do have a role.
 */
export function aboutOtherPlugin(name: string, cluster: Cluster, ours: readonly string[]): string {
  if (name === "flannel") return aboutFlannel(cluster);
  if (networks.includes(name)) return `is ${name}, which no component takes over. ${staysAsItIs} ${forNewCluster}`;
  if (placeholders.includes(name)) {
    return (
      `is ${name}, so the inventory does not describe the network. ` +
      `If Calico or flannel runs, give \`podnet import\` the cluster's objects. ${forNewCluster}`
    );
  }
  return `is none of Kubespray's plugins. ${suggest(name, [...ours, "flannel", ...networks, ...placeholders])}`;
}
