import { comparableHost } from "../../core/addresses";
import type { PrimaryNetwork } from "../../core/insights/audit";
import { hostOf, titleOf } from "../../core/insights/instance";
import type { KubernetesObject } from "../../core/insights/object";
import type { Context } from "../../core/insights/policy";
import { listWords } from "../../core/report";
import { type Component, nodesOf } from "../component";
import { rule } from "../rule";

const cure = "Keep one of them, or name one in this policy's exceptions if they serve different clusters.";

const networkOf = ({ definition, spec }: Component): PrimaryNetwork | undefined =>
  definition.audit.primaryNetwork?.(spec);

const isPrimary = (component: Component): boolean => networkOf(component) !== undefined;

/** A network with no agent does not say which cluster it serves. */
const mayServeAnyCluster = (component: Component): boolean => networkOf(component)?.agent === undefined;

const machinesOf = (component: Component) =>
  Object.keys(nodesOf(component)).map((name) => {
    const host = hostOf(component, name);
    return { name, host: host && comparableHost(host) };
  });

/** Hosts decide where both are known. Otherwise names do, unless the Kubernetes provider can tell the clusters apart. */
function sharedNodes(own: Component, other: Component): string[] {
  const namesDecide = [own, other].some(mayServeAnyCluster);
  const theirs = machinesOf(other);
  return machinesOf(own)
    .filter((a) => theirs.some((b) => (a.host && b.host ? a.host === b.host : namesDecide && a.name === b.name)))
    .map(({ name }) => name);
}

function clash(own: Component, other: Component): string[] {
  const shared = sharedNodes(own, other);
  if (shared.length > 0) return [`and ${titleOf(other)} are both the primary network of ${listWords(shared)}. ${cure}`];
  const everywhere = [own, other].find((component) => networkOf(component)?.takesEveryNode);
  if (!everywhere || ![own, other].some(mayServeAnyCluster)) return [];
  const { title } = everywhere.definition;
  return [`and ${titleOf(other)} are both primary networks, and ${title} runs on every node. ${cure}`];
}

/** The component that this DaemonSet makes the primary network of its whole cluster. */
function installerOf({ name, owner }: KubernetesObject, context: Context<unknown, Component>): Component | undefined {
  const component = context.components.find((one) => one.kind === owner?.kind && one.name === owner.name);
  if (!component) return undefined;
  const agent = networkOf(component)?.agent;
  return agent !== undefined && name === `${component.name}/${agent}` ? component : undefined;
}

export const onePrimaryNetwork = rule({
  name: "one-primary-network",
  description: "No node gets two primary networks.",
  enforcementLevel: "mandatory",
  readsComponent: ({ audit }) => "primaryNetwork" in audit,
  checkComponent: (component, { components }) =>
    isPrimary(component) ? components.filter(isPrimary).flatMap((other) => clash(component, other)) : [],
  readsObject: ({ group, kind }) => group === "apps" && kind === "DaemonSet",
  checkObject(agent, context) {
    const own = installerOf(agent, context);
    return context.objects.flatMap((earlier) => {
      const other = earlier.cluster === agent.cluster && installerOf(earlier, context);
      if (!own || !other || other === own) return [];
      return [`makes ${titleOf(own)} the primary network of a cluster that has ${titleOf(other)}. ${cure}`];
    });
  },
});
