import type * as pulumi from "@pulumi/pulumi";
import type * as library from "..";
import type { ListedDefinition } from "../components";
import type { Definition } from "../core/definition";

/** The args are whatever the config holds. The component checks them. */
type Constructor = new (name: string, args: never, opts: pulumi.ComponentResourceOptions) => pulumi.Resource;

type PropertyOf<One extends ListedDefinition> = keyof InstanceType<(typeof library)[One["className"]]>;

type Classes = {
  [One in ListedDefinition as One["className"]]: One["stackOutputs"][number] extends PropertyOf<One>
    ? Constructor
    : never;
};

/**
 * Loads one component and not the whole library, which would make a mesh wait for the Kubernetes SDK.
 * This fails to compile if a listed component's class is not exported, or lacks one of its `stackOutputs`.
 */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- `import()` would start Node's other loader too
const classesIn = (folder: string): Classes => require(folder) as typeof library;

export const classOf = ({ className, folder }: Definition): Constructor =>
  classesIn(folder)[className as keyof Classes];

/** Makes the component under the name of its config key. */
export function create(
  definition: Definition,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): { resource: pulumi.Resource; outputs: Record<string, unknown> } {
  const { configKey, stackOutputs } = definition;
  const Component = classOf(definition);
  const resource = new Component(configKey, args as never, opts);
  return { resource, outputs: Object.fromEntries(stackOutputs.map((key) => [key, Reflect.get(resource, key)])) };
}
