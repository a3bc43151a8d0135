// docs/reference.md, from the doc comments.
import ts from "typescript";
import { definitions } from "../../packages/components";
import { codeOf, type Declared, docsOf, isPublic } from "./declarations";

/** The title of each folder's chapter. Of the components, those that are abandoned come last. */
function chaptersOf(declared: readonly Declared[]): [folder: string | undefined, title: string][] {
  const folderOf = (className: string) => declared.find(({ name }) => name === className)?.folder;
  return [
    ...definitions()
      .toSorted((a, b) => Number("endOfLife" in a.audit) - Number("endOfLife" in b.audit))
      .map(({ className, title }): [string | undefined, string] => [folderOf(className), title]),
    ["core", "Hosts and errors"],
    ["policy", "Policies"],
  ];
}

const anchor = (title: string): string => `[${title}](#${title.toLowerCase().replaceAll(" ", "-")})`;

const introduction = (titles: readonly string[]): string => `# Reference

<!-- Written by \`npm run docs\` from the doc comments. -->

${titles.map(anchor).join(" · ")}

A key with \`?\` is optional. An \`Input\` may be another resource's output; all else must be plain. The types of specs,
which are args with their defaults filled in, are in [api.txt](api.txt).`;

const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, " ").trim();

/** Keeps `<node>` outside a code span from being taken for HTML. */
const prose = (text: string): string => text.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));

/** Code, in which the names that have an entry are links. */
function linked(code: string, known: ReadonlySet<string>): string {
  const text = oneLine(code).replaceAll("pulumi.", "");
  if (!text.split(/\W+/).some((word) => known.has(word))) return `\`${text}\``;
  return text.replace(/\w+|[<[\]]/g, (word) => (known.has(word) ? anchor(word) : /\w/.test(word) ? word : `\\${word}`));
}

function memberTable(members: readonly (ts.TypeElement | ts.ClassElement)[], known: ReadonlySet<string>): string[] {
  const rows = members.filter(isPublic).flatMap((member) => {
    if (!(ts.isPropertySignature(member) || ts.isPropertyDeclaration(member)) || !member.type) return [];
    const { text, tags } = docsOf(member);
    const example = tags.example === undefined ? "" : ` Example: \`${tags.example}\``;
    const key = `\`${member.name.getText()}${member.questionToken ? "?" : ""}\``;
    const type = linked(codeOf(member.type), known);
    return [[key, type, prose(tags.default ?? ""), prose(text) + example]];
  });
  if (rows.length === 0) return [];
  const header = ["Key", "Type", "Default", "Meaning"];
  const isUsed = (_: string, column: number) => rows.some((row) => row[column] !== "");
  const line = (cells: string[]) =>
    `| ${cells
      .filter(isUsed)
      .map((cell) => oneLine(cell).replaceAll("|", "\\|"))
      .join(" | ")} |`;
  return [[header, header.map(() => "---"), ...rows].map(line).join("\n")];
}

function signature(node: ts.Node, known: ReadonlySet<string>): string {
  const code = codeOf(node).replace(/^function |;$/g, "");
  return linked(code, new Set([...known].filter((name) => !code.startsWith(name))));
}

function methodList(members: readonly ts.ClassElement[], known: ReadonlySet<string>): string[] {
  const items = members
    .filter((member) => isPublic(member) && (ts.isMethodDeclaration(member) || ts.isConstructorDeclaration(member)))
    .map((member) => {
      const { text, tags } = docsOf(member);
      const words = [prose(text), tags.example && `Example: \`${tags.example}\``].filter(Boolean).join(" ");
      return oneLine(`- ${signature(member, known)}${words && `. ${words}`}`);
    });
  return items.length > 0 ? [items.join("\n")] : [];
}

/** The values of an `as const` object. */
function choicesOf(node: ts.Node): string[] {
  if (!ts.isVariableDeclaration(node) || !node.type || !ts.isTypeLiteralNode(node.type)) return [];
  return node.type.members.flatMap((member) =>
    ts.isPropertySignature(member) && member.type ? `\`${codeOf(member.type)}\`` : [],
  );
}

function bodyOf(node: ts.Declaration, known: ReadonlySet<string>): string[] {
  if (ts.isClassDeclaration(node)) return [...methodList(node.members, known), ...memberTable(node.members, known)];
  if (ts.isInterfaceDeclaration(node)) {
    const bases = (node.heritageClauses ?? []).flatMap(({ types }) => types.map((type) => linked(codeOf(type), known)));
    return [...bases.map((base) => `With the keys of ${base}.`), ...memberTable(node.members, known)];
  }
  const choices = choicesOf(node);
  if (choices.length > 0) return [`One of ${choices.join(", ")}.`];
  return [ts.isTypeAliasDeclaration(node) ? linked(codeOf(node.type), known) : signature(node, known)];
}

function entry({ name, from = "", nodes: [node] }: Declared, known: ReadonlySet<string>): string[] {
  if (!node) return [];
  const { text, tags } = docsOf(node);
  const isWhole = tags.example !== undefined && ts.isClassDeclaration(node);
  return [
    `### ${name}`,
    prose(text),
    isWhole ? `\`\`\`ts\nimport { ${name} } from "${from}";\n\n${tags.example ?? ""}\n\`\`\`` : "",
    ...bodyOf(node, known),
  ].filter(Boolean);
}

/** A component, then what it mentions, each type soon after the one that leads to it, and then the rest. */
function inReadingOrder(declared: readonly Declared[]): Declared[] {
  const ordered = new Set<Declared>();
  const visit = (one: Declared | undefined): void => {
    if (!one || ordered.has(one)) return;
    ordered.add(one);
    for (const mention of one.mentions) visit(declared.find(({ name }) => name === mention));
  };
  const classes = declared.filter(({ nodes }) => nodes.some(ts.isClassDeclaration));
  const args = declared.filter(({ name }) => classes.some((one) => name === `${one.name}Args`) || name === "HostArgs");
  for (const one of classes.filter(({ folder }) => folder !== "core")) ordered.add(one);
  [...args, ...classes.flatMap(({ mentions }) => declared.filter(({ name }) => mentions.includes(name)))].forEach(
    visit,
  );
  declared.filter(({ name }) => /^[a-z]/.test(name)).forEach(visit);
  declared.forEach(visit);
  return [...ordered];
}

export function reference(all: readonly Declared[]): string {
  const declared = all.filter(({ from, name }) => from !== undefined && !name.endsWith("Spec"));
  const known = new Set(declared.map(({ name }) => name).filter((name) => /^[A-Z]/.test(name)));
  const chapters = chaptersOf(declared);
  const parts = chapters.flatMap(([folder, title]) => [
    `## ${title}`,
    ...inReadingOrder(declared.filter((one) => one.folder === folder)).flatMap((one) => entry(one, known)),
  ]);
  return `${[introduction(chapters.map(([, title]) => title)), ...parts].join("\n\n")}\n`;
}
