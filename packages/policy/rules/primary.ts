import { comparableHost } from "../../core/addresses";
import { nodeName as calicoNode } from "../../calico/manifests/node";
import { lookUp } from "../../core/records";
import { listWords } from "../../core/report";
import { type Component, titleOf } from "../component";
import { knownText } from "../inputs";
import type { KubernetesObject } from "../object";
import { type Context, rule } from "../rule";

const cure = "Keep one of them, or name one in this policy's exceptions if they serve different clusters.";

const isPrimary = (component: Component): boolean => component.kind !== "CalicoNetwork" || component.spec.install;

const machinesOf = ({ spec, endpoints }: Component) =>
  Object.keys(spec.nodes).map((name) => {
    const host = knownText(lookUp(endpoints, name));
    return { name, host: host && comparableHost(host) };
  });

/** Hosts decide where both are known. Otherwise names do, unless the Kubernetes provider can tell the clusters apart. */
function sharedNodes(own: Component, other: Component): string[] {
  const hasMesh = own.kind === "KubenetMesh" || other.kind === "KubenetMesh";
  const theirs = machinesOf(other);
  return machinesOf(own)
    .filter((a) => theirs.some((b) => (a.host && b.host ? a.host === b.host : hasMesh && a.name === b.name)))
    .map(({ name }) => name);
}

/** Calico runs on every node of its cluster, and a mesh does not say which cluster it serves. */
const mayShareAll = (a: Component, b: Component): boolean =>
  a.kind === "KubenetMesh" && b.kind === "CalicoNetwork" && Object.keys(b.spec.nodes).length === 0;

function clash(own: Component, other: Component): string[] {
  const shared = sharedNodes(own, other);
  if (shared.length > 0) return [`and ${titleOf(other)} are both the primary network of ${listWords(shared)}. ${cure}`];
  if (!mayShareAll(own, other) && !mayShareAll(other, own)) return [];
  return [`and ${titleOf(other)} are both primary networks, and Calico runs on every node. ${cure}`];
}

/** The component that this DaemonSet makes the primary network of its whole cluster. */
function installerOf({ name, owner }: KubernetesObject, { components }: Context): Component | undefined {
  if (!owner || ![calicoNode, "contiv-netplugin"].some((agent) => name === `${owner.name}/${agent}`)) return undefined;
  return components.find((component) => component.kind === owner.kind && component.name === owner.name);
}

export const onePrimaryNetwork = rule({
  name: "one-primary-network",
  description: "No node gets two primary networks.",
  enforcementLevel: "mandatory",
  kinds: ["KubenetMesh", "CalicoNetwork", "ContivNetwork"],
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
