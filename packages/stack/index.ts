// The program behind Pulumi.yaml: each config key holds one component's args.
import * as pulumi from "@pulumi/pulumi";
import { configKeys, definitionFor } from "../components";
import { listWords } from "../core/report";
import { dropStackTraces } from "../core/resources/stack-traces";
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

function argsOf(key: string): unknown {
  try {
    const written = config.getObject(key);
    return written === undefined ? undefined : tidy(definitionFor(key).shape, written);
  } catch {
    // Pulumi's own message quotes the value, secrets and all.
    throw new pulumi.RunError(`The config key ${key} must hold an object: the component's args.`);
  }
}

function deploy(): Record<string, unknown> {
  refuseUnknownKeys();
  const outputs: Record<string, unknown> = {};
  const earlier: pulumi.Resource[] = [];
  for (const key of configKeys) {
    const args = argsOf(key);
    if (args === undefined) continue;
    const created = create(definitionFor(key), args, { dependsOn: [...earlier] });
    earlier.push(created.resource);
    outputs[key] = created.outputs;
  }
  if (earlier.length === 0) {
    throw new pulumi.RunError(
      `No component is configured. Set ${listWords(configKeys, "or")} in the stack's config; examples/ shows how.`,
    );
  }
  return outputs;
}

// For good, since this program has no code of a user's that a trace could point to.
dropStackTraces();

export = deploy();
