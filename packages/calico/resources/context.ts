import * as pulumi from "@pulumi/pulumi";
import { describeProblems, formatFinding, Report } from "../../core/report";
import { plainError } from "../../core/resources/checked";
import type { CalicoNetworkArgs } from "../args";
import type { CalicoPlan } from "../plan";
import type { CalicoSpec } from "../spec";

/** What every part of the component is built from. */
export interface Context {
  /** The component's name. */
  readonly name: string;
  readonly parent: pulumi.Resource;
  readonly args: CalicoNetworkArgs;
  readonly spec: CalicoSpec;
  readonly plan: CalicoPlan;
  /** Checks that had to wait for a value. Nothing is changed before they have passed, or turned out unknown. */
  readonly guards: readonly pulumi.Output<unknown>[];
}

export const subjectOf = (name: string): string => `CalicoNetwork ${JSON.stringify(name)}`;

export const guardedBy = (context: Context, ...guards: (pulumi.Output<unknown> | undefined)[]): Context => ({
  ...context,
  guards: [...context.guards, ...guards.filter((guard) => guard !== undefined)],
});

/** The options of a child that comes after the guards and the given resources. */
export function childOptions(context: Context, after: readonly pulumi.Resource[] = []): pulumi.CustomResourceOptions {
  // Each guard is a list of its own, which the SDK flattens, so that an unknown one hides no real dependency.
  const guards = context.guards.map((guard) => guard.apply(() => [] as pulumi.Resource[]) as never);
  return { parent: context.parent, dependsOn: [...after, ...guards] };
}

/** Runs a check once its value is known. Like the args' own, it fails with one error that lists every problem. */
export function checkLater<Value, Result>(
  { name, parent }: Pick<Context, "name" | "parent">,
  value: pulumi.Output<Value>,
  check: (known: Value, report: Report) => Result,
): pulumi.Output<Result> {
  return value.apply((known) => {
    const report = new Report();
    const result = check(known, report);
    for (const warning of report.warnings) void pulumi.log.warn(formatFinding(warning), parent);
    if (!report.ok) throw plainError(describeProblems(subjectOf(name), report.problems), parent);
    return result;
  });
}
