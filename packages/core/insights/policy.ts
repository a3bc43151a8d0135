import type { z } from "zod";
import { type Finding, formatFinding } from "../report";
import type { Covers, Instance } from "./instance";
import type { KubernetesObject, ObjectType } from "./object";

export interface Context<Settings = unknown, Component extends Instance = Instance> {
  readonly settings: Settings;
  /** What this policy has met earlier in the stack, exceptions aside. */
  readonly components: readonly Component[];
  readonly objects: readonly KubernetesObject[];
  readonly covers: Covers;
}

/** A policy, free of Pulumi's protocol. Each check returns its violations, in words that follow the resource's title. */
export interface Rule<
  Spec = unknown,
  Shape extends z.ZodRawShape = z.ZodRawShape,
  Component extends Instance = Instance<Spec>,
> {
  readonly name: string;
  readonly description: string;
  readonly enforcementLevel: "mandatory" | "advisory";
  /** Its keys in `--policy-pack-config`. */
  readonly settings?: Shape;
  checkComponent?(component: Component, context: Context<z.output<z.ZodObject<Shape>>, Component>): string[];
  readsObject?(type: ObjectType): boolean;
  checkObject?(object: KubernetesObject, context: Context<z.output<z.ZodObject<Shape>>, Component>): string[];
}

/** The violation of a hand-written object that fails one of a component's own checks. */
export const failure = (finding: Finding): string => `fails a check. ${formatFinding(finding)}`;
