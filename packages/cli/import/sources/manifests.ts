// Reads Kubernetes objects: one, a List, several YAML documents, JSON, or a folder of such files.
import path from "node:path";
import { decodeText } from "../../../core/encoding";
import { type Manifest, valuesIn } from "../../../core/importer";
import { InputError } from "../../../core/input-error";
import { isRecord, textOf } from "../../../core/records";
import type { Path } from "../../../core/report";
import { jsonIn } from "../../files/json";
import { decode, LimitError, mebibyte, readBytes, tooLarge } from "../../files/text";
import { kubectlYaml } from "../../files/kubectl-yaml";
import { maxYamlBytes } from "../../files/yaml";
import { filesIn, varsFolders } from "./files";

/** kubectl prints up to 30 KiB of JSON for a Node. */
const maxFolderBytes = 32 * mebibyte;
const maxFolderValues = 2_000_000;
/** Twice the Nodes of the largest cluster that Kubernetes supports. */
const maxObjects = 10_000;

export interface FoundManifests {
  readonly manifests: Manifest[];
  /** The files of a folder that hold something else. */
  readonly otherFiles: string[];
  /** The keys that a YAML file repeats. */
  readonly assumed: string[];
}

const isObject = (value: unknown): value is Record<string, unknown> & { kind: string } =>
  isRecord(value) && typeof value.kind === "string";

const startsAsJsonObject = (text: string): boolean => /^\s*\{\s*"(apiVersion|kind)"\s*:/.test(text);

/** Whether `apiVersion` and `kind` are keys at the top, which they are in no inventory. Broken JSON counts too. */
export function holdsManifests(text: string, json: unknown): boolean {
  if (json !== undefined) return [json].flat().some((value) => isObject(value) && "apiVersion" in value);
  const [, indent = "", dash = ""] = /^( {0,64})(?!---)(- {1,64})?[^\s#%]/m.exec(text) ?? [];
  // calicoctl also takes a plain list of objects.
  const start = dash ? `${indent}[- ] {${dash.length - 1}}` : indent;
  const hasKey = (key: string) => new RegExp(`^${start}["']?${key}["']? *:`, "m").test(text);
  return (hasKey("apiVersion") && hasKey("kind")) || startsAsJsonObject(text);
}

/** As `jsonIn`, but Kubernetes objects may also follow one another, as those of jq or of two kubectl commands do. */
export function jsonObjectsIn(text: string, name: string): unknown {
  const whole = jsonIn(text, name);
  if (whole !== undefined || !startsAsJsonObject(text)) return whole;
  // No JSON string has a line break, so this matches only between two objects.
  return jsonIn(`[${text.replace(/\}[ \t]*\n\s*(?=\{)/g, "},")}]`, name);
}

/** The items of a list such as NodeList leave their own kind out. */
function objectsIn(value: unknown, at: Path, locate: (path: Path) => string, list?: Manifest): Manifest[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item, position) => objectsIn(item, [...at, position], locate, list));
  const body = isRecord(value) && list && list.kind !== "List" ? { ...typeOfItems(list), ...value } : value;
  if (!isObject(body)) throw new InputError(`${locate(at)}: has an entry with no kind. Give what kubectl prints.`);
  const metadata = isRecord(body.metadata) ? body.metadata : {};
  const manifest: Manifest = {
    group: /^(.*)\//.exec(textOf(body.apiVersion) ?? "")?.[1] ?? "",
    kind: body.kind,
    name: textOf(metadata.name) ?? "",
    namespace: textOf(metadata.namespace),
    body,
    place: locate(at),
  };
  if (!body.kind.endsWith("List") || !("items" in body)) return [manifest];
  const items: unknown[] = Array.isArray(body.items) ? body.items : [body.items];
  return items.flatMap((item, position) => objectsIn(item, [...at, "items", position], locate, manifest));
}

const typeOfItems = ({ body, kind }: Manifest) => ({ apiVersion: body.apiVersion, kind: kind.replace(/List$/, "") });

function refuseTooMany(name: string, manifests: readonly Manifest[]): void {
  if (manifests.length > maxObjects)
    throw new LimitError(`${name}: has more than 10,000 objects, the limit. Import fewer kinds or namespaces.`);
}

function parse(name: string, text: string, json: unknown): Omit<FoundManifests, "otherFiles"> {
  if (json !== undefined) return { manifests: objectsIn(json, [], () => name), assumed: [] };
  if (Buffer.byteLength(text) > maxYamlBytes) {
    if (/^\s*\{/.test(text))
      throw new InputError(`${name}: is not valid JSON. Give the whole of one kubectl command's output.`);
    throw new LimitError(`${name}: is larger than 1 MiB, the limit for YAML. Have kubectl print it with -o json.`);
  }
  const file = kubectlYaml(name, text);
  return { manifests: objectsIn(file.value, [], (at) => file.locate(at)), assumed: file.overruled };
}

/** @param json What the text means as JSON, if it is. That parser is the faster by far, but knows no lines. */
export function manifestsIn(name: string, text: string, json: unknown): FoundManifests {
  const found = parse(name, text, json);
  refuseTooMany(name, found.manifests);
  return { ...found, otherFiles: [] };
}

/** Undefined for a folder that is Ansible's to read. */
export async function manifestsInFolder(folder: string): Promise<FoundManifests | undefined> {
  const names = await filesIn(folder);
  if (names.some((name) => varsFolders.includes(path.relative(folder, name).split(path.sep)[0] ?? "")))
    return undefined;
  const files: Parameters<typeof parse>[] = [];
  const otherFiles: string[] = [];
  const isAtTop = (name: string) => path.dirname(path.relative(folder, name)) === ".";
  let [size, values] = [0, 0];
  for (const name of [...names.filter(isAtTop), ...names.filter((name) => !isAtTop(name))]) {
    // Ansible takes each file at the top for an inventory, and a folder below may hold anything.
    if (!isAtTop(name) && files.length === 0 && otherFiles[0] && isAtTop(otherFiles[0])) return undefined;
    const bytes = await readBytes(name, maxFolderBytes);
    if ((size += bytes.length) > maxFolderBytes) throw tooLarge(folder, maxFolderBytes);
    const guess = /\.(ya?ml|json)$/.test(name) ? decodeText(bytes, { fatal: false }) : "";
    const json = jsonObjectsIn(guess, name);
    if (!holdsManifests(guess, json)) otherFiles.push(name);
    else if ((values += valuesIn(json)) <= maxFolderValues) files.push([name, decode(bytes, name), json]);
    else throw new LimitError(`${folder}: has more than 2 million values, the limit. Import fewer files.`);
  }
  // YAML is slow to parse, so that comes only once the whole is known to be within the limits.
  const manifests: Manifest[] = [];
  const assumed: string[][] = [];
  for (const file of files) {
    const found = manifestsIn(...file);
    manifests.push(...found.manifests);
    assumed.push(found.assumed);
    refuseTooMany(folder, manifests);
  }
  return manifests.length > 0 ? { manifests, otherFiles, assumed: assumed.flat() } : undefined;
}
