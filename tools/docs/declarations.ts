// The package's public declarations, as users get them: from dist/.
import path from "node:path";
import ts from "typescript";
import { compareText } from "../../packages/core/records";
import { repoPath } from "../paths";

export interface Declared {
  readonly name: string;
  /** Its folder in packages/. */
  readonly folder: string;
  /** The module that exports it. Undefined for a type that only shows through another. */
  readonly from: string | undefined;
  /** An enum is a constant and a type. */
  readonly nodes: readonly ts.Declaration[];
  /** The names of the others that it mentions, in their order. */
  readonly mentions: readonly string[];
}

const entries = { "pulumi-podnet": "index.d.ts", "pulumi-podnet/policy": "policy/index.d.ts" };

const placeOf = (node: ts.Node): string => path.relative(repoPath("dist"), node.getSourceFile().fileName);

const isOurs = (node: ts.Node): boolean =>
  !placeOf(node).startsWith("..") &&
  ts.isSourceFile(ts.isVariableDeclaration(node) ? node.parent.parent.parent : node.parent);

export const isPublic = (member: ts.Declaration): boolean =>
  !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private) &&
  !ts.getJSDocTags(member).some(({ tagName }) => tagName.text === "internal");

export function publicDeclarations(): Declared[] {
  const roots = Object.values(entries).map((file) => repoPath("dist", file));
  const program = ts.createProgram(roots, { module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const resolved = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  function mentionedIn(node: ts.Node): ts.Symbol[] {
    const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const declaration = symbol && resolved(symbol).declarations?.[0];
    if (declaration && !ts.isSourceFile(declaration) && isOurs(declaration)) return [resolved(symbol)];
    return node.getChildren().flatMap(mentionedIn);
  }

  const found = new Map<ts.Symbol, string | undefined>();
  for (const [from, file] of Object.entries(entries)) {
    const source = program.getSourceFile(repoPath("dist", file));
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`dist/${file} is missing. Run \`npm run build\`.`);
    for (const symbol of checker.getExportsOfModule(module)) found.set(resolved(symbol), from);
  }

  const declared: Declared[] = [];
  // The map grows while it is walked.
  for (const [symbol, from] of found) {
    const nodes = symbol.declarations ?? [];
    const mentions = [...new Set(nodes.flatMap(mentionedIn))].filter((other) => other !== symbol);
    for (const other of mentions) if (!found.has(other)) found.set(other, undefined);
    const [folder = ""] = nodes.flatMap((node) => placeOf(node).split(path.sep));
    declared.push({ name: symbol.name, folder, from, nodes, mentions: mentions.map(({ name }) => name) });
  }
  return declared.sort((a, b) => compareText(a.name, b.name));
}

const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });

/** A node's code, without comments and without the path of any import. */
export const codeOf = (node: ts.Node): string =>
  printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^(export )?(declare )?/, "")
    .replace(/import\("[^"]+"\)\./g, "");

/** A doc comment's text, and that of each of its tags. */
export function docsOf(node: ts.Node): { text: string; tags: Partial<Record<string, string>> } {
  const comment = ts.getJSDocCommentsAndTags(node).filter(ts.isJSDoc).at(-1);
  const tags = (comment?.tags ?? []).map((tag) => [tag.tagName.text, ts.getTextOfJSDocComment(tag.comment) ?? ""]);
  const [stray] = tags.find(([tag = ""]) => !["default", "example", "throws", "param", "returns"].includes(tag)) ?? [];
  if (stray)
    throw new Error(`@${stray} cuts a doc comment short in ${node.getSourceFile().fileName}. Put it in backticks.`);
  const text = ts.getTextOfJSDocComment(comment?.comment) ?? "";
  return { text, tags: Object.fromEntries(tags) as Record<string, string> };
}
