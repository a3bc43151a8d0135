// Calico's selector language. Calico drops an object whose selector does not parse, and says so only in a log.
import { textRule } from "../../../core/fields";
import { kibibyte } from "../../../core/limits";
import { lookUp } from "../../../core/records";

export type Labels = Readonly<Record<string, string>>;

type Test = (labels: Labels) => boolean;

interface Parsed {
  readonly test: Test;
  readonly labels: readonly string[];
}

/** Enough to list a thousand nodes by their names. */
const maxLength = 64 * kibibyte;
const maxDepth = 256;

/** A space in a pattern stands for any run of spaces and tabs, as does its start. */
const token = (pattern: string): RegExp => new RegExp(` ${pattern}`.replaceAll(" ", "[ \\t]*"), "y");

const label = "([\\w./-]{1,512})(?![\\w./-])";
const literal = `(?:"[^"]*"|'[^']*')`;

const tokens = {
  or: token("\\|\\|"),
  and: token("&&"),
  not: token("!"),
  open: token("\\("),
  close: token("\\)"),
  constant: token("(all|global)\\( \\)"),
  has: token(`has\\( ${label} \\)`),
  comparison: token(`${label} (==|!=|contains|starts with|ends with) (${literal})`),
  membership: token(`${label} (not )?in \\{ ((?:${literal} , )*(?:${literal} )?)\\}`),
  end: token("$"),
};

function compare(operator: string, value: string | undefined, operand: string): boolean {
  if (operator === "!=") return value !== operand;
  if (value === undefined) return false;
  if (operator === "==") return value === operand;
  if (operator === "contains") return value.includes(operand);
  return operator.startsWith("starts") ? value.startsWith(operand) : value.endsWith(operand);
}

const unquoted = (text: string): string => text.slice(1, -1);

function faultAt(rest: string): string {
  const where = rest === "" ? "it ends too early" : `it goes wrong at ${JSON.stringify(rest.slice(0, 20))}`;
  const hasOneEqualsSign = /^[\w./-]+\s*=(?!=)/.test(rest);
  const cure = hasOneEqualsSign ? "Compare with == and quote the value," : "Write it";
  return `is not a Calico selector: ${where}. ${cure} like rack == 'a' && !has(edge).`;
}

/** The selector's meaning, or else why it has none. An empty selector selects everything. */
function parse(text: string): Parsed | string {
  let position = 0;
  let depth = 0;
  const named: string[] = [];

  function take(pattern: RegExp): (string | undefined)[] | undefined {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match?.slice(1);
  }

  function about(name: string, test: (value: string | undefined) => boolean): Test {
    named.push(name);
    return (labels) => test(lookUp(labels, name));
  }

  function term(): Test | undefined {
    if (take(tokens.constant)) return () => true;

    const [present] = take(tokens.has) ?? [];
    if (present) return about(present, (value) => value !== undefined);

    const [compared, operator = "", operand = ""] = take(tokens.comparison) ?? [];
    if (compared) return about(compared, (value) => compare(operator, value, unquoted(operand)));

    const [member, not, list] = take(tokens.membership) ?? [];
    if (!member) return undefined;
    const values = new Set<string | undefined>(list?.match(new RegExp(literal, "g"))?.map(unquoted));
    return about(member, (value) => values.has(value) === (not === undefined));
  }

  function group(): Test | undefined {
    if (++depth > maxDepth) return undefined;
    const test = anyOf();
    if (!test || !take(tokens.close)) return undefined;
    depth--;
    return test;
  }

  function factor(): Test | undefined {
    let isNegated = false;
    while (take(tokens.not)) isNegated = !isNegated;
    const test = take(tokens.open) ? group() : term();
    return test && isNegated ? (labels) => !test(labels) : test;
  }

  function chain(operand: () => Test | undefined, operator: RegExp, quantifier: "some" | "every"): Test | undefined {
    const tests: Test[] = [];
    do {
      const test = operand();
      if (!test) return undefined;
      tests.push(test);
    } while (take(operator));
    return (labels) => tests[quantifier]((test) => test(labels));
  }

  const allOf = () => chain(factor, tokens.and, "every");
  const anyOf = () => chain(allOf, tokens.or, "some");

  const test = take(tokens.end) ? () => true : anyOf();
  if (test && take(tokens.end)) return { test, labels: named };
  if (depth > maxDepth) return `has parentheses more than ${maxDepth} deep, the limit. Flatten it.`;
  return faultAt(text.slice(position).replace(/^[ \t]+/, ""));
}

/** Whether the selector matches these labels. One that does not parse matches nothing. */
export function selects(selector: string, labels: Labels): boolean {
  const parsed = parse(selector);
  return typeof parsed !== "string" && parsed.test(labels);
}

/** The labels that the selector asks about. */
export function labelsIn(selector: string): readonly string[] {
  const parsed = parse(selector);
  return typeof parsed === "string" ? [] : parsed.labels;
}

/** A selector that parses, and in which `fault` finds nothing wrong. */
export const selectorRule = (fault?: (text: string) => string | undefined) =>
  textRule((text) => {
    if (text.length > maxLength)
      return "is longer than 64 KiB, the limit. Give what it lists a label, and select that.";
    const parsed = parse(text);
    return typeof parsed === "string" ? parsed : fault?.(text);
  });

/** For where upstream asks only that it parses. There, global() means all(). */
export const anySelector = selectorRule();

/** For where upstream forbids global(). It looks for that very text, even between quotes. */
export const selector = selectorRule((text) =>
  text.includes("global()")
    ? "uses global(), which is for policies, as a rule's namespaceSelector. Use all()."
    : undefined,
);
