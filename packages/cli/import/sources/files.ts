// The files of an inventory, looked at before Ansible is: it would write an alias bomb out, and it names no lines.
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../../core/input-error";
import { listWords, type Path } from "../../../core/report";
import { valueAt } from "../../../core/shape";
import { decode, readBytes } from "../../files/text";
import { maxYamlBytes, YamlFile } from "../../files/yaml";

export const varsFolders = ["group_vars", "host_vars"];
const maxFolderDepth = 8;

interface InventoryFile {
  readonly name: string;
  readonly text: string;
}

export const isFolder = async (name: string): Promise<boolean> =>
  (await stat(name).catch(() => undefined))?.isDirectory() ?? false;

export const isIni = (name: string, text: string): boolean =>
  name.endsWith(".ini") || (!/\.(ya?ml|json)$/.test(name) && /^\[[^\]\s,]+\]\s*([#;].*)?$/m.test(text));

export async function filesIn(folder: string, depth = 0): Promise<string[]> {
  const files: string[] = [];
  for (const entry of depth < maxFolderDepth ? (await readdir(folder).catch(() => [])).sort() : []) {
    const name = path.join(folder, entry);
    const stats = entry.startsWith(".") ? undefined : await stat(name).catch(() => undefined);
    if (stats?.isDirectory()) files.push(...(await filesIn(name, depth + 1)));
    else if (stats?.isFile() && /^(|\.ya?ml|\.json|\.ini)$/.test(path.extname(entry))) files.push(name);
    else if (stats?.isFile() && varsFolders.includes(path.basename(folder))) files.push(name);
  }
  return files;
}

async function vet(name: string): Promise<InventoryFile> {
  const bytes = await readBytes(name, maxYamlBytes);
  const hasMark = /^(efbbbf|fffe|feff)/.test(bytes.subarray(0, 3).toString("hex"));
  const text = hasMark ? decode(bytes, name) : bytes.toString();
  if (hasMark && isIni(name, text)) {
    throw new InputError(`${name}:1: starts with a byte order mark, which Ansible misreads. Save it as plain UTF-8.`);
  }
  // Whether it is well-formed is for Ansible to say, whose parser allows more.
  if (!isIni(name, text) && /\*[\w-]/.test(text)) new YamlFile(name, text, { lenient: true });
  return { name, text };
}

function placesOf(variable: Path, { name, text }: InventoryFile): string[] {
  const last = String(variable.findLast((step) => typeof step === "string"));
  if (!text.includes(String(variable[0])) || !text.includes(last)) return [];
  const file = isIni(name, text) ? undefined : new YamlFile(name, text, { lenient: true });
  if (file && valueAt(file.value, variable) !== undefined) return [file.locate(variable)];
  const isSetIn = (line: string) =>
    (line.replace(/#.*/, "").match(/[\w.-]+(?=["']?\s*[:=])/g) ?? []).some((key) => key === last);
  return text.split("\n").flatMap((line, position) => (isSetIn(line) ? [`${name}:${position + 1}`] : []));
}

/** Enforces the limits on each file, and returns what tells where a variable is written. */
export async function vetInventory(source: string, playbookDir = ".") {
  const isWhole = await isFolder(source);
  const bases = isWhole ? [playbookDir] : [path.dirname(source), playbookDir];
  const folders = [
    ...(isWhole ? [source] : []),
    ...bases.flatMap((base) => varsFolders.map((name) => path.join(base, name))),
  ];
  const names = [...(isWhole ? [] : [source]), ...(await Promise.all(folders.map((name) => filesIn(name)))).flat()];
  const files: InventoryFile[] = [];
  for (const name of new Map(names.map((name) => [path.resolve(name), name])).values()) files.push(await vet(name));

  const known = new Map<string, string[]>();
  return (variable: Path, host?: string): string => {
    const key = JSON.stringify(variable);
    const places = known.get(key) ?? files.flatMap((file) => placesOf(variable, file));
    known.set(key, places);
    const own = host === undefined ? [] : places.filter((place) => mentions(place, host, files));
    return listWords(own.length > 0 ? own : places, "or", 3) || source;
  };
}

/** Whether a place is in the host's own file, or on its own line. */
function mentions(place: string, host: string, files: readonly InventoryFile[]): boolean {
  const [, name = "", line] = /^(.*):(\d+)$/.exec(place) ?? [];
  if (name.split(path.sep).some((part) => part.replace(/\.(ya?ml|json)$/, "") === host)) return true;
  const text = files.find((file) => file.name === name)?.text.split("\n")[Number(line) - 1];
  return text?.trim().split(/[\s:]/)[0] === host;
}
