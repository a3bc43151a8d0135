// Has each component draft its args from an Ansible inventory.
import path from "node:path";
import type { Context } from "../../core/ansible/context";
import { hostsOrVars } from "../../core/ansible/inventory";
import { Journal, type Origin, type Remark } from "../../core/ansible/journal";
import { releaseNamed } from "../../core/ansible/releases";
import type { Role } from "../../core/ansible/role";
import { settle } from "../../core/ansible/setting";
import type { Definition } from "../../core/definition";
import { InputError } from "../../core/input-error";
import { type Finding, formatPath } from "../../core/report";
import { checkWritten } from "../check";
import { nameOf } from "../files/text";
import { parsePath } from "../findings";
import { draftsOf, loadRoles } from "./drafts";
import { describeFinding, type Outcome } from "./outcome";
import { loadInventory, type SourceOptions, type SourceText } from "./sources/load";
import { listUnreadVariables } from "./unread";

export interface InventoryOptions extends SourceOptions, Pick<Context, "adopt" | "rollout"> {
  readonly kubespray?: string;
}

/** What the network does not depend on, in any role: where images come from, and the details of a login. */
const sharedDispensable = /^(\w+_image_(repo|tag)|ansible_(ssh_)?(user|port|common_args))$/;

/** The origin of the value at the path, or of one around it. */
function originOf(place: string, origins: ReadonlyMap<string, Origin>): Origin | undefined {
  const steps = parsePath(place);
  return steps.map((_, cut) => origins.get(formatPath(steps.slice(0, steps.length - cut)))).find(Boolean);
}

/** Puts each draft through its component's checks. Their problems go to the journal, under the variables' names. */
function check(drafts: ReadonlyMap<Definition, unknown>, journal: Journal) {
  const imported = new Map<string, unknown>();
  const [warnings, problems]: [string[], string[]] = [[], []];
  // The checks would judge the defaults that stand in for what could not be read.
  for (const [definition, draft] of journal.problems.all.length > 0 ? [] : drafts) {
    const key = definition.configKey;
    const origins = new Map<string, Origin>();
    const { args, report } = checkWritten(definition, settle(draft, origins));
    const describe = (finding: Finding) => describeFinding(key, finding);
    for (const problem of report.problems) {
      const origin = originOf(problem.path, origins);
      if (!origin) problems.push(describe(problem));
      else if (!journal.problems.has(origin))
        journal.problems.add(origin, `${origin.isUnset ? "is not set, which gives" : "becomes"} ${describe(problem)}`);
    }
    warnings.push(...report.warnings.map(describe));
    imported.set(key, args);
  }
  return { imported, warnings, problems };
}

/** Drafts again without the dispensable variables that have failed, until none does. */
function draftLeniently(roles: ReadonlyMap<Definition, Role>, wishes: Omit<Context, "journal">) {
  const patterns = [sharedDispensable, ...[...roles.values()].flatMap(({ dispensable }) => dispensable ?? [])];
  for (let givenUp: Remark[] = []; ;) {
    const journal = new Journal(wishes.inventory.locate, givenUp);
    const { drafts, otherPlugin } = draftsOf(roles, { ...wishes, journal });
    const checked = check(drafts, journal);
    const failed = journal.problems.all.filter(
      ({ origin }) =>
        !origin.isUnset && !journal.hasGivenUp(origin) && patterns.some((names) => names.test(origin.path.join("."))),
    );
    if (failed.length === 0) return { ...checked, journal, otherPlugin, hasDrafts: drafts.size > 0 };
    givenUp = [...givenUp, ...failed];
  }
}

function releaseOf(option: string | undefined): number | undefined {
  const release = option === undefined ? undefined : releaseNamed(option);
  if (option === undefined || release !== undefined) return release;
  throw new InputError("--kubespray: takes a release such as 2.18, or old, or current.");
}

export async function importInventory(
  source: string,
  content: SourceText | undefined,
  options: InventoryOptions,
): Promise<Outcome> {
  const { adopt, rollout } = options;
  const kubespray = releaseOf(options.kubespray);
  const inventory = await loadInventory(source, content, options);
  const roles = await loadRoles();
  const { journal, otherPlugin, hasDrafts, ...checked } = draftLeniently(roles, {
    inventory,
    adopt,
    rollout,
    kubespray,
  });
  const problems = [...journal.problems.lines(), ...checked.problems];
  if (otherPlugin && !hasDrafts)
    throw new InputError(`${inventory.locate(["kube_network_plugin"])}: kube_network_plugin: ${otherPlugin}`);
  if (hasDrafts || problems.length === 0) listUnreadVariables(hostsOrVars(inventory), [...roles.values()], journal);

  if (inventory.hosts.length === 0 && path.resolve(source).split(path.sep).includes("group_vars"))
    journal.notes.add(`${source} is read without the other files of group_vars. Add each of them with -e @FILE.`);

  const whyEmpty =
    `${nameOf(source)}: has the variables of no role that a component replaces: ` +
    "no kube_network_plugin, no group of Kubespray's, no kubernetes.net_index and no macvlan_master." +
    (inventory.fileNames ? " If group_vars is beside the playbook, give that folder with --playbook-dir." : "");
  return { ...checked, problems, leftOut: journal.leftOut.lines(), assumed: [...journal.notes], whyEmpty };
}
