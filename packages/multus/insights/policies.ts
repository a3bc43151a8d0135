import { z } from "zod";
import type { KubernetesObject, ObjectType } from "../../core/insights/object";
import { failure, type Rule } from "../../core/insights/policy";
import { knownText, unknownPaths } from "../../core/insights/unknown";
import { isRecord } from "../../core/records";
import { formatFinding, Report } from "../../core/report";
import { valueAt } from "../../core/shape";
import { attachmentKind } from "../manifests/multus";
import { checkAttachmentConfig } from "../rules/raw";
import type { MultusSpec } from "../spec";
import { resourceNameKey } from "../spec/names";

const settings = {
  onOneNode: z
    .array(z.string())
    .default([])
    .describe("Resources, by name, whose pods all run on one node, which makes host-local safe on a shared link."),
};

const isAttachment = ({ group, kind }: ObjectType): boolean =>
  group === attachmentKind.group && kind === attachmentKind.kind;

/** The report on a hand-written object. It is empty while the configuration is unknown. */
function judge({ inputs, owner }: KubernetesObject, onOneNode: boolean): Report {
  const report = new Report();
  const config = valueAt(inputs, ["spec", "config"]);
  // With no configuration, Multus reads a file on the node.
  if (owner || config === undefined || config === "") return report;
  if (typeof config !== "string") {
    report.problem(["spec", "config"], "must be text. Build it with JSON.stringify.");
    return report;
  }
  const annotations = valueAt(inputs, ["metadata", "annotations"]);
  const resourceName = valueAt(annotations, [resourceNameKey]);
  if (unknownPaths([config, isRecord(annotations) ? resourceName : annotations]).length > 0) return report;
  return checkAttachmentConfig(config, { resourceName: knownText(resourceName), onOneNode });
}

const validAttachments: Rule<MultusSpec, typeof settings> = {
  name: "valid-attachments",
  description: "Hand-written NetworkAttachmentDefinitions have a configuration that their plugins accept.",
  enforcementLevel: "mandatory",
  settings,
  readsObject: isAttachment,
  checkObject: (object, { settings: { onOneNode } }) =>
    judge(object, onOneNode.includes(object.name)).problems.map(failure),
};

const noRiskyAttachments: Rule<MultusSpec> = {
  name: "no-risky-attachments",
  description: "Hand-written NetworkAttachmentDefinitions have no ignored key, and give no pod a router's address.",
  enforcementLevel: "advisory",
  readsObject: isAttachment,
  checkObject: (object) => judge(object, false).warnings.map((warning) => `runs a risk. ${formatFinding(warning)}`),
};

export const policies = [validAttachments, noRiskyAttachments];
