import { definitions } from "../../components";
import type { Definition } from "../../core/definition";
import { InputError } from "../../core/input-error";
import type { GraphFormat } from "../../core/insights/tables";
import { type Finding, formatPath, listWords } from "../../core/report";
import { valueAt } from "../../core/shape";
import { checkWritten } from "../check";
import { nameOf, readText } from "../files/text";
import { maxYamlBytes, YamlFile } from "../files/yaml";
import { parsePath, problemsError } from "../findings";
import { printable, type Terminal } from "../terminal";
import { componentsIn, encryptedFault } from "./stack-file";
import { formatTable } from "../table";

export interface PlanOptions {
  readonly format: "table" | "json" | GraphFormat;
  readonly project: string;
}

interface Planned {
  readonly definition: Definition;
  readonly spec: unknown;
}

function check(file: YamlFile, project: string, terminal: Terminal): Planned[] {
  const warn = (text: string) => terminal.err(`${printable(text)}\n`);
  if (valueAt(file.value, ["environment"])) {
    warn(`${file.locate(["environment"])}: warning: what environments add to the config is not checked.`);
  }
  const planned: Planned[] = [];
  const problems: string[][] = [];
  for (const { definition, path, args, encrypted } of componentsIn(file, project)) {
    const { report, spec } = checkWritten(definition, args);
    const line = (finding: Finding, label = "") => {
      const steps = parsePath(finding.path);
      const isUnreadable = encrypted.has(finding.path) && finding.message.startsWith("must be a plain value");
      const message = isUnreadable ? encryptedFault : finding.message;
      return `${file.locate([...path, ...steps])}: ${label}${formatPath([definition.configKey, ...steps])}: ${message}`;
    };
    for (const warning of report.warnings) warn(line(warning, "warning: "));
    problems.push(report.problems.map((problem) => line(problem)));
    planned.push({ definition, spec });
  }
  if (problems.flat().length > 0) throw problemsError(problems.flat());
  return planned;
}

function draw(planned: readonly Planned[], format: GraphFormat, fileName: string): string {
  for (const { definition, spec } of planned) if (definition.graph) return definition.graph(spec, format);
  const keys = definitions()
    .filter((definition) => "graph" in definition)
    .map(({ configKey }) => configKey);
  const drawn = listWords(keys, "or");
  throw new InputError(`${fileName}: has no ${drawn}, and only a ${drawn} has a graph. Leave --format out.`);
}

function render(planned: readonly Planned[], format: PlanOptions["format"], fileName: string): string {
  if (format === "mermaid" || format === "dot") return draw(planned, format, fileName);
  const components = planned.map(
    ({ definition, spec }) => [definition.configKey, definition.tables?.(spec) ?? {}] as const,
  );
  if (format === "json") return JSON.stringify(Object.fromEntries(components), undefined, 2);
  const tables = components.flatMap(([key, byName]) =>
    Object.entries(byName).flatMap(([name, rows]) =>
      Object.keys(rows).length > 0 ? [formatTable(`${key} ${name}`, rows)] : [],
    ),
  );
  return printable(tables.join("\n\n") || "The config passes its checks, and plans no address.");
}

export async function plan(path: string, { format, project }: PlanOptions, terminal: Terminal): Promise<void> {
  const file = new YamlFile(nameOf(path), await readText(path, maxYamlBytes), { marksUnclearNumbers: true });
  terminal.out(`${render(check(file, project, terminal), format, file.name)}\n`);
}
