// Errors that make a run fail without stopping the resources that are under way.
import * as pulumi from "@pulumi/pulumi";
import { ifKnown } from "./outputs";

const verdictsOf = new WeakMap<pulumi.Resource, pulumi.Output<boolean>[]>();

/** If there turns out to be an error, logs it on the component and has the program exit with a failure. */
export function failAtEnd(component: pulumi.Resource, error: pulumi.Output<string | undefined>): void {
  const verdict = error.apply(async (text) => {
    if (text === undefined) return false;
    await pulumi.log.error(text, component);
    process.exitCode = 1;
    return true;
  });
  verdictsOf.set(component, [...(verdictsOf.get(component) ?? []), verdict]);
}

/** For the plugin, which has to report the failure itself: the engine ignores both its log and its exit status. */
export async function hasFailedAtEnd(component: pulumi.Resource): Promise<boolean> {
  const verdicts = await Promise.all((verdictsOf.get(component) ?? []).map(ifKnown));
  return verdicts.flat().includes(true);
}
