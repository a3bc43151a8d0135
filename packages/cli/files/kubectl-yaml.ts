import { InputError } from "../../core/input-error";
import { LimitError } from "./text";
import { YamlFile } from "./yaml";

const indentAndKey = String.raw`^( {0,40}(?:- {1,4})?)[\w./-]+:`;
const blockScalar = String.raw` +[|>].*(?:\r?\n(?:\1 .*|(?=\r?\n)))*`;
const quotedScalar = String.raw`'[^']*(?:''[^']*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"`;
const flatCollection = String.raw`\[[^[\]]*\]|\{[^{}]*\}`;
const values = new RegExp(String.raw`${indentAndKey}(?:${blockScalar}|\s+(${quotedScalar}|${flatCollection}))`, "gm");

/** The blanks that start a line within quotes or brackets mean nothing, and each line keeps its number. */
const withValuesIndented = (text: string): string =>
  text.replace(values, (whole, indent: string, enclosed: string | undefined) => {
    if (enclosed === undefined || /^---\s/m.test(enclosed)) return whole;
    return whole.slice(0, -enclosed.length) + enclosed.replace(/\n[ \t]*(?=\S)/g, `\n${" ".repeat(indent.length + 1)}`);
  });

/**
 * Several documents, as kubectl reads them. Against YAML's rules, it lets a value in quotes or brackets go on to the
 * left of its key. Many CNI configurations end with `}'` at the start of a line.
 */
export function kubectlYaml(name: string, text: string): YamlFile {
  try {
    return new YamlFile(name, text, { asManifests: true });
  } catch (error) {
    const mended = error instanceof InputError && !(error instanceof LimitError) ? withValuesIndented(text) : text;
    if (mended === text) throw error;
    return new YamlFile(name, mended, { asManifests: true });
  }
}
