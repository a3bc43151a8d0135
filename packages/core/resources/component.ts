// What the constructor of every component does.
import * as pulumi from "@pulumi/pulumi";
import type { Definition } from "../definition";
import { Report } from "../report";
import { componentType, type Summary } from "../summary";
import { enforce, summarize } from "./checked";
import type { Dependency } from "./step";

/** What every part of a component is built from. */
export interface Context<Args = unknown, Spec = unknown, Plan = unknown> {
  /** The component's name. */
  readonly name: string;
  /** How messages name the component. */
  readonly subject: string;
  readonly parent: pulumi.Resource;
  readonly args: Args;
  readonly spec: Spec;
  readonly plan: Plan;
  /** What had to wait for a value or for the cluster. No child is changed before these have passed, or turned out unknown. */
  readonly guards: readonly pulumi.Output<unknown>[];
}

/** Checked args, on their way through `super()`. */
export interface Construction<Args, Spec, Plan> {
  readonly type: string;
  readonly inputs: Partial<Summary<Spec>>;
  /** Logs the warnings on the component, and throws one error with every problem. */
  readonly contextOf: (component: pulumi.Resource) => Context<Args, Spec, Plan>;
}

/**
 * Two halves and no base class, because Pulumi infers a schema only for direct heirs of ComponentResource.
 *
 * @example
 * const { type, inputs, contextOf } = construct(calico, name, args);
 * super(type, name, inputs, opts);
 * const context = contextOf(this);
 */
export function construct<Args extends object, Spec, Plan>(
  definition: Definition<Args, Spec, Plan>,
  name: string,
  args: Args,
): Construction<Args, Spec, Plan> {
  const checked = definition.check(args);
  const subject = `${definition.className} ${JSON.stringify(name)}`;
  return {
    type: componentType(definition.className),
    inputs: summarize(checked, args),
    contextOf: (parent) => {
      const spec = enforce(checked, subject, parent);
      return { name, subject, parent, args, spec, plan: definition.plan(spec), guards: [] };
    },
  };
}

export const guardedBy = <Own extends Context>(
  context: Own,
  ...guards: (pulumi.Output<unknown> | undefined)[]
): Own => ({
  ...context,
  guards: [...context.guards, ...guards.filter((guard) => guard !== undefined)],
});

/** The options of a child that comes after the guards and the given resources. */
export function childOptions(
  { parent, guards }: Context,
  after: readonly Dependency[] = [],
): { parent: pulumi.Resource; dependsOn: Dependency[] } {
  // Each guard is a list of its own, which the SDK flattens, so that an unknown one hides no real dependency.
  const waits = guards.map((guard) => guard.apply(() => [] as pulumi.Resource[]) as never);
  return { parent, dependsOn: [...after, ...waits] };
}

/** The value of an Output that every preview knows, without the Output's dependencies. */
export const plainValue = (output: pulumi.Output<string>): Promise<string> =>
  new Promise((resolve) => output.apply(resolve));

/** For a child's inputs. As an Output, the URN would make the child wait for all the others. */
export const urnOf = (parent: pulumi.Resource): Promise<string> => plainValue(parent.urn);

/** Never an explicit false, which would overrule the component's own `retainOnDelete`. */
export const retainedIf = (isRetained: boolean): { retainOnDelete?: true } =>
  isRetained ? { retainOnDelete: true } : {};

/** Runs a check once its value is known. Like the args' own, it fails with one error that lists every problem. */
export function checkLater<Value, Result>(
  { subject, parent }: Context,
  value: pulumi.Output<Value>,
  check: (known: Value, report: Report) => Result,
): pulumi.Output<Result> {
  return value.apply((known) => {
    const report = new Report();
    const result = check(known, report);
    enforce({ report, spec: report.ok ? true : undefined }, subject, parent);
    return result;
  });
}
