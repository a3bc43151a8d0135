import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  parseAllDocuments,
  parseDocument,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { InputError } from "../../core/input-error";
import { isRecord, textOf } from "../../core/records";
import type { Path } from "../../core/report";
import { LimitError, mebibyte, tooLarge } from "./text";

export const maxYamlBytes = mebibyte;
/** The next two count every alias as written out. A mesh of 1,000 nodes has fewer than 20,000 values. */
const maxValues = 200_000;
const maxCharacters = 16 * mebibyte;
const maxDepth = 64;

/** The parser needs up to 1 KiB for each, before anything can be counted. 1 MiB of config has about 150,000. */
const maxTokens = 250_000;

/** Words and punctuation. The lexer keeps nothing, so this is cheap. */
function hasTooManyTokens(text: string): boolean {
  let tokens = 0;
  for (const token of text.length > maxTokens ? new Lexer().lex(text) : []) {
    // Blanks and the lexer's own markers sort before "!".
    if (token >= "!" && ++tokens > maxTokens) return true;
  }
  return false;
}

/** The parser makes an Error for each fault, and half a million stack traces would fill the memory. */
function untraced<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Ansible's tags, under the keys that `ansible-inventory` gives them in JSON. */
const tagKeys: Record<string, string> = { "!vault": "__ansible_vault", "!unsafe": "__ansible_unsafe" };

/** A number such as 010, 1_000 or 1.10, about which parsers disagree. */
export class UnclearNumber {
  constructor(readonly source: string) {}
}

interface YamlOptions {
  /** Read what can be read of a malformed file, so that only the limits are enforced. */
  readonly lenient?: boolean;
  /** Give such a number as an `UnclearNumber`. By default it is its text. */
  readonly marksUnclearNumbers?: boolean;
  /** For Kubernetes objects: the value is the list of its documents, with keys and numbers as kubectl reads them. */
  readonly asManifests?: boolean;
}

/** kubectl follows YAML 1.1, in which 010 is 8 and 1_000 is a number. */
function kubectlInteger(source: string): number | undefined {
  const digits = source.replaceAll("_", "");
  const integer = /^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits);
  return !digits.includes(".") && Number.isSafeInteger(integer) ? integer : undefined;
}

function scalarOf({ value, source = "", tag = "", type }: Scalar, options: YamlOptions): unknown {
  const key = tagKeys[tag];
  if (key) return { [key]: source };
  const isUnclear =
    typeof value === "number" ? String(value) !== source : type === "PLAIN" && !tag && /^\d+(_\d+)+$/.test(source);
  if (!isUnclear) return value;
  if (options.asManifests) return kubectlInteger(source) ?? source;
  return options.marksUnclearNumbers ? new UnclearNumber(source) : source;
}

function causeOf({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (code === "MULTIPLE_DOCS") return "a second document starts here. Remove the ---.";
  const [line = ""] = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1);
  if (line.includes("\u00a0")) return "has a no-break space, as text from a web page may. Type a plain one.";
  if (line.startsWith("```")) return "is a Markdown fence. Remove it.";
  if (code === "MULTILINE_IMPLICIT_KEY") return "is not valid YAML: a key needs a colon and a space after it.";
  // What follows in the library's message is the offending text.
  return `is not valid YAML: ${message.split(/:? ["']|: /)[0] ?? ""}.`;
}

interface Anchor {
  readonly value: unknown;
  readonly values: number;
  readonly characters: number;
  /** How deep it is nested inside. */
  readonly height: number;
}

/** A YAML or JSON file that knows the line of each value. Its errors never quote the text, which may hold secrets. */
export class YamlFile {
  readonly value: unknown;
  /** A sentence for each value that a repeated key has overruled. */
  readonly overruled: string[] = [];
  private readonly lines = new LineCounter();
  private readonly offsets = new WeakMap<object, Map<string, number>>();
  private readonly anchors = new Map<string, Anchor>();
  private values = 0;
  private characters = 0;
  private deepest = 0;

