import type { z } from "zod";
import { definitions } from "../components";
import type { Definition } from "../core/definition";
import type { Context, Rule } from "../core/insights/policy";
import type { Component } from "./component";

/** A rule of the pack. Its checks get components of any kind, each with its definition. */
export interface PackRule<Shape extends z.ZodRawShape = z.ZodRawShape> extends Rule<unknown, Shape, Component> {
  /** The components that it reads. If one's summary cannot be read, that is a violation. */
  readsComponent?(definition: Definition): boolean;
  /**
   * For what a stack lacks, which shows only once all of it has been met. `up` has made its changes by then, so this
   * suits advice alone. Each violation is a whole sentence.
   */
  checkStack?(context: Context<unknown, Component>): string[];
}

/** Gives a rule's checks the type of its settings. */
export const rule = <Shape extends z.ZodRawShape>(packRule: PackRule<Shape>): PackRule => packRule;

/** The rules of this level that the components bring. Each reads no component but its own. */
export const componentRules = (level: Rule["enforcementLevel"]): PackRule[] =>
  definitions().flatMap((owner) =>
    (owner.policies ?? [])
      .filter(({ enforcementLevel }) => enforcementLevel === level)
      .map((own) => ({ ...own, readsComponent: (definition) => definition === owner && "checkComponent" in own })),
  );
