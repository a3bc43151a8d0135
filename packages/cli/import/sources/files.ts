// The files of an inventory, looked at before Ansible is: it would write an alias bomb or a huge range out.
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../../core/input-error";
import { mebibyte } from "../../../core/limits";
import { isRecord } from "../../../core/records";
import { decode, LimitError, readBytes, tooLarge } from "../../files/text";
import { maxYamlBytes, YamlFile } from "../../files/yaml";
import { HostRanges } from "./host-ranges";
import type { InventoryFile } from "./places";

export const varsFolders = ["group_vars", "host_vars"];
const maxFolderDepth = 8;
const maxEntries = 20_000;
/** Kubespray's sample has 100 KiB. */
const maxInventoryBytes = 8 * mebibyte;

export const isFolder = async (name: string): Promise<boolean> =>
  (await stat(name).catch(() => undefined))?.isDirectory() ?? false;

export const isIni = (name: string, text: string): boolean =>
  name.endsWith(".ini") || (!/\.(ya?ml|json)$/.test(name) && /^\[[^\]\s,]+\]\s*([#;].*)?$/m.test(text));

export async function filesIn(top: string): Promise<string[]> {
  const files: string[] = [];
  let entries = 0;
  async function walk(folder: string, depth: number): Promise<void> {
    const names = depth < maxFolderDepth ? await readdir(folder).catch(() => []) : [];
    if ((entries += names.length) > maxEntries)
      throw new LimitError(
        `${top}: holds more than 20,000 files and folders, the limit. Give a file, or a folder below.`,
      );
    for (const entry of names.sort()) {
      const name = path.join(folder, entry);
      const stats = entry.startsWith(".") ? undefined : await stat(name).catch(() => undefined);
      if (stats?.isDirectory()) await walk(name, depth + 1);
      else if (stats?.isFile() && /^(|\.ya?ml|\.json|\.ini)$/.test(path.extname(entry))) files.push(name);
      else if (stats?.isFile() && varsFolders.includes(path.basename(folder))) files.push(name);
    }
  }
  await walk(top, 0);
  return files;
}

function fileOf(name: string, bytes: Buffer): InventoryFile {
  const hasMark = /^(efbbbf|fffe|feff)/.test(bytes.subarray(0, 3).toString("hex"));
  const text = hasMark ? decode(bytes, name) : bytes.toString();
  if (hasMark && isIni(name, text)) {
    throw new InputError(`${name}:1: starts with a byte order mark, which Ansible misreads. Save it as plain UTF-8.`);
  }
  return { name, text, isIni: isIni(name, text) };
}

/** Whether a file is well-formed is for Ansible to say, whose parser allows more. */
function enforceLimits({ name, text, isIni }: InventoryFile, ranges: HostRanges): void {
  const mayHaveRanges = /\[\w*:\w/.test(text) && !name.split(path.sep).some((part) => varsFolders.includes(part));
  const yaml =
    !isIni && (mayHaveRanges || /\*[\w-]/.test(text)) ? new YamlFile(name, text, { lenient: true }) : undefined;
  if (!mayHaveRanges || text.startsWith("#!")) return;
  if (yaml && isRecord(yaml.value)) ranges.countYaml(yaml);
  else ranges.countIni(name, text);
}

/** The inventory's files, once they are known to be within the limits. */
export async function vetInventory(source: string, playbookDir = "."): Promise<InventoryFile[]> {
  const isWhole = await isFolder(source);
  const bases = isWhole ? [playbookDir] : [path.dirname(source), playbookDir];
  const folders = [
    ...(isWhole ? [source] : []),
    ...bases.flatMap((base) => varsFolders.map((name) => path.join(base, name))),
  ];
  const names = [...(isWhole ? [] : [source]), ...(await Promise.all(folders.map((name) => filesIn(name)))).flat()];
  const files: InventoryFile[] = [];
  let size = 0;
  for (const name of new Map(names.map((name) => [path.resolve(name), name])).values()) {
    const bytes = await readBytes(name, maxYamlBytes);
    if ((size += bytes.length) > maxInventoryBytes) throw tooLarge(`${source}, with its variables`, maxInventoryBytes);
    files.push(fileOf(name, bytes));
  }
  const ranges = new HostRanges();
  for (const file of files) enforceLimits(file, ranges);
  return files;
}
