// Chooses the roles that an inventory uses, and has each draft its component's args.
import { definitions } from "../../components";
import type { Context } from "../../core/ansible/context";
import { Cluster, isIn } from "../../core/ansible/kubespray";
import type { Role } from "../../core/ansible/role";
import type { Definition } from "../../core/definition";
import { InputError } from "../../core/input-error";
import { listWords } from "../../core/report";

export async function loadRoles(): Promise<Map<Definition, Role>> {
  const roles = new Map<Definition, Role>();
  for (const definition of definitions()) if (definition.loadRole) roles.set(definition, await definition.loadRole());
  return roles;
}

/** Kubespray's choice of a primary network. Where it is not written down, the other variables tell. */
function pluginOf(cluster: Cluster, roles: readonly Role[]): string | undefined {
  const { vars } = cluster;
  const plugins = roles.flatMap(({ plugin }) => plugin ?? []);
  const written = vars.get("kube_network_plugin").map((text) => text.toLowerCase());
  if (written.value !== undefined) {
    const names = plugins.map(({ name }) => name);
    if (!names.includes(written.value)) written.leaveOut(`only ${listWords(names)} have a component.`);
    return written.value;
  }
  const primary = roles.find((role) => role.seemsPrimary?.(cluster));
  if (primary) return primary.plugin?.name;
  if (roles.some((role) => role.rulesOutDefault?.(cluster))) return undefined;
  return cluster.hasGroups || vars.has("kube_pods_subnet")
    ? plugins.find(({ isDefault }) => isDefault)?.name
    : undefined;
}

/** Without this, every setting of such a listing would silently fall back to its default. */
function refuseIncompleteListing({ hasGroups, nodes, vars }: Cluster): void {
  if (!hasGroups || vars.has("kube_network_plugin") || nodes.some((host) => isIn("k8sCluster", host))) return;
  throw new InputError(
    "The listing lacks the variables of k8s_cluster, a group that Kubespray makes as it runs. Give the inventory itself.",
  );
}

function isChosen({ plugin }: Role, roles: readonly Role[], cluster: Cluster): boolean {
  if (!plugin) return true;
  const chosen = pluginOf(cluster, roles);
  if (chosen !== undefined) refuseIncompleteListing(cluster);
  return chosen === plugin.name;
}

/** A draft of the args for each role that the inventory uses. */
export function draftsOf(roles: ReadonlyMap<Definition, Role>, context: Context): Map<Definition, unknown> {
  const cluster = new Cluster(context);
  const drafts = new Map<Definition, unknown>();
  for (const [definition, role] of roles) {
    const draft = isChosen(role, [...roles.values()], cluster) ? role.draft(cluster) : undefined;
    if (draft !== undefined) drafts.set(definition, draft);
  }
  return drafts;
}
