// A component, read back from the summary that it registers as its inputs.
import { definitions } from "../components";
import type { Definition } from "../core/definition";
import type { Instance, NodeFacts } from "../core/insights/instance";
import { unknownPaths } from "../core/insights/unknown";
import { isRecord } from "../core/records";
import { valueAt } from "../core/shape";
import { componentType, summaryVersion } from "../core/summary";

export interface Component extends Instance {
  readonly definition: Definition;
}

export const definitionOf = (type: string | undefined): Definition | undefined =>
  definitions().find(({ className }) => componentType(className) === type);

export const nodesOf = ({ definition, spec }: Component): Readonly<Record<string, NodeFacts>> =>
  definition.nodes?.(spec) ?? {};

function isIntact(definition: Definition, spec: unknown): boolean {
  if (!isRecord(spec) || Object.keys(spec).length === 0 || unknownPaths(spec).length > 0) return false;
  return !definition.nodes || isRecord(definition.nodes(spec));
}

/** @returns The component, or why it cannot be read, in words that follow its title. */
export function readComponent(definition: Definition, name: string, inputs: unknown): Component | string {
  const [version, spec, endpoints] = ["summaryVersion", "spec", "endpoints"].map((key) => valueAt(inputs, [key]));
  if (typeof version !== "number") {
    return "has no summary in its inputs. Use @pulumi/pulumi 3.202 or later, and unset PULUMI_NODEJS_SKIP_COMPONENT_INPUTS.";
  }
  if (version !== summaryVersion) {
    return `has a summary of version ${version}, and only ${summaryVersion} can be read here. Use the program's release of pulumi-podnet.`;
  }
  if (spec === undefined) return "has refused its args. Correct them.";
  if (!isIntact(definition, spec)) {
    return "has a summary that was altered. Keep transforms away from its inputs.";
  }
  return { definition, kind: definition.className, name, spec, endpoints: isRecord(endpoints) ? endpoints : {} };
}
