// A JSON Schema of the ready stack's Pulumi.<stack>.yaml, for editors.
import { mapRecord } from "../../packages/core/records";
import type { EnumSpec, ObjectSpec, PackageSchema, TypeSpec } from "../../packages/plugin/schema";

/** What `pulumi config set --secret` writes. */
const encrypted = {
  type: "object",
  properties: { secure: { type: "string" } },
  required: ["secure"],
  additionalProperties: false,
};

const nameIn = (token: string): string => token.replace(/.*:/, "");

function valueOf({ type, $ref, items, additionalProperties }: TypeSpec): object {
  if ($ref?.startsWith("#/types/")) return { allOf: [{ $ref: `#/definitions/${nameIn($ref)}` }] };
  return {
    type,
    items: items && propertyOf(items),
    additionalProperties: additionalProperties && propertyOf(additionalProperties),
  };
}

function propertyOf(spec: TypeSpec): object {
  const { description, plain } = spec;
  return { description, ...(plain ? valueOf(spec) : { anyOf: [valueOf(spec), { $ref: "#/definitions/Encrypted" }] }) };
}

function definitionOf(spec: ObjectSpec | EnumSpec): object {
  if (spec.type === "string") return { ...spec, enum: spec.enum.map(({ value }) => value) };
  const { type, description, properties, required } = spec;
  return { type, description, properties: mapRecord(properties, propertyOf), required, additionalProperties: false };
}

export function stackConfigSchema({ name: project, resources, types }: PackageSchema): object {
  const components = Object.values(resources).map(({ language, description, inputProperties, requiredInputs }) => ({
    key: language.podnet.configKey,
    args: definitionOf({ type: "object", description, properties: inputProperties, required: requiredInputs }),
  }));
  const keyed = (keyOf: (key: string) => string) =>
    Object.fromEntries(components.map(({ key }) => [keyOf(key), { $ref: `#/definitions/${key}` }]));
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A stack of pulumi-podnet",
    type: "object",
    properties: {
      // The properties give completion in the ready stack, and the patterns serve a project of any other name.
      config: {
        type: "object",
        properties: keyed((key) => `${project}:${key}`),
        patternProperties: keyed((key) => `:${key}$`),
      },
    },
    definitions: {
      Encrypted: encrypted,
      ...Object.fromEntries(components.map(({ key, args }) => [key, args])),
      ...Object.fromEntries(Object.entries(types).map(([token, spec]) => [nameIn(token), definitionOf(spec)])),
    },
  };
}
