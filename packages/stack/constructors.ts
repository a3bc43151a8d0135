import type * as pulumi from "@pulumi/pulumi";
import * as library from "..";
import type { ListedDefinition } from "../components";
import type { Definition } from "../core/definition";

/** The args are whatever the config holds. The component checks them. */
type Constructor = new (name: string, args: never, opts: pulumi.ComponentResourceOptions) => pulumi.Resource;

type PropertyOf<One extends ListedDefinition> = keyof InstanceType<(typeof library)[One["className"]]>;

/** This fails to compile if a listed component's class is not exported, or lacks one of its `stackOutputs`. */
const classes: {
  [One in ListedDefinition as One["className"]]: One["stackOutputs"][number] extends PropertyOf<One>
    ? Constructor
    : never;
} = library;

/** Makes the component under the name of its config key. */
export function create(
  { className, configKey, stackOutputs }: Definition,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): { resource: pulumi.Resource; outputs: Record<string, unknown> } {
  const resource = new classes[className as ListedDefinition["className"]](configKey, args as never, opts);
  return { resource, outputs: Object.fromEntries(stackOutputs.map((key) => [key, Reflect.get(resource, key)])) };
}
