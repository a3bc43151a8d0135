import { LimitError } from "./text";

/** `{}` takes 3 bytes in a list and 60 in memory, so the size of a file does not bound what parsing it costs. */
const maxValues = 2_000_000;
/** The schemas of Calico's CRDs are about 30 deep. */
const maxDepth = 256;

/** Counts the commas and the brackets outside of strings, without building anything. */
function refuseOversized(text: string, name: string): void {
  let [values, depth, isQuoted] = [0, 0, false];
  for (let position = 0; position < text.length; position++) {
    const character = text[position];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) position += character === "\\" ? 1 : 0;
    else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== "," && ++depth > maxDepth)
        throw new LimitError(`${name}: is nested more than ${maxDepth} deep, the limit for JSON. Flatten it.`);
      if (++values > maxValues)
        throw new LimitError(
          `${name}: has more than 2 million values, the limit. Leave out what is not about the network.`,
        );
    }
  }
}

/** Undefined for text that is not JSON. The parser's message would quote the text, which may hold secrets. */
export function jsonIn(text: string, name: string): unknown {
  if (/^\s*[[{]/.test(text)) refuseOversized(text, name);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
