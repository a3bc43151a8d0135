// Serves the components to Pulumi programs in any language.
import { readFileSync } from "node:fs";
import path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { definitionFor } from "../components";
import { markAsPlugin } from "../core/plugin";
import { entryOf } from "../core/records";
import { plainError } from "../core/resources/checked";
import { hasFailedAtEnd } from "../core/resources/late-failures";
import { dropStackTraces } from "../core/resources/stack-traces";
import { classOf } from "../stack/constructors";
import { mendOptions } from "./options";
import type { PackageSchema } from "./schema";

export function serve(argv: string[]): Promise<void> {
  const text = readFileSync(path.join(__dirname, "schema.json"), "utf8");
  const { version, resources } = JSON.parse(text) as PackageSchema;

  const construct: pulumi.provider.Provider["construct"] = async (name, type, inputs, options) => {
    const { language, properties } = entryOf(resources, type);
    const Component = classOf(definitionFor(language.podnet.configKey));
    const component = new Component(name, inputs as never, await mendOptions(options));
    const state = Object.fromEntries(Object.keys(properties).map((key) => [key, Reflect.get(component, key)]));
    if (await hasFailedAtEnd(component)) throw plainError("See its own error.", component);
    return { urn: component.urn, state };
  };

  markAsPlugin();
  const serving = pulumi.provider.main({ version, schema: text, construct }, argv);
  // After `main`, which installs a formatter of its own. No code of a user's runs here that a trace could point to.
  dropStackTraces();
  return serving;
}
