// A Kubernetes object, as its resource's type and name tell of it.
import { type Kind, kindOf } from "./component";

export interface ObjectType {
  readonly group: string;
  /** Without the `Patch` that Pulumi's type may end in. */
  readonly kind: string;
  /** It holds only some fields of an object that exists. */
  readonly isPatch: boolean;
}

export interface KubernetesObject extends ObjectType {
  /** The resource's name in Pulumi. */
  readonly name: string;
  readonly inputs: Record<string, unknown>;
  /** The provider's URN, which stands for the cluster. */
  readonly cluster: string | undefined;
  /** The component that made it. Undefined for one that was written by hand. */
  readonly owner: { readonly kind: Kind; readonly name: string } | undefined;
}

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
  const kind = kindOf(types.at(-2));
  return kind && name.includes("/") ? { kind, name: name.slice(0, name.lastIndexOf("/")) } : undefined;
}
