// Hand-written objects go through the rules that the components' own pass.
import { z } from "zod";
import { checkCalicoObject, checkedKinds } from "../../calico/rules/upstream/objects";
import { overlappingPools } from "../../calico/rules/upstream/pool";
import { isRecord } from "../../core/records";
import { type Finding, formatFinding, formatPath } from "../../core/report";
import { valueAt } from "../../core/shape";
import { checkAttachmentConfig } from "../../multus/rules/cni-config";
import { attachmentKind } from "../../multus/manifests/multus";
import { knownText, unknownPaths } from "../inputs";
import type { KubernetesObject } from "../object";
import { type Context, rule } from "../rule";

const failure = (finding: Finding): string => `fails a check. ${formatFinding(finding)}`;

const isWithin = (path: string, outer: string): boolean =>
  `${path.replaceAll("[", ".")}.`.startsWith(`${outer.replaceAll("[", ".")}.`);

/** A finding about a value that is not known yet, or whose cure names one, waits for `up`, which checks again. */
function isCertain({ path, message }: Finding, { inputs, isPatch }: KubernetesObject): boolean {
  // A patch leaves out what the object has already.
  if (isPatch && /^is (required|missing)/.test(message)) return false;
  return !unknownPaths(inputs).some(
    (unknown) =>
      isWithin(path, formatPath(unknown)) ||
      (unknown[0] === "spec" && message.split(/\W+/).includes(String(unknown[1]))),
  );
}

function poolOverlaps(pool: KubernetesObject, { objects }: Context): string[] {
  const read = ({ name, inputs }: KubernetesObject) => ({
    name: knownText(valueAt(inputs, ["metadata", "name"])) ?? name,
    cidr: knownText(valueAt(inputs, ["spec", "cidr"])) ?? "",
  });
  const own = read(pool);
  return objects
    .filter((other) => other.kind === "IPPool" && other.cluster === pool.cluster && !(other.owner && pool.owner))
    .flatMap((other) => {
      const theirs = read(other);
      const isSamePool = theirs.name === own.name && (other.isPatch || pool.isPatch);
      return isSamePool ? [] : overlappingPools([theirs, own]);
    })
    .map(({ message }) => failure({ path: "spec.cidr", message }));
}

export const validCalicoObjects = rule({
  name: "valid-calico-objects",
  description:
    "Hand-written Calico objects pass the checks of CalicoNetwork. Calico itself would ignore them silently.",
  enforcementLevel: "mandatory",
  kinds: [],
  readsObject: ({ group, kind }) => /^(crd\.)?projectcalico\.org$/.test(group) && checkedKinds.includes(kind),
  checkObject(object, context) {
    const { kind, inputs, owner } = object;
    const metadata = { name: knownText(valueAt(inputs, ["metadata", "name"])) };
    const problems = owner ? [] : checkCalicoObject({ kind, metadata, spec: inputs.spec }).problems;
    return [
      ...problems.filter((problem) => isCertain(problem, object)).map(failure),
      ...(kind === "IPPool" ? poolOverlaps(object, context) : []),
    ];
  },
});

export const validAttachments = rule({
  name: "valid-attachments",
  description: "Hand-written NetworkAttachmentDefinitions pass the checks of MultusAttachments.",
  enforcementLevel: "mandatory",
  settings: {
    onOneNode: z
      .array(z.string())
      .default([])
      .describe("Resources, by name, whose pods all run on one node, which makes host-local safe on a shared link."),
  },
  kinds: [],
  readsObject: ({ group, kind }) => group === attachmentKind.group && kind === attachmentKind.kind,
  checkObject({ name, inputs, owner }, { settings }) {
    const config = valueAt(inputs, ["spec", "config"]);
    // With no configuration, Multus reads a file on the node.
    if (owner || config === undefined || config === "") return [];
    if (typeof config !== "string") {
      return [failure({ path: "spec.config", message: "must be text. Build it with JSON.stringify." })];
    }
    const annotations = valueAt(inputs, ["metadata", "annotations"]);
    const resourceName = valueAt(annotations, ["k8s.v1.cni.cncf.io/resourceName"]);
    if (unknownPaths([config, isRecord(annotations) ? resourceName : annotations]).length > 0) return [];
    const context = { resourceName: knownText(resourceName), onOneNode: settings.onOneNode.includes(name) };
    return checkAttachmentConfig(config, context).problems.map(failure);
  },
});
