import type { ConfigKey } from "../../../stack/config-keys";
import { InputError } from "../../terminal";
import { importCalico } from "./calico";
import type { Context } from "./context";
import { importContiv } from "./contiv";
import { importKubenet } from "./kubenet";
import { Cluster, isIn } from "./kubespray";
import { hasMacvlanRole, importMultus } from "./multus";

/** Kubespray's choice of a primary network. Where it is not written down, the other variables tell. */
function pluginOf(cluster: Cluster, hasMesh: boolean): string | undefined {
  const { vars } = cluster;
  const written = vars.get("kube_network_plugin").map((text) => text.toLowerCase());
  if (written.isSet) {
    if (written.value !== "calico" && written.value !== "contiv")
      written.leaveOut("only calico and contiv have a component.");
    return written.value;
  }
  if (hasMesh) return undefined;
  if (vars.has(/^(calico_|typha_|peer_with_|ipip)/)) return "calico";
  if (vars.has(/^contiv_/)) return "contiv";
  return !hasMacvlanRole(cluster) && (cluster.hasGroups || vars.has("kube_pods_subnet")) ? "calico" : undefined;
}

/** Without this, every setting of such a listing would silently fall back to its default. */
function refuseIncompleteListing({ hasGroups, nodes, vars }: Cluster): void {
  if (!hasGroups || vars.has("kube_network_plugin") || nodes.some((host) => isIn("k8sCluster", host))) return;
  throw new InputError(
    "The listing lacks the variables of k8s_cluster, a group that Kubespray makes as it runs. Give the inventory itself.",
  );
}

/** A draft of the args for each role that the inventory uses. */
export function draftsOf(context: Context): Record<ConfigKey, unknown> {
  const cluster = new Cluster(context);
  const mesh = importKubenet(context);
  const plugin = pluginOf(cluster, mesh !== undefined);
  if (plugin !== undefined) refuseIncompleteListing(cluster);
  return {
    mesh,
    calico: plugin === "calico" ? importCalico(cluster) : undefined,
    contiv: plugin === "contiv" ? importContiv(cluster) : undefined,
    multus: importMultus(cluster),
  };
}
