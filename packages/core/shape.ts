import { z } from "zod";
import { isPlugin } from "./plugin";
import { isRecord } from "./records";
import { listWords, type Path, type Report } from "./report";
import { suggest } from "./suggest";

type Issue = z.core.$ZodIssue;

/** An Output or a Promise: a value that another resource has yet to produce. */
export const isPending = (value: unknown): boolean =>
  value instanceof Promise || (isRecord(value) && value.__pulumiOutput === true);

/** An `Input`'s text, unless another resource has yet to produce it. */
export const plainText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

const refusePending = z.unknown().refine((value) => !isPending(value), { abort: true, params: { unusable: true } });

/**
 * The shape of an args interface: `const zoneShape: Shape<ZoneArgs> = object({ … })`. That compiles only if the two have
 * the same keys at every level, and agree on which are optional, which are `Input`s, and on each value's type.
 */
export interface Shape<Args> extends z.ZodType {
  /** Refuses a key that only the interface has. Spread it into the shape of an interface that extends this one. */
  readonly fields: { readonly [Key in keyof Args]-?: FieldRule<Args[Key]> };
  /** Refuses a key that only the shape has. */
  readonly keys: readonly (keyof Args)[];
}

type FieldRule<Value> = undefined extends Value ? z.ZodOptional<RuleFor<Exclude<Value, undefined>>> : RuleFor<Value>;

// The brackets keep a union, such as an enum or an `Input`, in one piece.
type RuleFor<Value> = [Value] extends [string | number | boolean]
  ? z.ZodType<Value>
  : [Value] extends [readonly (infer Item)[]]
    ? z.ZodArray<RuleFor<Item>>
    : [Extract<Value, Promise<unknown>>] extends [never]
      ? ObjectRule<Value>
      : InputRule<z.ZodType<Awaited<Extract<Value, Promise<unknown>>>>>;

// A record of `any` holds settings that are upstream's, and no interface of ours says what they are.
type ObjectRule<Value> = string extends keyof Value
  ? unknown extends Value[keyof Value]
    ? z.ZodType
    : RecordRule<RuleFor<Value[keyof Value]>>
  : Shape<Value>;

export interface RecordRule<Entry> extends z.ZodType {
  readonly entry: Entry;
}

export interface InputRule<Rule> extends z.ZodType {
  readonly rule: Rule;
}

/** An object whose unknown keys are problems. */
export function object<Fields extends z.ZodRawShape>(fields: Fields) {
  const keys = Object.keys(fields) as (keyof Fields)[];
  const strict = z.strictObject(fields, {
    error: (issue) => (issue.code === "unrecognized_keys" ? keys.join(" ") : undefined),
  });
  return Object.assign(refusePending.pipe(strict), { fields, keys });
}

/** Runs `schema` on the very value that was given, and passes its issues on. */
function forward(schema: z.ZodType, value: unknown, context: z.RefinementCtx): void {
  for (const issue of schema.safeParse(value).error?.issues ?? []) context.addIssue({ ...issue });
}

/** Things keyed by name. An entry with a bad name is still checked. */
export function record<Entry extends z.ZodType>(name: z.ZodType<string>, entry: Entry): RecordRule<Entry> {
  const values = z.record(z.string(), entry);
  const schema = refusePending.pipe(
    z.unknown().superRefine((entries, context) => {
      for (const key of isRecord(entries) ? Object.keys(entries) : []) {
        const message =
          key === "__proto__" ? "is reserved. Choose another." : name.safeParse(key).error?.issues[0]?.message;
        if (message) context.addIssue({ code: "custom", message, path: [key], params: { isName: true } });
      }
      forward(values, entries, context);
    }),
  );
  return Object.assign(schema, { entry });
}

/** An `Input`: checked by `rule` now if it is plain, and by `whenKnown` with the same rule otherwise. */
export function input<Rule extends z.ZodType>(rule: Rule): InputRule<Rule> {
  const schema = z.unknown().superRefine((value, context) => {
    if (!isPending(value)) forward(rule, value, context);
  });
  return Object.assign(schema, { rule });
}

type InputField = InputRule<z.ZodType> | z.ZodOptional<InputRule<z.ZodType>>;

/** For `whenKnown`: the rule of each key, in a shape that has nothing but `Input`s. */
export const inputRules = <Key extends string>({ fields }: { readonly fields: Readonly<Record<Key, InputField>> }) =>
  Object.fromEntries(
    Object.entries<InputField>(fields).map(([key, field]) => [key, ("rule" in field ? field : field.unwrap()).rule]),
  ) as Record<Key, z.ZodType>;

export const pathOf = (issue: Issue): Path =>
  issue.path.map((step) => (typeof step === "number" ? step : String(step)));

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce<unknown>((value, step) => (value as Record<string, unknown> | null | undefined)?.[step], root);

