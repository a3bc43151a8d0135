// How Pulumi's wire format marks secrets and unknowns.

export type Value = null | boolean | number | string | Value[] | Properties;
export interface Properties {
  [name: string]: Value | undefined;
}

const signatureKey = "4dabf18193072939515e22adb298388d";
const secretSignature = "1b47061264138c4ac30d75fd1eb44270";
const outputSignature = "d0e6a833031e9bbcd3f4e8bde6ca49a4";

export const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
export const unknownSecret: Properties = { [signatureKey]: outputSignature, secret: true };

export function isObject(value: Value | undefined): value is Properties {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether this is a secret, an asset or the like, rather than a map of the user's. */
export function isWrapped(value: Value | undefined): boolean {
  return isObject(value) && signatureKey in value;
}

export function isSecret(value: Value | undefined): boolean {
  return isObject(value) && (value[signatureKey] === secretSignature || (isWrapped(value) && value.secret === true));
}

export function secret(value: Value): Value {
  return isSecret(value) ? value : { [signatureKey]: secretSignature, value };
}

/** The value with every secret, at any depth, in clear. */
export function reveal(value: Value | undefined): Value | undefined {
  if (Array.isArray(value)) return value.map((item) => reveal(item) ?? null);
  if (!isObject(value)) return value;
  if (value[signatureKey] === secretSignature) return reveal(value.value);
  if (value[signatureKey] === outputSignature) return "value" in value ? reveal(value.value) : unknown;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, reveal(item)]));
}
