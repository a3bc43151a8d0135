// Has each component draft its args from an Ansible inventory.
import type { Context } from "../../core/ansible/context";
import { hostsOrVars } from "../../core/ansible/inventory";
import { Journal, type Origin } from "../../core/ansible/journal";
import { settle } from "../../core/ansible/setting";
import type { Definition } from "../../core/definition";
import { type Finding, formatPath } from "../../core/report";
import { checkWritten } from "../check";
import { nameOf } from "../files/text";
import { parsePath } from "../findings";
import { draftsOf, loadRoles } from "./drafts";
import { describeFinding, type Outcome } from "./outcome";
import { loadInventory, type SourceOptions, type SourceText } from "./sources/load";
import { listUnreadVariables } from "./unread";

export type InventoryOptions = SourceOptions & Pick<Context, "adopt" | "rollout" | "kubespray">;

/** The origin of the value at the path, of one around it, or else of the first one inside it. */
function originOf(path: string, origins: ReadonlyMap<string, Origin>): Origin | undefined {
  const steps = parsePath(path);
  const around = steps.map((_, cut) => origins.get(formatPath(steps.slice(0, steps.length - cut))));
  return around.find(Boolean) ?? [...origins].find(([known]) => known.startsWith(`${path}.`))?.[1];
}

/** Puts each draft through its component's checks. Their problems go to the journal, under the variables' names. */
function check(drafts: ReadonlyMap<Definition, unknown>, journal: Journal) {
  const imported = new Map<string, unknown>();
  const [warnings, problems]: [string[], string[]] = [[], []];
  for (const [definition, draft] of drafts) {
    const key = definition.configKey;
    const origins = new Map<string, Origin>();
    const { args, report } = checkWritten(definition, settle(draft, origins));
    const describe = (finding: Finding) => describeFinding(key, finding);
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

export async function importInventory(
  source: string,
  content: SourceText | undefined,
  options: InventoryOptions,
): Promise<Outcome> {
  const inventory = await loadInventory(source, content, options);
  const journal = new Journal(inventory.locate);
  const roles = await loadRoles();
  const { adopt, rollout, kubespray } = options;
  const drafts = draftsOf(roles, { inventory, journal, adopt, rollout, kubespray });
  listUnreadVariables(hostsOrVars(inventory), [...roles.values()], journal);
  const { imported, warnings, problems } = check(drafts, journal);

  const whyEmpty =
    `${nameOf(source)}: has the variables of no role that a component replaces. ` +
    "If group_vars is beside the playbook, give that folder with --playbook-dir.";
  return { imported, leftOut: journal.leftOut.lines(), assumed: [...journal.notes], warnings, problems, whyEmpty };
}