  constructor(
    readonly name: string,
    text: string,
    private readonly options: YamlOptions = {},
  ) {
    if (Buffer.byteLength(text) > maxYamlBytes) throw tooLarge(name, maxYamlBytes);
    if (hasTooManyTokens(text))
      throw new LimitError(
        `${name}: has more than 250,000 words and signs, the limit for YAML. Leave out what is not about the network.`,
      );
    // The library's check for repeated keys, and its search for anchors, take quadratic time.
    const parsing = { uniqueKeys: false, prettyErrors: false, lineCounter: this.lines };
    const documents = untraced(() =>
      options.asManifests ? parseAllDocuments(text, parsing) : [parseDocument(text, parsing)],
    );
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error?.code === "RESOURCE_EXHAUSTION") throw this.tooDeep(error.pos[0]);
    if (error) this.malformed(error.pos[0], causeOf(error, text));
    const roots = documents.map(({ contents }) => contents);
    this.value = options.asManifests ? this.readList(roots, 0) : this.read(roots[0], 0);
  }

  /** `name:line` of the value at this path, or of the nearest one around it. */
  locate(path: Path): string {
    let value = this.value;
    let offset: number | undefined;
    for (const step of path.map(String)) {
      const found = typeof value === "object" && value ? this.offsets.get(value)?.get(step) : undefined;
      if (found === undefined) break;
      offset = found;
      value = (value as Record<string, unknown>)[step];
    }
    return offset === undefined ? this.name : this.at(offset);
  }

  private at(offset: number): string {
    return `${this.name}:${this.lines.linePos(offset).line}`;
  }

  private malformed(offset: number, cause: string): void {
    if (!this.options.lenient) throw new InputError(`${this.at(offset)}: ${cause}`);
  }

  private repeated(key: string, earlier: number, offset: number, depth: number): void {
    const cause = `this key is also set at ${this.at(earlier)}.`;
    if (!this.options.asManifests) this.malformed(offset, `${cause} Keep one.`);
    // kubectl would silently lose the first of two objects that have run together.
    else if (depth === 1 && ["metadata", "items"].includes(key))
      this.malformed(offset, `${cause} Put a line of --- between two objects.`);
    else this.overruled.push(`${this.at(offset)}: ${cause} The later one counts, as it does for kubectl.`);
  }

  private tooDeep(offset: number): LimitError {
    return new LimitError(`${this.at(offset)}: is nested more than ${maxDepth} deep, the limit. Flatten it.`);
  }

  private reach(depth: number, offset: number): void {
    if (depth > maxDepth) throw this.tooDeep(offset);
    this.deepest = Math.max(this.deepest, depth);
  }

  private count(values: number, characters: number, offset: number): void {
    this.values += values;
    this.characters += characters;
    if (this.values <= maxValues && this.characters <= maxCharacters) return;
    const limit = this.values > maxValues ? "200,000 values" : "16 MiB";
    throw new LimitError(
      `${this.at(offset)}: with its aliases written out, the file passes the limit of ${limit} here. Repeat less.`,
    );
  }

  private read(node: unknown, depth: number): unknown {
    if (!node) return null;
    const offset = offsetOf(node);
    if (isAlias(node)) {
      const anchor = this.anchors.get(node.source);
      this.reach(depth + (anchor?.height ?? 0), offset);
      if (!anchor)
        this.malformed(offset, "this alias has no finished anchor before it. Quote text that starts with *.");
      this.count(anchor?.values ?? 0, anchor?.characters ?? 0, offset);
      return anchor?.value;
    }
    const { values, characters, deepest } = this;
    this.deepest = 0;
    this.reach(depth, offset);
    this.count(1, isScalar(node) ? (node.source?.length ?? 0) : 0, offset);
    if (this.options.asManifests && (node as Node).tag?.startsWith("!"))
      this.malformed(offset, "YAML drops a word that starts with !, which changes a selector. Quote the value.");
    let value: unknown = null;
    if (isScalar(node)) value = scalarOf(node, this.options);
    if (isMap(node)) value = this.readMap(node, depth + 1);
    if (isSeq(node)) value = this.readList(node.items, depth + 1);
    const { anchor } = node as Node;
    const size = { values: this.values - values, characters: this.characters - characters };
    if (anchor) this.anchors.set(anchor, { value, ...size, height: this.deepest - depth });
    this.reach(deepest, offset);
    return value;
  }

  private readList(nodes: readonly unknown[], depth: number): unknown[] {
    const items = nodes.map((item) => this.read(item, depth));
    this.offsets.set(items, new Map(nodes.map((item, position) => [String(position), offsetOf(item)])));
    return items;
  }

  private readMap(node: YAMLMap, depth: number): object {
    const entries = new Map<string, unknown>();
    const offsets = new Map<string, number>();
    const own = new Set<string>();
    for (const pair of node.items) {
      const offset = offsetOf(pair.key);
      const [key, value] = [this.read(pair.key, depth), this.read(pair.value, depth)];
      if (isMap(pair.key) || isSeq(pair.key))
        this.malformed(offset, "this key is not text. Quote a value that starts with {{.");
      // A host called `true` or `null` keeps its name.
      const name = isScalar(pair.key) ? (pair.key.source ?? "") : (textOf(key) ?? "");
      if (name === "<<") {
        for (const merged of [value].flat()) {
          if (!isRecord(merged)) this.malformed(offset, "<< takes a mapping, or a list of them. Check the anchor.");
          for (const [inherited, at] of (isRecord(merged) && this.offsets.get(merged)) || []) {
            // Against YAML's rules, kubectl lets a merge overrule the keys above it.
            if (this.options.asManifests && own.delete(inherited))
              this.repeated(inherited, offsets.get(inherited) ?? 0, offset, depth);
            else if (entries.has(inherited)) continue;
            entries.set(inherited, (merged as Record<string, unknown>)[inherited]);
            offsets.set(inherited, at);
          }
        }
        continue;
      }
      if (own.has(name)) this.repeated(name, offsets.get(name) ?? 0, offset, depth);
      own.add(name);
      entries.set(name, value);
      offsets.set(name, offset);
    }
    const record = Object.fromEntries(entries);
    this.offsets.set(record, offsets);
    return record;
  }
}

const offsetOf = (node: unknown): number => (node as Node | null)?.range?.[0] ?? 0;
