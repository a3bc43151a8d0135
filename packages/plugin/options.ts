// Mends the resource options that the SDK's provider server hands to `construct`.
import * as pulumi from "@pulumi/pulumi";
import { DependencyResource } from "@pulumi/pulumi/resource";
import { plainValue } from "../core/resources/component";

/** The SDK parses this URN as a provider's reference, and so takes the resource's name for an id. */
async function wholeResource(parsed: pulumi.Resource | undefined): Promise<pulumi.Resource | undefined> {
  if (!(parsed instanceof pulumi.ProviderResource)) return parsed;
  return new DependencyResource(await plainValue(pulumi.interpolate`${parsed.urn}::${parsed.id}`));
}

export async function mendOptions(options: pulumi.ComponentResourceOptions): Promise<pulumi.ComponentResourceOptions> {
  return {
    ...options,
    // The SDK reads a missing option as false, which would overrule the option of the component's parent.
    retainOnDelete: options.retainOnDelete === true ? true : undefined,
    deletedWith: await wholeResource(options.deletedWith),
  };
}
