import { inspect } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { sortedEntries } from "../records";
import { type Checked, describeProblems, formatFinding, formatPath, type Path } from "../report";
import { describeIssue, isPending } from "../shape";
import { type Summary, summaryVersion } from "../summary";

/** An error that Pulumi prints as plain text, on the resource that it is about. */
export function plainError(text: string, resource: pulumi.Resource): Error {
  return Object.defineProperties(new pulumi.ResourceError(text, resource, true), {
    // The SDK inspects an error before it prints it. With many resources waiting on this one, that would take minutes.
    [inspect.custom]: { value: () => text },
    // In a plugin, it prints the stack.
    stack: { value: text },
    // It also puts the name of each property that has waited on the error in front of the message.
    message: { get: () => text, set: () => undefined },
  });
}

/** What a component passes to `super()`. Raw args would carry credentials into the state in clear. */
export function summarize<Spec>(
  { spec }: Checked<Spec>,
  args: { readonly nodes?: Record<string, { readonly host?: pulumi.Input<string> }> },
): Partial<Summary<Spec>> {
  if (spec === undefined) return { summaryVersion };
  const hosts = sortedEntries(args.nodes).flatMap(([name, { host }]) =>
    host === undefined ? [] : [[name, host] as const],
  );
  return { summaryVersion, spec, endpoints: Object.fromEntries(hosts) };
}

/** Logs the warnings, and returns the spec or throws one error with every problem. */
export function enforce<Spec>({ report, spec }: Checked<Spec>, subject: string, resource: pulumi.Resource): Spec {
  for (const warning of report.warnings) void pulumi.log.warn(formatFinding(warning), resource);
  if (spec === undefined) throw plainError(describeProblems(subject, report.problems), resource);
  return spec;
}

/** Checks an `Input` by its rule once it is known. A plain value has passed that rule with the rest of the args. */
export function whenKnown<T>(
  value: pulumi.Input<T>,
  rule: z.ZodType,
  path: Path,
  resource: pulumi.Resource,
): pulumi.Input<T> {
  if (!isPending(value)) return value;
  const output = pulumi.output(value) as pulumi.Output<T>;
  return output.apply(async (known) => {
    const [issue] = rule.safeParse(known).error?.issues ?? [];
    if (!issue) return known;
    const message = describeIssue(issue, known, path, await pulumi.isSecret(output));
    throw plainError(formatFinding({ path: formatPath(path), message }), resource);
  });
}
