import { isRecord, sortedEntries } from "../../core/records";
import { describeProblems } from "../../core/report";
import { valueAt } from "../../core/shape";
import { tidy } from "../../core/tidy";
import type { KubenetMeshArgs } from "../../kubenet/args";
import { checkKubenet } from "../../kubenet/check";
import { toDot, toMermaid } from "../../kubenet/graph";
import { planFromSpec } from "../../kubenet/plan";
import { kubenetShape } from "../../kubenet/shape";
import { mebibyte, nameOf, readText } from "../files/text";
import { YamlFile } from "../files/yaml";
import { InputError, type Terminal } from "../terminal";
import { table } from "./table";

export interface PlanOptions {
  readonly format: "table" | "json" | "mermaid" | "dot";
}

export async function plan(path: string, { format }: PlanOptions, terminal: Terminal): Promise<void> {
  const file = new YamlFile(nameOf(path), await readText(path, mebibyte));
  const args = valueAt(file.value, ["config", "podnet:mesh"]);
  if (!isRecord(args)) throw new InputError(`${file.name}: has no podnet:mesh under config.`);
  const { report, spec } = checkKubenet(tidy(kubenetShape, args) as KubenetMeshArgs);
  if (!spec) throw new InputError(describeProblems(file.name, report.problems));
  const mesh = planFromSpec(spec);
  const rows = sortedEntries(mesh.nodes).map(([NODE, node]) => ({
    NODE,
    PODS: node.podCidr,
    TUNNEL: node.tunnelAddress,
  }));
  const render = { table: () => table(rows), json: () => JSON.stringify(rows), mermaid: toMermaid, dot: toDot };
  terminal.out(`${render[format](mesh)}\n`);
}
