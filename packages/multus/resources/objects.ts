// The labels of the nodes that attachments are limited to, and the test pod.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { objectLabels } from "../../core/manifests/labels";
import { lookUp, sortedEntries } from "../../core/records";
import { replacedOnChange } from "../../core/resources/data";
import { requireNode } from "../../core/resources/nodes";
import type { Dependency } from "../../core/resources/step";
import { annotationsFor } from "../plan/pod-networks";
import { testPod } from "../manifests/test-pod";
import { type Context, waiting } from "./context";
import type { HostSteps } from "./hosts";

/** A node is labelled once it has its attachments, so that no pod is sent there before. */
export function labelNodes(
  { name, plan, parent }: Context,
  definitions: Record<string, pulumi.CustomResource>,
  hosts: Record<string, HostSteps>,
): pulumi.CustomResource[] {
  // Unknown in the preview of a new stack, whose cluster may not be there yet.
  const cluster = Object.values(definitions)[0]?.id;
  return sortedEntries(plan.nodes).flatMap(([node, { labels }]) => {
    if (Object.keys(labels).length === 0) return [];
    const apply = lookUp(hosts, node)?.apply;
    const exists = requireNode(name, node, [cluster, apply?.answer], { parent });
    const dependsOn = apply ? [exists, apply.passed] : [exists];
    return new k8s.core.v1.NodePatch(
      `${name}/${node}/labels`,
      { metadata: { name: node, labels } },
      { parent, dependsOn },
    );
  });
}

export function createTestPod({ name, spec, plan, parent }: Context, dependsOn: Dependency[]): void {
  if (!spec.testPod || !spec.images.busybox) return;
  const metadata = {
    name: "multus-test",
    namespace: spec.testPod.namespace,
    labels: objectLabels("multus", "multus-test"),
    annotations: { ...annotationsFor(spec.testPod.networks, spec.attachments), ...waiting(spec, spec.verify) },
  };
  new k8s.core.v1.Pod(
    `${name}/multus-test`,
    { metadata, spec: testPod(spec, plan, spec.testPod, spec.images.busybox) },
    { parent, dependsOn, replaceOnChanges: ["spec"], deleteBeforeReplace: true, ...replacedOnChange },
  );
}
