import type { z } from "zod";
import type { Component, Kind } from "./component";
import type { KubernetesObject, ObjectType } from "./object";

export interface Context<Settings = unknown> {
  readonly settings: Settings;
  /** What this policy has met earlier in the stack, exceptions aside. */
  readonly components: readonly Component[];
  readonly objects: readonly KubernetesObject[];
  /** False for a node, zone, peer or attachment that `exceptions` names as `<component>/<part>`. */
  readonly covers: (component: Component, part: string) => boolean;
}

/** A policy, free of Pulumi's protocol. Each check returns its violations, in words that follow the resource's title. */
export interface Rule<Shape extends z.ZodRawShape = z.ZodRawShape, Of extends Kind = Kind> {
  readonly name: string;
  readonly description: string;
  readonly enforcementLevel: "mandatory" | "advisory";
  /** Its keys in `--policy-pack-config`. */
  readonly settings?: Shape;
  /** The components that it reads. */
  readonly kinds: readonly Of[];
  checkComponent?(component: Component<Of>, context: Context<z.output<z.ZodObject<Shape>>>): string[];
  readsObject?(type: ObjectType): boolean;
  checkObject?(object: KubernetesObject, context: Context<z.output<z.ZodObject<Shape>>>): string[];
}

/** Gives a rule's checks the types of its settings and components. `toPolicy` calls them with no others. */
export const rule = <Shape extends z.ZodRawShape, Of extends Kind>(definition: Rule<Shape, Of>): Rule =>
  definition as unknown as Rule;
