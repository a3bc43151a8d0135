// The changes that only Kubernetes objects show: those of hand-written ones, and what a component does although its
// args stay the same, as after an upgrade of this library, a new password or a new provider.
import { checkedKinds } from "../../calico/rules/upstream/objects";
import { listWords } from "../../core/report";
import { attachmentKind } from "../../multus/manifests/multus";
import { titleOf } from "../../policy/component";
import type { ObjectType } from "../../policy/object";
import { differences } from "./differences";
import { attachedPodsRestart, attachmentEnds, sessionsReset, unjudged } from "./effects";
import type { Step } from "./preview";
import type { Change } from "./words";

export const isNetworkObject = ({ group, kind }: ObjectType): boolean =>
  group === attachmentKind.group || (group.endsWith("projectcalico.org") && checkedKinds.includes(kind));

const changedFields = ({ before, after }: Step): string[] => [
  ...new Set(differences(before?.inputs.spec ?? {}, after?.inputs.spec ?? {}).flatMap(({ path }) => path[0] ?? [])),
];

const replacement = (title: string): Change => ({
  action: "change",
  text: `${title} is replaced.`,
  interruption: "What relies on it fails until it is back.",
});

/** Values are left out, as nothing says which of them are credentials. */
export function handWrittenChanges({ kind, isPatch }: ObjectType, step: Step): Change[] {
  const title = titleOf({ kind, name: step.name });
  const isAttachment = kind === attachmentKind.kind;
  switch (step.op) {
    case "create": {
      if (isPatch) {
        const interruption = isAttachment ? attachedPodsRestart : unjudged;
        const fields = changedFields(step);
        if (fields.length === 0) return [{ action: "change", text: `${title} is patched outside its spec.` }];
        return [{ action: "change", text: `${title} is patched in ${listWords(fields)}.`, interruption }];
      }
      // These two change the settings of a Calico that runs.
      const interruption = kind.endsWith("Configuration") ? unjudged : undefined;
      return [{ action: "add", text: `${title} is added.`, interruption }];
    }
    case "replace":
      return [replacement(title)];
    case "delete": {
      if (step.before?.retainOnDelete) return [{ action: "remove", text: `${title} leaves the stack, and stays.` }];
      return [
        { action: "remove", text: `${title} is removed.`, interruption: isAttachment ? attachmentEnds : unjudged },
      ];
    }
    case "update": {
      const fields = changedFields(step);
      if (fields.length === 0) return [{ action: "change", text: `${title} changes outside its spec.` }];
      const interruption = isAttachment ? attachedPodsRestart : unjudged;
      return [{ action: "change", text: `${title} changes in ${listWords(fields)}.`, interruption }];
    }
  }
}

export function ownObjectChanges(type: ObjectType, step: Step): Change[] {
  const { kind } = type;
  const title = titleOf({ kind, name: step.name });
  const isVital = isNetworkObject(type) || ["DaemonSet", "CustomResourceDefinition"].includes(kind);
  if (step.op === "replace" && isVital) return [replacement(title)];
  if (step.op !== "update") return [];

  const fields = changedFields(step);
  if (["DaemonSet", "Deployment"].includes(kind) && fields.includes("template")) {
    const carriesTraffic = /\/contiv-(ovs|netplugin)$/.test(step.name);
    const interruption = carriesTraffic ? "Each node's traffic pauses while it does." : undefined;
    return [{ action: "change", text: `${title} restarts its pods.`, interruption }];
  }
  const sessionFields = fields.filter((field) => ["password", "nodeMeshPassword", "peerIP"].includes(field));
  if (sessionFields.length === 0) return [];
  return [{ action: "change", text: `${title} changes in ${listWords(sessionFields)}.`, interruption: sessionsReset }];
}
