// Chooses the roles that an inventory uses, and has each draft its component's args.
import { definitions } from "../../components";
import type { Context } from "../../core/ansible/context";
import { Cluster, isIn } from "../../core/ansible/kubespray";
import type { Role } from "../../core/ansible/role";
import type { Definition } from "../../core/definition";
import { InputError } from "../../core/input-error";
import { aboutOtherPlugin } from "./other-plugins";

export async function loadRoles(): Promise<Map<Definition, Role>> {
  const roles = new Map<Definition, Role>();
  for (const definition of definitions()) if (definition.loadRole) roles.set(definition, await definition.loadRole());
  return roles;
}

const writtenPlugin = ({ vars }: Cluster) => vars.get("kube_network_plugin").map((text) => text.toLowerCase());

/** Kubespray's choice of a primary network. Where it is not written down, the other variables tell. */
function pluginOf(cluster: Cluster, roles: readonly Role[]): string | undefined {
  const { vars } = cluster;
  const plugins = roles.flatMap(({ plugin }) => plugin ?? []);
  const written = writtenPlugin(cluster);
  if (written.isSet) return written.value;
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
    "The listing has neither kube_network_plugin nor k8s_cluster, a group that Kubespray makes as it runs. " +
      "It would lack that group's variables, so give the inventory itself.",
  );
}

export interface Drafts {
  /** A draft of the args for each role that the inventory uses. */
  readonly drafts: Map<Definition, unknown>;
  /** What there is to say of a primary network that no role stands for. */
  readonly otherPlugin?: string;
}

export function draftsOf(roles: ReadonlyMap<Definition, Role>, context: Context): Drafts {
  const cluster = new Cluster(context);
  const chosen = pluginOf(cluster, [...roles.values()]);
  const drafts = new Map<Definition, unknown>();
  // With the choice unknown, all that could be said of one network might be beside the point.
  if (context.journal.problems.all.length > 0) return { drafts };
  if (chosen !== undefined) refuseIncompleteListing(cluster);
  const written = writtenPlugin(cluster);
  if (chosen !== undefined && !written.isSet)
    context.journal.notes.add(`kube_network_plugin is not set, so it is taken to be ${chosen}.`);

  for (const [definition, role] of roles) {
    const draft = !role.plugin || role.plugin.name === chosen ? role.draft(cluster) : undefined;
    if (draft !== undefined) drafts.set(definition, draft);
  }
  const ours = [...roles.values()].flatMap(({ plugin }) => plugin?.name ?? []);
  if (chosen === undefined || ours.includes(chosen)) return { drafts };
  const otherPlugin = aboutOtherPlugin(chosen, cluster, ours);
  written.leaveOut(otherPlugin);
  return { drafts, otherPlugin };
}
