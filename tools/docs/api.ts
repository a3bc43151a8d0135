// docs/api.txt: all that users can depend on, without its prose.
import ts from "typescript";
import { policies } from "../../packages/policy";
import { codeOf, type Declared, isPublic } from "./declarations";

const header = "// The public API, written by `npm run docs`. A line that changes or goes may break a user.";

function declarationText(node: ts.Declaration): string {
  if (ts.isVariableDeclaration(node)) return `const ${codeOf(node)};`;
  if (!ts.isClassDeclaration(node)) return codeOf(node);
  const members = node.members.filter(isPublic).map((member) => `    ${codeOf(member)}`);
  return [codeOf(node).split("\n")[0], ...members, "}"].join("\n");
}

function section(title: string, declared: readonly Declared[]): string[] {
  return [`// ${title}`, ...declared.map(({ nodes }) => nodes.map(declarationText).join("\n"))];
}

function policyLines(): string[] {
  return policies.flatMap(({ name, enforcementLevel = "", configSchema }) => [
    `${name}: ${enforcementLevel}`,
    ...Object.entries(configSchema?.properties ?? {}).map(
      ([key, { description, ...schema }]) => `    ${key}: ${JSON.stringify(schema)}`,
    ),
  ]);
}

export function apiRecord(declared: readonly Declared[]): string {
  const exportedBy = (module?: string) => declared.filter(({ from }) => from === module);
  const parts = [
    header,
    ...["pulumi-podnet", "pulumi-podnet/policy"].flatMap((module) => section(module, exportedBy(module))),
    ...section("Not exported, but a part of the types above", exportedBy()),
    "// Policies and their settings",
    policyLines().join("\n"),
  ];
  return `${parts.join("\n\n")}\n`;
}
