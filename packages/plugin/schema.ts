// The parts of Pulumi's package schema that dist/plugin/schema.json uses. The build writes that file.

export interface TypeSpec {
  readonly type?: "string" | "number" | "boolean" | "array" | "object";
  readonly $ref?: string;
  readonly items?: TypeSpec;
  readonly additionalProperties?: TypeSpec;
  /** It must be known in every preview, so it cannot be another resource's output. */
  readonly plain?: boolean;
  readonly description?: string;
}

export interface ObjectSpec {
  readonly type: "object";
  readonly description: string;
  readonly properties: Record<string, TypeSpec>;
  readonly required: string[];
}

export interface EnumSpec {
  readonly type: "string";
  readonly description: string;
  readonly enum: { readonly name: string; readonly value: string }[];
}

export interface ComponentSpec extends ObjectSpec {
  readonly isComponent: true;
  readonly inputProperties: Record<string, TypeSpec>;
  readonly requiredInputs: string[];
  /** The schema's place for what only one tool reads. */
  readonly language: { readonly podnet: { readonly configKey: string } };
}

export interface PackageSchema {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  readonly license: string;
  readonly resources: Record<string, ComponentSpec>;
  readonly types: Record<string, ObjectSpec | EnumSpec>;
  readonly language: Record<string, object>;
}
