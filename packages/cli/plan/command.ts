import { type Finding, formatPath } from "../../core/report";
import { valueAt } from "../../core/shape";
import type { ConfigKey } from "../../stack/config-keys";
import { checkers, type Views } from "../components";
import { nameOf, readText } from "../files/text";
import { maxYamlBytes, YamlFile } from "../files/yaml";
import { parsePath, problemsError } from "../findings";
import { InputError, printable, type Terminal } from "../terminal";
import { componentsIn, encryptedFault } from "./stack-file";
import { formatTable } from "./table";

export interface PlanOptions {
  readonly format: "table" | "json" | "mermaid" | "dot";
  readonly project: string;
}

async function check(file: YamlFile, project: string, terminal: Terminal): Promise<Map<ConfigKey, Views>> {
  const warn = (text: string) => terminal.err(`${printable(text)}\n`);
  if (valueAt(file.value, ["environment"])) {
    warn(`${file.locate(["environment"])}: warning: what environments add to the config is not checked.`);
  }
  const planned = new Map<ConfigKey, Views>();
  const problems: string[][] = [];
  for (const { key, path, args, encrypted } of componentsIn(file, project)) {
    const { report, views } = await checkers[key](args);
    const line = (finding: Finding, label = "") => {
      const steps = parsePath(finding.path);
      const isUnreadable = encrypted.has(finding.path) && finding.message.startsWith("must be a plain value");
      const message = isUnreadable ? encryptedFault : finding.message;
      return `${file.locate([...path, ...steps])}: ${label}${formatPath([key, ...steps])}: ${message}`;
    };
    for (const warning of report.warnings) warn(line(warning, "warning: "));
    problems.push(report.problems.map((problem) => line(problem)));
    if (views) planned.set(key, views);
  }
  if (problems.flat().length > 0) throw problemsError(problems.flat());
  return planned;
}

function render(planned: Map<ConfigKey, Views>, format: PlanOptions["format"], fileName: string): string {
  if (format === "mermaid" || format === "dot") {
    const draw = planned.get("mesh")?.[format];
    if (!draw) throw new InputError(`${fileName}: has no mesh, and only a mesh has a graph. Leave --format out.`);
    return draw();
  }
  const components = [...planned].map(([key, views]) => [key, views.tables()] as const);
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
  terminal.out(`${render(await check(file, project, terminal), format, file.name)}\n`);
}
