import type { MultusAttachmentPlan } from "../plan";
import type { MultusAttachmentSpec } from "../spec";
import { resourceNameKey } from "../spec/names";

/** The label of each one that the component has made. */
export const partOfMultus = { "app.kubernetes.io/part-of": "multus" };

/** What the args say of one NetworkAttachmentDefinition. */
export interface DefinitionManifest {
  readonly name: string;
  readonly namespace: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  /** Empty to send Multus to each node's own file. */
  readonly config: string;
}

export function definitionOf(
  key: string,
  { labels, annotations }: MultusAttachmentSpec,
  { objectName = key, namespace, config = "", resourceName }: MultusAttachmentPlan,
): DefinitionManifest {
  const marks = resourceName === undefined ? annotations : { ...annotations, [resourceNameKey]: resourceName };
  return { name: objectName, namespace, labels, annotations: marks, config };
}
