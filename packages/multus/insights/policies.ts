import { z } from "zod";
import { failure, type Rule } from "../../core/insights/policy";
import { knownText, unknownPaths } from "../../core/insights/unknown";
import { isRecord } from "../../core/records";
import { valueAt } from "../../core/shape";
import { attachmentKind } from "../manifests/multus";
import { checkAttachmentConfig } from "../rules/cni-config";
import type { MultusSpec } from "../spec";

const settings = {
  onOneNode: z
    .array(z.string())
    .default([])
    .describe("Resources, by name, whose pods all run on one node, which makes host-local safe on a shared link."),
};

const validAttachments: Rule<MultusSpec, typeof settings> = {
  name: "valid-attachments",
  description: "Hand-written NetworkAttachmentDefinitions pass the checks of MultusAttachments.",
  enforcementLevel: "mandatory",
  settings,
  readsObject: ({ group, kind }) => group === attachmentKind.group && kind === attachmentKind.kind,
  checkObject({ name, inputs, owner }, { settings: { onOneNode } }) {
    const config = valueAt(inputs, ["spec", "config"]);
    // With no configuration, Multus reads a file on the node.
    if (owner || config === undefined || config === "") return [];
    if (typeof config !== "string") {
      return [failure({ path: "spec.config", message: "must be text. Build it with JSON.stringify." })];
    }
    const annotations = valueAt(inputs, ["metadata", "annotations"]);
    const resourceName = valueAt(annotations, ["k8s.v1.cni.cncf.io/resourceName"]);
    if (unknownPaths([config, isRecord(annotations) ? resourceName : annotations]).length > 0) return [];
    const context = { resourceName: knownText(resourceName), onOneNode: onOneNode.includes(name) };
    return checkAttachmentConfig(config, context).problems.map(failure);
  },
};

export const policies = [validAttachments];
