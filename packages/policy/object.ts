// A Kubernetes object, as its resource's type and name tell of it.
import type { KubernetesObject, ObjectType } from "../core/insights/object";
import { definitionOf } from "./component";

export function objectTypeOf(type: string): ObjectType | undefined {
  const [, group, kind, patch] = /^kubernetes:([^/:]+)\/[^:]+:(\w+?)(Patch)?$/.exec(type) ?? [];
  return group && kind ? { group, kind, isPatch: patch !== undefined } : undefined;
}

/** `urn:pulumi:<stack>::<project>::<types from the root, joined by $>::<name>` */
export function parseUrn(urn: string): { stack: string; types: string[]; name: string } {
  const [stack = "", project = "", types = "", ...name] = urn.split("::");
  return { stack: `${stack}::${project}`, types: types.split("$"), name: name.join("::") };
}

/** A component calls its objects `<component>/<object>`, which tells them from what a user has put under it. */
export function ownerOf(urn: string): KubernetesObject["owner"] {
  const { types, name } = parseUrn(urn);
  const kind = definitionOf(types.at(-2))?.className;
  return kind && name.includes("/") ? { kind, name: name.slice(0, name.lastIndexOf("/")) } : undefined;
}