/** A new value for a path. Undefined leaves the key out. */
export type Change = readonly [path: Path, value: unknown];

/** A copy with the changes made. Each object is copied once, however many of its values change. */
export function withValuesAt(root: unknown, changes: readonly Change[]): unknown {
  const byStep = new Map<string, Change[]>();
  for (const [[step, ...rest], value] of changes) {
    if (step === undefined) return value;
    const inner = byStep.get(String(step)) ?? [];
    inner.push([rest, value]);
    byStep.set(String(step), inner);
  }
  if (byStep.size === 0) return root;
  if (Array.isArray(root)) {
    return root.map((item: unknown, position) => withValuesAt(item, byStep.get(String(position)) ?? []));
  }
  if (!isRecord(root)) return root;
  const entries = new Map(Object.entries(root));
  for (const [key, inner] of byStep) {
    const child = withValuesAt(entries.get(key), inner);
    if (child === undefined) entries.delete(key);
    else entries.set(key, child);
  }
  return Object.fromEntries(entries);
}

export const withValueAt = (root: unknown, path: Path, value: unknown): unknown => withValuesAt(root, [[path, value]]);

function show(value: unknown, path: Path, isSecret: boolean): string {
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "an object";
  const mayBeCredential = /^(ssh|proxy)$|key$|password|secret|token/i.test(String(path.findLast(isText)));
  const isLong = typeof value === "string" && (value.length > 100 || value.includes("PRIVATE KEY"));
  // With a scheme or without. An image's digest is no login.
  const holdsLogin = typeof value === "string" && !isLong && /:\/\/.*@|:.*@(?!sha256:)/.test(value);
  if (isSecret || mayBeCredential || isLong || holdsLogin) return "the value";
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

const isText = (step: unknown): boolean => typeof step === "string";

const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object keyed by name",
};

/** A plugin gets a secret as an Output, although its user has written none. */
function describePending(): string {
  const rule = "must be a plain value, not an Output or a Promise, so that every preview can check it.";
  const secrets =
    "A secret is an Output too, and one secret makes a whole config object secret. Give each secret its own config key.";
  return isPlugin() ? `${rule} ${secrets}` : rule;
}

/** Words one issue. A rule's own message reads on from the value: `"x" is not a port. Use 1 to 65535.` */
export function describeIssue(issue: Issue, value: unknown, path: Path, isSecret = false): string {
  if (issue.code === "custom" && issue.params?.isName) return `this name ${issue.message}`;
  if (value === undefined) return "is required. Set it.";
  if (isPending(value)) return describePending();
  const shown = show(value, path, isSecret);
  if (issue.code === "invalid_type")
    return `${shown} has the wrong type. Give ${typeNames[issue.expected] ?? issue.expected}.`;
  if (issue.code === "invalid_value")
    return `${shown} is not a choice. Use ${listWords(issue.values.map(String), "or", 30)}.`;
  return `${shown} ${issue.message}`;
}

/** A value that breaks a rule of ours still has its type; any other issue makes it useless to the rules. */
const isUnusable = (issue: Issue): boolean =>
  issue.code === "custom" ? issue.params?.unusable === true : issue.code !== "unrecognized_keys";

/**
 * Reports every problem of shape, and returns the args without their values of the wrong type, so that the rules can
 * still report theirs. Those see malformed text, hence `parseCidr` and `report.isSound`. Undefined if too little is left.
 */
export function checkShape<Args>(schema: z.ZodType, args: Args, report: Report): Args | undefined {
  let issues = schema.safeParse(args).error?.issues ?? [];
  for (const issue of issues) {
    const path = pathOf(issue);
    if (issue.code === "unrecognized_keys") {
      const known = issue.message.split(" ").filter(Boolean);
      for (const key of issue.keys) report.problem([...path, key], `is not a known key. ${suggest(key, known)}`);
    } else {
      report.problem(path, describeIssue(issue, valueAt(args, path), path));
      if (!(issue.code === "custom" && issue.params?.isName)) report.markMalformed(path);
    }
  }

  let usable: unknown = args;
  while (issues.some(isUnusable)) {
    const drops: Change[] = [];
    for (const path of issues.filter(isUnusable).map(pathOf)) {
      // A value that is required takes what holds it along.
      const dropped = valueAt(usable, path) === undefined ? path.slice(0, -1) : path;
      if (dropped.length === 0) return undefined;
      report.markMalformed(dropped);
      drops.push([dropped, undefined]);
    }
    usable = withValuesAt(usable, drops);
    issues = schema.safeParse(usable).error?.issues ?? [];
  }
  return usable as Args;
}
