// What the SDK does not offer to do with an Output.
import * as pulumi from "@pulumi/pulumi";

/** Whether a preview knows the value. */
export async function isKnown(output: pulumi.Output<unknown>): Promise<boolean> {
  let known = false;
  // `apply` runs on known values only, and `isSecret` waits for it either way.
  await pulumi.isSecret(output.apply(() => (known = true)));
  return known;
}

/**
 * The same input, for a property that should record no dependency. The engine walks every path through those, without
 * remembering any, when `destroy` meets a protected resource. So each needless edge multiplies that time.
 */
export async function withoutDependencies(output: pulumi.Output<string>): Promise<string | pulumi.Output<string>> {
  let text: string | undefined;
  const isSecret = await pulumi.isSecret(output.apply((known) => (text = known)));
  if (text === undefined) return pulumi.runtime.unknownValue;
  return isSecret ? pulumi.secret(text) : text;
}

/** A constant that is unknown whenever `source` is. The command provider previews an unknown secret as no change. */
export const unknownWith = async (source: pulumi.Output<unknown>, constant: string): Promise<string> =>
  (await isKnown(source)) ? constant : pulumi.runtime.unknownValue;

/** The value in a list of one, or an empty list in a preview that does not know it. */
export async function ifKnown<Value>(output: pulumi.Output<Value>): Promise<[Value] | []> {
  let found: [Value] | [] = [];
  await pulumi.isSecret(output.apply((known) => (found = [known])));
  return found;
}
