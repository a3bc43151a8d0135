// Sorts a preview's steps by the component that they belong to.
import { compareText } from "../../core/records";
import { componentType } from "../../core/summary";
import { type Kind, kindOf, titleOf } from "../../policy/component";
import { objectTypeOf, ownerOf, parseUrn } from "../../policy/object";
import { componentChanges, externalKeyChanges, meshNodeChanges } from "./components";
import { handWrittenChanges, isNetworkObject, ownObjectChanges } from "./objects";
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

/** A mesh's node and key add one part each to the name of the mesh. */
function componentAbove({ urn, before, after }: Step): { kind: Kind; name: string } | undefined {
  const { types } = parseUrn(urn);
  const depth = types.slice(0, -1).findLastIndex((type) => kindOf(type));
  const kind = kindOf(types[depth]);
  const between = types.slice(depth + 1, -1);
  if (!kind || !between.every((type) => type.startsWith(componentType("")))) return undefined;
  const parts = parseUrn((after ?? before)?.parent ?? "").name.split("/");
  return { kind, name: parts.slice(0, parts.length - between.length).join("/") };
}

function place(step: Step): Placed | undefined {
  const { type, name, urn } = step;
  const kind = kindOf(type);
  if (kind) return { title: titleOf({ kind, name }), changes: componentChanges(kind, step) };

  const object = objectTypeOf(type);
  if (object && isNetworkObject(object) && !ownerOf(urn)) {
    return { title: "Hand-written objects", changes: handWrittenChanges(object, step) };
  }
  const component = componentAbove(step);
  if (!component) return undefined;
  const title = titleOf(component);
  if (object) return { title, changes: ownObjectChanges(object, step), place: "in the cluster" };
  if (type === "command:remote:Command") return { title, changes: [], place: "on hosts" };
  const member = name.slice(component.name.length + 1);
  if (type === componentType("KubenetNode")) return { title, changes: meshNodeChanges(member, step) };
  if (type === componentType("KubenetExternalPeer")) return { title, changes: externalKeyChanges(member, step) };
  return undefined;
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
