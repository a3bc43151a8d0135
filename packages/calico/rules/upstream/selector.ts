// Calico's selector language. Calico drops an object whose selector does not parse, and says so only in a log.
import { textRule } from "../../../core/fields";

const label = "[\\w./-]{1,512}(?![\\w./-])";
const literal = `(?:"[^"]*"|'[^']*')`;
const literalSet = `\\{ *(?:${literal} *(?:, *${literal} *)*)?\\}`;
const comparison = `(?:==|!=|contains|starts *with|ends *with) *${literal}|(?:not *)?in *${literalSet}`;
const term = new RegExp(`^(?:has\\( *${label} *\\)|all\\( *\\)|${label} *(?:${comparison}))`);

/** The text from which on the selector makes no sense, or undefined if all of it does. */
function unparsed(selector: string): string | undefined {
  let rest = selector.replaceAll("\t", " ");
  let depth = 0;
  const take = (pattern: RegExp): boolean => {
    rest = rest.replace(/^ +/, "");
    const taken = pattern.exec(rest)?.[0];
    rest = rest.slice(taken?.length);
    return taken !== undefined;
  };
  do {
    for (take(/^[! ]+/); take(/^\(/); take(/^[! ]+/)) depth++;
    if (!take(term)) return rest;
    while (depth > 0 && take(/^\)/)) depth--;
  } while (take(/^(&&|\|\|)/));
  return rest === "" && depth === 0 ? undefined : rest;
}

export const selector = textRule((text) => {
  const rest = unparsed(text);
  if (rest === undefined) return undefined;
  if (rest.startsWith("global(")) return "uses global(), which is for policies. Use all().";
  const fault = rest === "" ? "it ends too early" : `it goes wrong at ${JSON.stringify(rest.slice(0, 20))}`;
  return `is not a Calico selector: ${fault}. Write it like rack == 'a' && !has(edge).`;
});
