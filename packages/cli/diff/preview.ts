// What `pulumi preview --json` prints, as far as it is read here.
import { z } from "zod";
import { InputError } from "../../core/input-error";
import { parseUrn } from "../../policy/object";
import { jsonIn } from "../files/json";

const state = z.object({
  parent: z.string().optional(),
  inputs: z.record(z.string(), z.unknown()).default({}),
  retainOnDelete: z.boolean().default(false),
});

const digest = z.object({
  steps: z
    .array(z.object({ op: z.string(), urn: z.string(), oldState: state.optional(), newState: state.optional() }))
    .default([]),
  diagnostics: z.array(z.object({ severity: z.string().optional() })).default([]),
  changeSummary: z.record(z.string(), z.number()).optional(),
});

export type State = z.output<typeof state>;

/** A step that changes something. */
export interface Step {
  readonly op: "create" | "update" | "replace" | "delete";
  readonly urn: string;
  readonly type: string;
  readonly name: string;
  readonly before?: State;
  readonly after?: State;
}

const ops = new Map<string, Step["op"]>([
  ["create", "create"],
  ["import", "create"],
  ["update", "update"],
  ["replace", "replace"],
  ["delete", "delete"],
]);

/** These change nothing, or are a part of a `replace`. */
const idleOps = /^(same|read|refresh|diff|discard|remove-pending-replace|\w+-replacement|\w+-replaced)$/;

/** Refuses a preview that failed or was cut short: the steps that it lacks would read as no change. */
export function readSteps(text: string, source: string): Step[] {
  const { data } = digest.safeParse(jsonIn(text, source));
  if (data?.diagnostics.some(({ severity }) => severity === "error")) {
    throw new InputError(`${source}: holds a preview that failed. Run \`pulumi preview\` to see why.`);
  }
  if (!data?.changeSummary) {
    throw new InputError(
      `${source}: is not a whole preview. Give all that \`pulumi preview --json\` prints, and nothing else.`,
    );
  }
  return data.steps.flatMap(({ op: given, urn, oldState, newState }) => {
    const op = ops.get(given);
    if (!op && !idleOps.test(given)) {
      throw new InputError(
        `${source}: has a step of the unknown kind ${JSON.stringify(given)}. Upgrade pulumi-podnet.`,
      );
    }
    const { types, name } = parseUrn(urn);
    const [before, after] = [op === "create" ? undefined : oldState, op === "delete" ? undefined : newState];
    return op ? [{ op, urn, type: types.at(-1) ?? "", name, before, after }] : [];
  });
}
