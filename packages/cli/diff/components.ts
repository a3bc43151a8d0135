// The changes that a component's own inputs show.
import type { Definition } from "../../core/definition";
import { type Difference, differences } from "../../core/insights/differences";
import { named, type Part, type SecretChange, unjudged } from "../../core/insights/effects";
import { maskedValue } from "../../core/insights/unknown";
import { type Component, nodesOf, readComponent } from "../../policy/component";
import { effectOf } from "./effects";
import type { Step } from "./preview";
import { type Change, describe } from "./words";

/** An update whose inputs look the same has changed one that is masked. */
function secretChanges({ op, before, after }: Step, meaning: SecretChange | undefined): Change[] {
  const isHidden =
    op === "update" &&
    differences(before?.inputs, after?.inputs).length === 0 &&
    JSON.stringify(after?.inputs ?? {}).includes(JSON.stringify(maskedValue));
  return isHidden && meaning ? [{ action: "change", ...meaning }] : [];
}

function settingChanges(before: Component, after: Component): Change[] {
  const { effects } = after.definition;
  const { derived = [], nouns = {} } = effects.wording ?? {};
  const staying = new Set(Object.keys(nodesOf(after)).filter((node) => Object.hasOwn(nodesOf(before), node)));
  const hosts = differences(before.endpoints, after.endpoints)
    .filter((host) => host.before !== undefined && host.after !== undefined)
    .map((host): Difference => ({ ...host, path: ["nodes", ...host.path, "host"] }));
  // A spec may leave out a record that has no entry. Its first and last entries are told by name all the same.
  const byEntry = (found: Difference) =>
    Object.hasOwn(nouns, found.path.join(".")) ? differences(found.before ?? {}, found.after ?? {}, found.path) : found;
  const settings = [...(effects.settingsBetween?.(before.spec, after.spec) ?? []), ...effects.settings];
  return [...differences(before.spec, after.spec).flatMap(byEntry), ...hosts]
    .filter(({ path: [key = ""] }) => !derived.includes(key))
    .map((difference) => describe(difference, effectOf(settings, difference, staying), effects.wording));
}

function updateChanges(before: Component, after: Component): Change[] {
  const renames = after.definition.effects.renames?.(before, after);
  return [
    ...[...(renames?.names ?? [])].map(([old, name]): Change => ({
      action: "change",
      text: `Node ${old} is renamed to ${name}.`,
    })),
    ...settingChanges({ ...before, ...renames?.before }, after),
  ];
}

function contents(component: Component): string {
  const { definition, spec } = component;
  const parts = [...(definition.effects.contents?.(spec) ?? []), ...named("node", nodesOf(component))];
  return parts.length > 0 ? `: ${parts.join("; ")}` : "";
}

function creation(component: Component): Change {
  const { title, effects } = component.definition;
  const interruption = effects.takeOver?.(component.spec);
  if (interruption === undefined) {
    return { action: "add", text: `It is created${contents(component)}.`, interruption: effects.creation };
  }
  return {
    action: "add",
    text: `It takes over a running ${effects.predecessor ?? title}${contents(component)}.`,
    interruption,
  };
}

function removal(component: Component): Change {
  const { effects } = component.definition;
  if (effects.outlivesTheStack?.(component.spec)) {
    return { action: "remove", text: "It leaves the stack. What it has adopted keeps running." };
  }
  return { action: "remove", text: `It is removed${contents(component)}.`, interruption: effects.removal };
}

export function componentChanges(definition: Definition, step: Step): Change[] {
  const { name, op } = step;
  const [before, after] = [step.before, step.after].map(
    (state) => state && readComponent(definition, name, state.inputs),
  );
  if (typeof before === "string" || typeof after === "string") {
    const text = typeof after === "string" ? `It ${after}` : `In the state, it ${before as string}`;
    return [{ action: "change", text, interruption: unjudged }];
  }
  if (!before) return after ? [creation(after)] : [];
  if (!after) return [removal(before)];
  const isUpgraded = op === "update" && step.before?.inputs.hostProgram !== step.after?.inputs.hostProgram;
  const upgrade: Change = { action: "change", text: "The program on the hosts is upgraded." };
  const hidden = secretChanges(step, definition.effects.secretChange);
  return [...updateChanges(before, after), ...hidden, ...(isUpgraded ? [upgrade] : [])];
}

/** @param entry The name of the node, or of whatever else the part stands for. */
export const partChanges = ({ effects }: Definition, part: Part, entry: string, step: Step): Change[] => [
  ...differences(step.before?.inputs, step.after?.inputs, [part.key, entry])
    .filter(({ path }) => part.inputs.includes(path[2] ?? ""))
    .map((difference) => describe(difference, effectOf(effects.settings, difference), effects.wording)),
  ...secretChanges(step, part.secretChange?.(entry)),
];
