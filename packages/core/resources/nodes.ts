import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

/**
 * Fails with "resource '<node>' does not exist" unless the cluster has that Node. Every NodePatch must depend on
 * this: a patch for a mistyped name would create an empty Node, which outlives `destroy`.
 *
 * @param after The Node is read once these are known, in a preview too. Give what is unknown for as long as the cluster
 * or the node may not be there yet, such as the id of a resource in the cluster and the output of a step on the host.
 */
export function requireNode(
  component: string,
  node: string,
  after: pulumi.Input<string | undefined>[],
  opts: pulumi.CustomResourceOptions,
): k8s.core.v1.Node {
  const id = pulumi.unsecret(pulumi.all(after).apply(() => node));
  return k8s.core.v1.Node.get(`${component}/${node}/must-be-in-kubectl-get-nodes`, id, opts);
}
