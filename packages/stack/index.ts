// The program behind Pulumi.yaml: each config key holds one component's args.
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { listWords } from "../core/report";
import { suggest } from "../core/suggest";
import { tidy } from "../core/tidy";
import { components } from "./components";

const config = new pulumi.Config();
const keys = Object.keys(components);

function refuseUnknownKeys(): void {
  const prefix = `${config.name}:`;
  for (const key of Object.keys(pulumi.runtime.allConfig())) {
    const name = key.slice(prefix.length);
    // A mistyped key would otherwise read as a component that is to be deleted.
    if (key.startsWith(prefix) && !keys.includes(name)) {
      throw new pulumi.RunError(`The config key ${key} is not known. ${suggest(name, keys)}`);
    }
  }
}

function argsOf(key: string, shape: z.ZodType): unknown {
  try {
    const written = config.getObject(key);
    return written === undefined ? undefined : tidy(shape, written);
  } catch {
    // Pulumi's own message quotes the value, secrets and all.
    throw new pulumi.RunError(`The config key ${key} must hold an object: the component's args.`);
  }
}

function deploy(): Record<string, unknown> {
  refuseUnknownKeys();
  const outputs: Record<string, unknown> = {};
  const earlier: pulumi.Resource[] = [];
  for (const [key, { shape, create }] of Object.entries(components)) {
    const args = argsOf(key, shape);
    if (args === undefined) continue;
    const created = create(key, args as never, { dependsOn: [...earlier] });
    earlier.push(created.resource);
    outputs[key] = created.outputs;
  }
  if (earlier.length === 0) {
    throw new pulumi.RunError(
      `No component is configured. Set ${listWords(keys, "or")} in the stack's config; examples/ shows how.`,
    );
  }
  return outputs;
}

export = deploy();
