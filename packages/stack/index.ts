// The program behind Pulumi.yaml: each config key holds one component's args.
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { configKeys, definitions } from "../components";
import { listWords } from "../core/report";
import { tidy } from "../core/tidy";
import { configKeyFault } from "./config-keys";
import { create } from "./constructors";

const config = new pulumi.Config();

function refuseUnknownKeys(): void {
  for (const key of Object.keys(pulumi.runtime.allConfig())) {
    const fault = configKeyFault(key, config.name);
    if (fault) throw new pulumi.RunError(`The config key ${key} ${fault}`);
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
  for (const definition of definitions()) {
    const args = argsOf(definition.configKey, definition.shape);
    if (args === undefined) continue;
    const created = create(definition, args, { dependsOn: [...earlier] });
    earlier.push(created.resource);
    outputs[definition.configKey] = created.outputs;
  }
  if (earlier.length === 0) {
    throw new pulumi.RunError(
      `No component is configured. Set ${listWords(configKeys, "or")} in the stack's config; examples/ shows how.`,
    );
  }
  return outputs;
}

export = deploy();
