// The objects that pods rely on: node labels and NetworkAttachmentDefinitions. And the test pod.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { objectLabels } from "../../core/manifests/labels";
import { lookUp, mapRecord, sortedEntries } from "../../core/records";
import { ownerAnnotation } from "../../core/resources/cluster-owner";
import { childOptions } from "../../core/resources/component";
import { replacedOnChange } from "../../core/resources/data";
import { requireNode } from "../../core/resources/nodes";
import type { Dependency } from "../../core/resources/step";
import { annotationsFor } from "../plan/pod-networks";
import { attachmentKind } from "../manifests/multus";
import { testPod } from "../manifests/test-pod";
import { type Context, waiting } from "./context";
import type { HostSteps } from "./hosts";

export function createDefinitions(
  context: Context,
  after: Dependency[],
  hosts: Record<string, HostSteps>,
): Record<string, pulumi.CustomResource> {
  const { name, plan } = context;
  return mapRecord(plan.attachments, ({ namespace, config, nodeConfigs, resourceName }, attachment) => {
    const files = Object.keys(nodeConfigs).flatMap((node) => lookUp(hosts, node)?.apply.passed ?? []);
    const marks = {
      // Beside a Multus of our own, the claim on the cluster guards every object.
      ...(!context.spec.multus && ownerAnnotation(context)),
      ...(resourceName !== undefined && { "k8s.v1.cni.cncf.io/resourceName": resourceName }),
    };
    const annotations = Object.keys(marks).length > 0 ? marks : undefined;
    return new k8s.apiextensions.CustomResource(
      `${name}/${attachment}`,
      {
        apiVersion: `${attachmentKind.group}/v1`,
        kind: attachmentKind.kind,
        metadata: { name: attachment, namespace, labels: { "app.kubernetes.io/part-of": "multus" }, annotations },
        // An empty configuration sends Multus to the node's own file.
        spec: { config: config ?? "" },
      },
      childOptions(context, [...after, ...files]),
    );
  });
}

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
