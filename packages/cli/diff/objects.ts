// The changes that only Kubernetes objects show: those of hand-written ones, and what a component does although its
// args stay the same, as after an upgrade of this library, a new password or a new provider.
import { definitions } from "../../components";
import type { Definition } from "../../core/definition";
import { differences } from "../../core/insights/differences";
import type { ObjectEffects } from "../../core/insights/effects";
import { titleOf } from "../../core/insights/instance";
import type { ObjectType } from "../../core/insights/object";
import { listWords } from "../../core/report";
import { valueAt } from "../../core/shape";
import type { Step } from "./preview";
import type { Change } from "./words";

/** Undefined for a type of object that configures no component's network. */
export const objectEffectsOf = (type: ObjectType): ObjectEffects | undefined =>
  definitions()
    .map(({ effects }) => effects.objects?.(type))
    .find(Boolean);

const changedFields = ({ before, after }: Step): string[] => [
  ...new Set(differences(before?.inputs.spec ?? {}, after?.inputs.spec ?? {}).flatMap(({ path }) => path[0] ?? [])),
];

const labelsOf = (state: Step["before"]): unknown => valueAt(state?.inputs, ["metadata", "labels"]) ?? {};

/** A change that leaves the spec as it is. */
function besideSpec(subject: string, { relabel }: ObjectEffects, { before, after }: Step): Change {
  return relabel !== undefined && differences(labelsOf(before), labelsOf(after)).length > 0
    ? { action: "change", text: `${subject} in its labels.`, interruption: relabel }
    : { action: "change", text: `${subject} outside its spec.` };
}

const replacement = (title: string): Change => ({
  action: "change",
  text: `${title} is replaced.`,
  interruption: "What relies on it fails until it is back.",
});

/** Values are left out, as nothing says which of them are credentials. */
export function handWrittenChanges({ kind, isPatch }: ObjectType, effects: ObjectEffects, step: Step): Change[] {
  const title = titleOf({ kind, name: step.name });
  switch (step.op) {
    case "create": {
      if (isPatch) {
        const fields = changedFields(step);
        if (fields.length === 0) return [besideSpec(`${title} is patched`, effects, step)];
        return [
          { action: "change", text: `${title} is patched in ${listWords(fields)}.`, interruption: effects.change },
        ];
      }
      return [{ action: "add", text: `${title} is added.`, interruption: effects.add }];
    }
    case "replace":
      return [replacement(title)];
    case "delete": {
      if (step.before?.retainOnDelete) return [{ action: "remove", text: `${title} leaves the stack, and stays.` }];
      return [{ action: "remove", text: `${title} is removed.`, interruption: effects.remove }];
    }
    case "update": {
      const fields = changedFields(step);
      if (fields.length === 0) return [besideSpec(`${title} changes`, effects, step)];
      return [{ action: "change", text: `${title} changes in ${listWords(fields)}.`, interruption: effects.change }];
    }
  }
}

export function ownObjectChanges({ effects }: Definition, type: ObjectType, step: Step): Change[] {
  const { kind } = type;
  const title = titleOf({ kind, name: step.name });
  const isVital = objectEffectsOf(type) !== undefined || ["DaemonSet", "CustomResourceDefinition"].includes(kind);
  if (step.op === "replace" && isVital) return [replacement(title)];
  if (step.op !== "update") return [];

  const fields = changedFields(step);
  if (["DaemonSet", "Deployment"].includes(kind) && fields.includes("template")) {
    const carriesTraffic = effects.forwarders?.some((name) => step.name.endsWith(`/${name}`));
    const interruption = carriesTraffic ? "Each node's traffic pauses while it does." : effects.restart;
    return [{ action: "change", text: `${title} restarts its pods.`, interruption }];
  }
  const inputFields = fields.filter((field) => effects.inputFields?.names.includes(field));
  if (inputFields.length === 0) return [];
  return [
    {
      action: "change",
      text: `${title} changes in ${listWords(inputFields)}.`,
      interruption: effects.inputFields?.effect,
    },
  ];
}
