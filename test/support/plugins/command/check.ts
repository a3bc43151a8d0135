import { isObject, reveal, secret, unknown, unknownSecret, type Properties, type Value } from "../values";

/** Each field's JavaScript type, or the shape of a nested object. */
export interface Shape {
  name: string;
  fields: Record<string, "string" | "number" | "boolean" | "object" | Shape>;
  required?: string;
}

const commonFields: Shape["fields"] = {
  create: "string",
  update: "string",
  delete: "string",
  triggers: "object",
  stdin: "string",
  logging: "string",
  environment: "object",
  addPreviousOutputInEnv: "boolean",
};

const endpointFields: Shape["fields"] = {
  host: "string",
  port: "number",
  user: "string",
  password: "string",
  privateKey: "string",
  privateKeyPassword: "string",
  agentSocketPath: "string",
  hostKey: "string",
  dialErrorLimit: "number",
  perDialTimeout: "number",
};

const proxy: Shape = { name: "remote.ProxyConnection", fields: endpointFields, required: "host" };
const connection: Shape = { name: "remote.Connection", fields: { ...endpointFields, proxy }, required: "host" };

export const remoteInputs: Shape = {
  name: "remote.CommandInputs",
  fields: { ...commonFields, connection },
  required: "connection",
};

export const localInputs: Shape = {
  name: "local.CommandInputs",
  fields: { ...commonFields, interpreter: "object", dir: "string" },
};

/** Refuses what the real provider refuses, so that a wrong input of ours cannot pass the tests. */
export function check(shape: Shape, inputs: Properties): { inputs: Properties; failures: Record<string, string> } {
  const connection = inputs.connection === unknown ? unknownSecret : inputs.connection && secret(inputs.connection);
  return { inputs: { ...inputs, connection }, failures: failuresOf(shape, reveal(inputs) as Properties) };
}

function failuresOf(shape: Shape, values: Properties): Record<string, string> {
  const failures: Record<string, string> = {};
  if (shape.required && (values[shape.required] ?? null) === null) {
    failures[shape.required] = `Missing required field '${shape.required}' on '${shape.name}'`;
  }
  for (const [field, value] of Object.entries(values)) {
    const failure = failureOf(shape, field, value ?? null);
    if (failure) failures[field] = failure;
  }
  return failures;
}

function failureOf({ name, fields }: Shape, field: string, value: Value): string | undefined {
  const expected = fields[field];
  if (!expected) return `Unrecognized field '${field}' on '${name}'`;
  if (value === null || value === unknown) return undefined;
  if (typeof expected === "object" && isObject(value)) return Object.values(failuresOf(expected, value)).join("\n");
  const type = typeof expected === "object" ? expected.name : expected;
  return typeof value === type ? undefined : `Field '${field}' on '${name}' must be a '${type}'`;
}
