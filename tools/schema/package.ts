// Pulumi's schema of the package, from its public declarations. The compiler ties each of those to its zod shape.
import { readFileSync } from "node:fs";
import ts from "typescript";
import { definitions } from "../../packages/components";
import type { Definition } from "../../packages/core/definition";
import { componentType } from "../../packages/core/summary";
import type { ComponentSpec, EnumSpec, ObjectSpec, PackageSchema, TypeSpec } from "../../packages/plugin/schema";
import { codeOf, type Declared, docsOf, isPublic } from "../docs/declarations";
import { repoPath } from "../paths";

type Member = ts.PropertySignature | ts.PropertyDeclaration;

const scalars = new Map<ts.SyntaxKind, TypeSpec>([
  [ts.SyntaxKind.StringKeyword, { type: "string" }],
  [ts.SyntaxKind.NumberKeyword, { type: "number" }],
  [ts.SyntaxKind.BooleanKeyword, { type: "boolean" }],
  [ts.SyntaxKind.AnyKeyword, { $ref: "pulumi.json#/Any" }],
]);

/** A default goes into the text alone. As a value, every SDK would send it, and freeze it in users' programs. */
function descriptionOf(node: ts.Node): string {
  const { text, tags } = docsOf(node);
  return [text, tags.default && `Default: ${tags.default}`]
    .filter(Boolean)
    .join("\n\n")
    .replace(/(?<!\n)\n(?!\n)/g, " ");
}

class Types {
  /** Those that have been met. */
  readonly specs: Record<string, ObjectSpec | EnumSpec> = {};
  private readonly declared: ReadonlyMap<string, Declared>;

  constructor(declared: readonly Declared[]) {
    this.declared = new Map(declared.map((one) => [one.name, one]));
  }

  /** @param isPlain Whether its values must be plain, where they are no `Input`. Outputs have no such rule. */
  object(name: string, isPlain: boolean): ObjectSpec {
    const members = this.membersOf(name);
    const propertyOf = (member: Member) => ({
      ...this.typeOf(member.type, isPlain),
      description: descriptionOf(member),
    });
    return {
      type: "object",
      description: descriptionOf(this.nodeOf(name)),
      properties: Object.fromEntries([...members].map(([key, member]) => [key, propertyOf(member)])),
      required: [...members].flatMap(([key, member]) => (member.questionToken ? [] : [key])),
    };
  }

  private nodeOf(name: string): ts.Declaration {
    const [node] = this.declared.get(name)?.nodes ?? [];
    if (!node) throw new Error(`The args or outputs of a component use ${name}, which Pulumi's schema cannot express.`);
    return node;
  }

  /** Every SDK adds "Args" to the name of an input type, so the token goes without. */
  private tokenOf(name: string): string {
    const bare = name.replace(/Args$/, "");
    if (bare !== name && this.declared.has(bare)) {
      throw new Error(`${name} and ${bare} would have one name in Pulumi's schema. Rename either.`);
    }
    return componentType(bare);
  }

  private membersOf(name: string): Map<string, Member> {
    const node = this.nodeOf(name);
    if (!ts.isInterfaceDeclaration(node) && !ts.isClassDeclaration(node)) throw new Error(`Make ${name} an interface.`);
    const bases = ts.isInterfaceDeclaration(node) ? (node.heritageClauses ?? []).flatMap(({ types }) => types) : [];
    const own = [...node.members].filter((one) => ts.isPropertySignature(one) || ts.isPropertyDeclaration(one));
    return new Map([
      ...bases.flatMap((base) => [...this.membersOf(codeOf(base))]),
      ...own.filter(isPublic).map((member) => [member.name.getText(), member] as const),
    ]);
  }

  /** An enum is an `as const` object. */
  private enumOf(node: ts.Declaration): EnumSpec | undefined {
    if (!ts.isVariableDeclaration(node) || !node.type || !ts.isTypeLiteralNode(node.type)) return undefined;
    const choices = node.type.members.filter(ts.isPropertySignature).map(({ name, type }) => ({
      name: name.getText(),
      value: JSON.parse(type?.getText() ?? "") as string,
    }));
    return { type: "string", description: descriptionOf(node), enum: choices };
  }

  private typeOf(node: ts.TypeNode | undefined, isPlain: boolean): TypeSpec {
    const marked = (spec: TypeSpec): TypeSpec => (isPlain ? { ...spec, plain: true } : spec);
    const scalar = node && scalars.get(node.kind);
    if (scalar) return marked(scalar);
    if (node && ts.isArrayTypeNode(node))
      return marked({ type: "array", items: this.typeOf(node.elementType, isPlain) });

    const name = node && codeOf(ts.isTypeReferenceNode(node) ? node.typeName : node).replace(/^pulumi\./, "");
    const inner = node && ts.isTypeReferenceNode(node) ? node.typeArguments?.at(-1) : undefined;
    if (name === "Input" || name === "Output") return this.typeOf(inner, false);
    if (name === "Readonly") return this.typeOf(inner, isPlain);
    if (name === "Record") return marked({ type: "object", additionalProperties: this.typeOf(inner, isPlain) });

    const token = this.tokenOf(name ?? "");
    this.specs[token] ??= this.enumOf(this.nodeOf(name ?? "")) ?? this.object(name ?? "", isPlain);
    return marked({ $ref: `#/types/${token}` });
  }
}

function componentOf({ className, configKey }: Definition, types: Types): ComponentSpec {
  const { properties, required } = types.object(`${className}Args`, true);
  return {
    ...types.object(className, false),
    isComponent: true,
    inputProperties: properties,
    requiredInputs: required,
    language: { podnet: { configKey } },
  };
}

export function packageSchema(declared: readonly Declared[]): PackageSchema {
  const { version, description, license } = JSON.parse(readFileSync(repoPath("package.json"), "utf8")) as PackageSchema;
  const types = new Types(declared);
  const components = definitions().map((one) => [componentType(one.className), componentOf(one, types)] as const);
  return {
    name: "podnet",
    version,
    description,
    license,
    resources: Object.fromEntries(components),
    types: types.specs,
    language: { python: { respectSchemaVersion: true, pyproject: { enabled: true } } },
  };
}
