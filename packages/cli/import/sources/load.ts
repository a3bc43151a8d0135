// Tells the three kinds of Ansible source apart, and applies --limit and --extra-vars.
import { basename, dirname, relative } from "node:path";
import type { Inventory, Vars } from "../../../core/ansible/inventory";
import { InputError } from "../../../core/input-error";
import { isRecord } from "../../../core/records";
import { listWords, type Path } from "../../../core/report";
import { valueAt, withValueAt } from "../../../core/shape";
import { suggest } from "../../../core/suggest";
import { jsonIn } from "../../files/json";
import { LimitError, nameOf, readText } from "../../files/text";
import { maxYamlBytes, YamlFile } from "../../files/yaml";
import { listInventory } from "./ansible";
import { checkoutAround } from "./checkout";
import { isFolder, isIni, vetInventory } from "./files";
import { hostsIn, isListing, NoHostsError } from "./listing";
import { type InventoryFile, locatorOf } from "./places";
import { withRunTimeGroups } from "./run-time-groups";

export interface SourceOptions {
  readonly extraVars?: readonly string[];
  readonly limit?: string;
  readonly playbookDir?: string;
}

/** A source that is one file. Standard input can be read only once. */
export interface SourceText {
  readonly text: string;
  /** Undefined unless the text is JSON. */
  readonly json: unknown;
}

const isGroup = (value: unknown): boolean =>
  isRecord(value) && ["hosts", "children", "vars"].some((key) => key in value);

/** A YAML inventory holds groups and nothing else, or names the plugin that makes them. */
function isYamlInventory(value: Record<string, unknown>): boolean {
  const entries = Object.values(value).filter((entry) => entry !== null && JSON.stringify(entry) !== "{}");
  return typeof value.plugin === "string" || (entries.length > 0 && entries.every(isGroup));
}

function yamlIn(name: string, text: string): YamlFile {
  if (!text.startsWith("$ANSIBLE_VAULT;")) return new YamlFile(name, text);
  throw new InputError(`${name}:1: is encrypted. Pipe \`ansible-vault view\` into \`podnet import -\`.`);
}

function varsOf(file: YamlFile): Vars {
  if (isRecord(file.value)) return file.value;
  throw new InputError(`${file.name}:1: holds no variables. Give a vars file, an inventory, or its listing.`);
}

/** A folder often holds more than inventories, or only one that Ansible passes over. */
function withAdviceOnFolder(error: unknown, folder: string, files: readonly InventoryFile[]): unknown {
  if (!(error instanceof InputError) || error instanceof LimitError) return error;
  const atTop = files.map(({ name }) => name).filter((name) => relative(folder, dirname(name)) === "");
  const ini = atTop.filter((name) => name.endsWith(".ini"));
  if (error instanceof NoHostsError && ini.length > 0)
    return new InputError(
      `${folder}: Ansible finds no hosts, and skips .ini files in a folder. Give ${listWords(ini, "or")}.`,
    );
  if (error instanceof NoHostsError) return error;
  return new InputError(
    `${error.message} Ansible reads all of a folder. To have it read one inventory, give that file.`,
  );
}

async function throughAnsible(source: string, playbookDir: string | undefined): Promise<Inventory> {
  if (source === "-") {
    throw new InputError("standard input: is an inventory, which Ansible reads from files only. Give its path.");
  }
  if (playbookDir !== undefined && !(await isFolder(playbookDir))) {
    throw new InputError(`--playbook-dir: ${playbookDir} is not a folder. Check the path.`);
  }
  const files = await vetInventory(source, playbookDir);
  const isWhole = await isFolder(source);
  const list = async (...more: string[]) =>
    hostsIn(jsonIn(await listInventory([source, ...more], playbookDir, files), `the listing of ${source}`), source);
  const hosts = await list().catch((error: unknown) => {
    throw isWhole ? withAdviceOnFolder(error, source, files) : error;
  });
  return {
    hosts: await withRunTimeGroups(hosts, list),
    vars: {},
    locate: locatorOf(source, files),
    fileNames: new Set(files.map(({ name }) => basename(name))),
    checkout: await checkoutAround(isWhole ? source : dirname(source), playbookDir),
  };
}

