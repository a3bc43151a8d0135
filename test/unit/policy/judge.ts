import * as sdk from "@pulumi/policy";
import { createPolicies } from "../../../packages/policy";
import { type Registered, urnOf } from "../../support/summaries";

// The SDK exports it, but leaves it out of its declarations.
const { unknownCheckingProxy } = sdk as unknown as { unknownCheckingProxy: (inputs: object) => object };

export interface Deployed extends Registered {
  stack?: string;
  provider?: string;
}

/** Passes resources to one policy as Pulumi does: in turn, behind the proxy that throws on an unknown value, and then all. */
export function violations(policy: string, resources: Deployed[], config: object = {}): string[] {
  const own = createPolicies().find(({ name }) => name === policy);
  const validate = own?.validateResource as sdk.ResourceValidation;
  const found: string[] = [];
  for (const resource of resources) {
    const args = {
      type: resource.type.split("$").at(-1),
      name: resource.name,
      urn: urnOf(resource, resource.stack),
      props: unknownCheckingProxy(resource.inputs),
      provider: { urn: resource.provider ?? "default" },
      getConfig: () => config,
    };
    void validate(args as sdk.ResourceValidationArgs, (message) => found.push(message));
  }
  const stack = resources.filter((one) => one.stack === undefined).map((one) => ({ urn: urnOf(one) }));
  const whole = { resources: stack, getConfig: () => config } as sdk.StackValidationArgs;
  void (own as Partial<sdk.StackValidationPolicy>).validateStack?.(whole, (message) => found.push(message));
  return found;
}
