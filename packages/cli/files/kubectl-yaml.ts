import { InputError } from "../../core/input-error";
import { LimitError } from "./text";
import { YamlFile } from "./yaml";

const indentAndKey = String.raw`^( {0,40}(?:- {1,4})?)[\w./-]+:`;
const blockScalar = String.raw` +[|>].*(?:\r?\n(?:\1 .*|(?=\r?\n)))*`;
const quotedScalar = String.raw`\s+('[^']*(?:''[^']*)*'|"[^"\\]*(?:\\[^][^"\\]*)*")`;
const scalars = new RegExp(`${indentAndKey}(?:${blockScalar}|${quotedScalar})`, "gm");

/** The blanks that start a line of quoted text mean nothing, and each line keeps its number. */
const withQuotesIndented = (text: string): string =>
  text.replace(scalars, (whole, indent: string, quoted: string | undefined) => {
    if (quoted === undefined || /^---\s/m.test(quoted)) return whole;
    return whole.slice(0, -quoted.length) + quoted.replace(/\n[ \t]*(?=\S)/g, `\n${" ".repeat(indent.length + 1)}`);
  });

/**
 * Several documents, as kubectl reads them. Against YAML's rules, it lets quoted text go on to the left of its key, and
 * many a CNI configuration ends with `}'` at the start of a line.
 */
export function kubectlYaml(name: string, text: string): YamlFile {
  try {
    return new YamlFile(name, text, { asDocuments: true });
  } catch (error) {
    const mended = error instanceof InputError && !(error instanceof LimitError) ? withQuotesIndented(text) : text;
    if (mended === text) throw error;
    return new YamlFile(name, mended, { asDocuments: true });
  }
}
