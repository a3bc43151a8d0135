import { type Finding, formatPath } from "../../core/report";
import { type ConfigKey, configKeys } from "../../stack/config-keys";
import { checkers } from "../components";
import { nameOf } from "../files/text";
import { parsePath, problemsError } from "../findings";
import { InputError, printable, type Terminal } from "../terminal";
import { looseHost } from "./inventory";
import { Journal, type Origin } from "./journal";
import { toStackConfig, toTypeScript } from "./output";
import { draftsOf } from "./roles";
import type { Context } from "./roles/context";
import { settle } from "./setting";
import { loadInventory, type SourceOptions } from "./sources/load";
import { listUnreadVariables } from "./unread";

export interface ImportOptions extends SourceOptions, Pick<Context, "adopt" | "kubespray"> {
  readonly format: "yaml" | "ts";
  readonly project: string;
}

/** The origin of the value at the path, of one around it, or else of the first one inside it. */
function originOf(path: string, origins: ReadonlyMap<string, Origin>): Origin | undefined {
  const steps = parsePath(path);
  const around = steps.map((_, cut) => origins.get(formatPath(steps.slice(0, steps.length - cut))));
  return around.find(Boolean) ?? [...origins].find(([known]) => known.startsWith(`${path}.`))?.[1];
}

/** Puts each draft through its component's checks. Their problems go to the journal, under the variables' names. */
async function check(drafts: Record<ConfigKey, unknown>, journal: Journal) {
  const imported = new Map<ConfigKey, unknown>();
  const [warnings, problems]: [string[], string[]] = [[], []];
  for (const key of configKeys.filter((key) => drafts[key] !== undefined)) {
    const origins = new Map<string, Origin>();
    const { args, report } = await checkers[key](settle(drafts[key], origins));
    const describe = ({ path, message }: Finding) => `${formatPath([key, ...parsePath(path)])}: ${message}`;
    for (const problem of report.problems) {
      const origin = originOf(problem.path, origins);
      if (!origin) problems.push(describe(problem));
      else if (!journal.problems.has(origin)) journal.problems.add(origin, `becomes ${describe(problem)}`);
    }
    warnings.push(...report.warnings.map(describe));
    imported.set(key, args);
  }
  return { imported, warnings, problems: [...journal.problems.lines(), ...problems] };
}

export async function importInventory(source: string, options: ImportOptions, terminal: Terminal): Promise<void> {
  const inventory = await loadInventory(source, options);
  const journal = new Journal(inventory.locate);
  const drafts = draftsOf({ inventory, journal, adopt: options.adopt, kubespray: options.kubespray });
  listUnreadVariables(inventory.hosts.length > 0 ? inventory.hosts : [looseHost("", inventory.vars)], journal);
  const { imported, warnings, problems } = await check(drafts, journal);

  const sections = { "Not carried over": journal.leftOut.lines(), Assumed: [...journal.notes], Warnings: warnings };
  for (const [title, lines] of Object.entries(sections)) {
    if (lines.length > 0) terminal.err(printable(`${title}:\n${lines.map((line) => `  ${line}\n`).join("")}\n`));
  }
  if (problems.length > 0) throw problemsError(problems);
  if (imported.size === 0) {
    throw new InputError(
      `${nameOf(source)}: has the variables of no role that a component replaces. ` +
        "If group_vars is beside the playbook, give that folder with --playbook-dir.",
    );
  }
  terminal.out(options.format === "ts" ? toTypeScript(imported) : toStackConfig(imported, options.project));
}
