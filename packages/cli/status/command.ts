import { CommanderError } from "commander";
import { InputError } from "../../core/input-error";
import type { GraphFormat } from "../../core/insights/tables";
import { Dialer } from "../../core/ssh/dialer";
import { printable, type Terminal } from "../terminal";
import { type Deployed, deployedIn } from "./deployed";
import { inspectNode } from "./inspect";
import { readState } from "./state";
import { deadPairsOf, describe, type Inspected, isHealthy, repairCommand, withStragglersNamed } from "./verdict";

export interface StatusOptions {
  readonly stack?: string;
  readonly format: "table" | "json" | GraphFormat;
}

async function inspect(deployed: Deployed, dialer: Dialer): Promise<Inspected> {
  const { definition, spec } = deployed.component;
  const inspection = await definition.loadInspection?.();
  if (!inspection) return { ...deployed, statuses: {} };
  const variablesOf = inspection.variablesOf(spec);
  const statuses = deployed.nodes.map(
    async (node) => [node.name, await inspectNode(node, inspection, variablesOf(node.name), dialer)] as const,
  );
  return { ...deployed, statuses: withStragglersNamed(Object.fromEntries(await Promise.all(statuses))) };
}

function toJson(all: readonly Inspected[], repair: string | undefined): string {
  const components = all.map((inspected) => ({
    kind: inspected.component.kind,
    name: inspected.component.name,
    healthy: isHealthy(inspected),
    nodes: inspected.statuses,
    deadPairs: deadPairsOf(inspected),
  }));
  return JSON.stringify({ healthy: repair === undefined, repair, components }, undefined, 2);
}

function toGraphs(all: readonly Inspected[], format: GraphFormat): string {
  const graphs = all.flatMap((inspected) => {
    const { definition, spec } = inspected.component;
    return definition.graph?.(spec, format, deadPairsOf(inspected)) ?? [];
  });
  if (graphs.length === 0) throw new InputError("No component of this stack has a graph. Leave --format out.");
  return graphs.join("\n\n");
}

export async function status({ stack, format }: StatusOptions, terminal: Terminal): Promise<void> {
  const deployed = deployedIn(await readState(stack));
  if (deployed.length === 0)
    throw new InputError("This stack has no component with hosts. Choose another with --stack.");

  // A host that is down is a finding here, and no reason to wait for minutes.
  const dialer = new Dialer({ dialErrorLimit: 1, perDialTimeout: 10 });
  const all = await Promise.all(deployed.map((one) => inspect(one, dialer))).finally(() => dialer.close());
  const repair = repairCommand(all, stack);
  const report = printable([...all.map(describe), ...(repair ? [`To repair: ${repair}`] : [])].join("\n\n"));

  if (format === "table") terminal.out(`${report}\n`);
  else if (format === "json") terminal.out(`${toJson(all, repair)}\n`);
  else {
    terminal.out(`${toGraphs(all, format)}\n`);
    if (repair) terminal.err(`${report}\n`);
  }
  if (repair) throw new CommanderError(1, "podnet.status", "unhealthy");
}
