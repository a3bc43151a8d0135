import { InputError } from "../../core/input-error";
import { withoutUndefined } from "../../core/records";
import { nameOf, readText } from "../files/text";
import { problemsError } from "../findings";
import { printable, type Terminal } from "../terminal";
import { importInventory, type InventoryOptions } from "./inventory";
import { importManifests, type ManifestOptions } from "./manifests";
import type { Outcome } from "./outcome";
import { toStackConfig, toTypeScript } from "./output";
import { isFolder } from "./sources/files";
import { maxListingBytes } from "./sources/listing";
import type { SourceText } from "./sources/load";
import { holdsManifests, jsonObjectsIn, manifestsIn, manifestsInFolder } from "./sources/manifests";

export interface ImportOptions extends InventoryOptions, ManifestOptions {
  readonly format: "yaml" | "ts";
  readonly project: string;
}

async function readSource(source: string): Promise<SourceText | undefined> {
  if (source !== "-" && (await isFolder(source))) return undefined;
  const text = await readText(source, maxListingBytes);
  if (source === "-" && text.trim() === "")
    throw new InputError("standard input: is empty. See whether the command before the pipe has failed.");
  if (/^(NAMESPACE +)?NAME {2,}[A-Z]/.test(text))
    throw new InputError(`${nameOf(source)}: is kubectl's table, which lacks the objects' fields. Add -o json.`);
  return { text, json: jsonObjectsIn(text, nameOf(source)) };
}

async function outcomeOf(source: string, options: ImportOptions): Promise<Outcome> {
  const name = nameOf(source);
  const read = await readSource(source);
  const found = read
    ? holdsManifests(read.text, read.json) && manifestsIn(name, read.text, read.json)
    : await manifestsInFolder(source);
  if (!found) {
    if (options.set) {
      const cure = "Give plain YAML or JSON with apiVersion and kind, or for Ansible use --extra-vars.";
      throw new InputError(`--set: is for Kubernetes objects, and ${name} has none. ${cure}`);
    }
    return importInventory(source, read, options);
  }
  const { extraVars, limit, playbookDir, kubespray } = options;
  const forAnsible = { "extra-vars": extraVars, limit, "playbook-dir": playbookDir, kubespray };
  const [option] = Object.keys(withoutUndefined(forAnsible));
  if (option)
    throw new InputError(`--${option}: is for Ansible, and ${name} has Kubernetes objects. Set args with --set.`);
  return importManifests(name, found, options);
}

export async function importSource(source: string, options: ImportOptions, terminal: Terminal): Promise<void> {
  const { imported, leftOut, assumed, warnings, problems, whyEmpty } = await outcomeOf(source, options);
  for (const [title, lines] of Object.entries({ "Not carried over": leftOut, Assumed: assumed, Warnings: warnings })) {
    if (lines.length > 0) terminal.err(printable(`${title}:\n${lines.map((line) => `  ${line}\n`).join("")}\n`));
  }
  if (problems.length > 0) throw problemsError(problems);
  if (imported.size === 0) throw new InputError(whyEmpty);
  terminal.out(options.format === "ts" ? toTypeScript(imported) : toStackConfig(imported, options.project));
}