async function read(
  source: string,
  content: SourceText | undefined,
  playbookDir: string | undefined,
): Promise<Inventory> {
  if (!content) return throughAnsible(source, playbookDir);
  const name = nameOf(source);
  const { text, json } = content;
  if (isListing(json)) return { hosts: hostsIn(json, name), vars: {}, locate: () => name };
  if (text.startsWith("#!") || isIni(name, text)) return throughAnsible(source, playbookDir);

  const file = yamlIn(name, text);
  // An INI inventory with no groups is a list of lines, which YAML reads as one text.
  const isHostList = typeof file.value === "string" && !/\.(ya?ml|json)$/.test(name);
  if (isHostList || isYamlInventory(varsOf(file))) return throughAnsible(source, playbookDir);
  if (isListing(file.value)) return { hosts: hostsIn(file.value, name), vars: {}, locate: () => name };
  return { hosts: [], vars: varsOf(file), locate: (path) => file.locate(path) };
}

function limitTo(group: string, inventory: Inventory): Inventory {
  const hosts = inventory.hosts.filter(({ groups }) => groups.has(group));
  const beyondLimit = inventory.hosts.filter(({ groups }) => !groups.has(group));
  if (hosts.length > 0) return { ...inventory, hosts, beyondLimit };
  const known = [...new Set(inventory.hosts.flatMap(({ groups }) => [...groups.keys()]))].sort();
  throw new InputError(`--limit: no host is in the group ${group}. ${suggest(group, known)}`);
}

function withVariable(vars: Vars, path: Path, value: unknown): Vars {
  const parent = path.slice(0, -1);
  const hasParent = parent.length === 0 || isRecord(valueAt(vars, parent));
  return withValueAt(hasParent ? vars : withVariable(vars, parent, {}), path, value) as Vars;
}

function overridden(
  inventory: Inventory,
  names: readonly string[],
  change: (vars: Vars) => Vars,
  locate: (path: Path) => string | false,
): Inventory {
  return {
    ...inventory,
    hosts: inventory.hosts.map((host) => ({ ...host, vars: change(host.vars) })),
    vars: change(inventory.vars),
    extraVars: new Set([...(inventory.extraVars ?? []), ...names]),
    locate: (path, host) => locate(path) || inventory.locate(path, host),
  };
}

const assignment = /(\w+(?:\.[\w-]+)*)=(?:"([^"]*)"|'([^']*)'|((?:\{\{[^{}]*\}\}|\S)*))(?:\s+|$)/gy;

/** As in Ansible, one option may hold a JSON object, or several assignments with spaces between them. */
function assignmentsIn(given: string): [path: string[], value: unknown][] {
  const json = jsonIn(given, "--extra-vars");
  if (isRecord(json)) return Object.entries(json).map(([name, value]) => [[name], value]);
  const text = given.trim();
  const found = [...text.matchAll(assignment)];
  if (text === "" || found.map(([whole]) => whole).join("") !== text) {
    throw new InputError("--extra-vars: takes name=value or @file, or JSON. Put quotes around a value with spaces.");
  }
  return found.map(([, name = "", double, single, bare]) => [name.split("."), double ?? single ?? bare]);
}

async function withExtraVars(given: string, inventory: Inventory): Promise<Inventory> {
  if (given.startsWith("@")) {
    const file = yamlIn(nameOf(given.slice(1)), await readText(given.slice(1), maxYamlBytes));
    const extra = varsOf(file);
    const locate = (path: Path) => Object.hasOwn(extra, String(path[0])) && file.locate(path);
    return overridden(inventory, Object.keys(extra), (vars) => ({ ...vars, ...extra }), locate);
  }
  return assignmentsIn(given).reduce((earlier, [steps, value]) => {
    const locate = (path: Path) => steps.every((step, depth) => step === path[depth]) && "--extra-vars";
    return overridden(earlier, steps.slice(0, 1), (vars) => withVariable(vars, steps, value), locate);
  }, inventory);
}

/** @param content Undefined for a folder. */
export async function loadInventory(
  source: string,
  content: SourceText | undefined,
  options: SourceOptions,
): Promise<Inventory> {
  let inventory = await read(source, content, options.playbookDir);
  for (const given of options.extraVars ?? []) inventory = await withExtraVars(given, inventory);
  return options.limit === undefined ? inventory : limitTo(options.limit, inventory);
}
