// Sorts a preview's steps by the component that they belong to.
import type { Definition } from "../../core/definition";
import { titleOf } from "../../core/insights/instance";
import { compareText } from "../../core/records";
import { componentType } from "../../core/summary";
import { definitionOf } from "../../policy/component";
import { objectTypeOf, ownerOf, parseUrn } from "../../policy/object";
import { componentChanges, partChanges } from "./components";
import { handWrittenChanges, objectEffectsOf, ownObjectChanges } from "./objects";
import type { Step } from "./preview";
import type { Change } from "./words";

export interface Section {
  readonly title: string;
  readonly changes: Change[];
}

interface Placed {
  readonly title: string;
  readonly changes: Change[];
  /** For a step of a component that no line may tell of. */
  readonly place?: "on hosts" | "in the cluster";
}

/** Each small component in between, such as a node, adds one part to the name. */
function componentAbove({ urn, before, after }: Step): { definition: Definition; name: string } | undefined {
  const { types } = parseUrn(urn);
  const depth = types.slice(0, -1).findLastIndex((type) => definitionOf(type));
  const definition = definitionOf(types[depth]);
  const between = types.slice(depth + 1, -1);
  if (!definition || !between.every((type) => type.startsWith(componentType("")))) return undefined;
  const parts = parseUrn((after ?? before)?.parent ?? "").name.split("/");
  return { definition, name: parts.slice(0, parts.length - between.length).join("/") };
}

function place(step: Step): Placed | undefined {
  const { type, name, urn } = step;
  const own = definitionOf(type);
  if (own) return { title: titleOf({ kind: own.className, name }), changes: componentChanges(own, step) };

  const object = objectTypeOf(type);
  const effects = object && objectEffectsOf(object);
  if (effects && !ownerOf(urn)) {
    return { title: "Hand-written objects", changes: handWrittenChanges(object, effects, step) };
  }
  const component = componentAbove(step);
  if (!component) return undefined;
  const { definition } = component;
  const title = titleOf({ kind: definition.className, name: component.name });
  if (object) return { title, changes: ownObjectChanges(definition, object, step), place: "in the cluster" };
  const shortName = name.slice(component.name.length + 1);
  const logsIn = type === "command:local:Command" && definition.effects.hostCommands?.includes(shortName);
  if (logsIn || type === "command:remote:Command") return { title, changes: [], place: "on hosts" };
  const [, part] = Object.entries(definition.effects.parts ?? {}).find(([kind]) => componentType(kind) === type) ?? [];
  return part && { title, changes: partChanges(definition, part, shortName, step) };
}

/** So that a preview with steps never reads as one without. */
function unexplained(placed: readonly Placed[]): Change[] {
  return (["on hosts", "in the cluster"] as const).flatMap((where) => {
    const count = placed.filter((one) => one.place === where).length;
    const text = `${count} ${count === 1 ? "resource changes" : "resources change"} ${where}, although no setting does.`;
    return count > 0 ? [{ action: "change", text } as const] : [];
  });
}

/** Within each section, what interrupts traffic comes first. The order of the steps does not matter. */
export function sectionsOf(steps: readonly Step[]): Section[] {
  const placed = steps.toSorted((a, b) => compareText(a.urn, b.urn)).flatMap((step) => place(step) ?? []);
  return [...new Set(placed.map(({ title }) => title))].sort(compareText).flatMap((title) => {
    const own = placed.filter((one) => one.title === title);
    const told = own.flatMap(({ changes }) => changes);
    const changes = told.length > 0 ? told : unexplained(own);
    changes.sort((a, b) => Number(a.interruption === undefined) - Number(b.interruption === undefined));
    return changes.length > 0 ? [{ title, changes }] : [];
  });
}
