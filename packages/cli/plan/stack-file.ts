import { configKeys, definitionFor } from "../../components";
import type { Definition } from "../../core/definition";
import { InputError } from "../../core/input-error";
import { isRecord } from "../../core/records";
import { formatPath, listWords, type Path } from "../../core/report";
import { valueAt } from "../../core/shape";
import { configKeyFault } from "../../stack/config-keys";
import { UnclearNumber, type YamlFile } from "../files/yaml";
import { problemsError } from "../findings";

/** One component's part of a Pulumi.<stack>.yaml. */
export interface ConfiguredComponent {
  readonly definition: Definition;
  /** Where it is in the file. */
  readonly path: Path;
  readonly args: unknown;
  /** The formatted paths of its encrypted values. */
  readonly encrypted: ReadonlySet<string>;
}

export const encryptedFault = "is encrypted, so it cannot be planned here. Store it in clear, or use `pulumi preview`.";

const isEncrypted = (value: unknown): boolean =>
  isRecord(value) && typeof value.secure === "string" && Object.keys(value).length === 1;

/** A copy in which `replace` has had its say on each value. */
function mapValues(value: unknown, replace: (value: unknown, path: Path) => unknown, path: Path = []): unknown {
  const replaced = replace(value, path);
  if (replaced !== value) return replaced;
  const convert = (child: unknown, step: string | number) => mapValues(child, replace, [...path, step]);
  if (Array.isArray(value)) return value.map(convert);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, convert(child, key)]));
}

function componentAt(
  file: YamlFile,
  definition: Definition,
  path: Path,
  written: object,
  problems: string[],
): ConfiguredComponent {
  const encrypted = new Set<string>();
  const args = mapValues(written, (value, inner) => {
    if (value instanceof UnclearNumber) {
      const fault =
        "is a number that Pulumi may read as another: 010 is 8, and 1.10 is 1.1. Write it plainly, or quote it.";
      problems.push(`${file.locate([...path, ...inner])}: ${formatPath([definition.configKey, ...inner])}: ${fault}`);
      return value.source;
    }
    if (!isEncrypted(value)) return value;
    // It is checked like a value that another resource has yet to produce.
    encrypted.add(formatPath(inner));
    return Promise.resolve();
  });
  return { definition, path, args, encrypted };
}

/** `pulumi config set mesh '{…}'` stores JSON text. */
function objectIn(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return undefined;
  }
}

/** The components that the ready stack would make from this file, in its order. */
export function componentsIn(file: YamlFile, project: string): ConfiguredComponent[] {
  const config = valueAt(file.value, ["config"]);
  const found = new Map<string, ConfiguredComponent>();
  const problems: string[] = [];
  for (const [written, value] of Object.entries(isRecord(config) ? config : {})) {
    const path = ["config", written];
    const refuse = (fault: string) => problems.push(`${file.locate(path)}: ${written} ${fault}`);
    const qualified = written.includes(":") ? written : `${project}:${written}`;
    const fault = configKeyFault(qualified, project);
    const key = qualified.slice(qualified.indexOf(":") + 1);
    const args = objectIn(value);
    if (fault) refuse(qualified.startsWith(`${project}:`) ? fault : `${fault} For another project, use --project.`);
    else if (!configKeys.includes(key)) continue;
    else if (found.has(key)) refuse(`is also set at ${file.locate(found.get(key)?.path ?? [])}. Keep one.`);
    else if (isEncrypted(args)) refuse(encryptedFault);
    else if (!isRecord(args)) refuse("must hold an object: the component's args.");
    else found.set(key, componentAt(file, definitionFor(key), path, args, problems));
  }
  if (problems.length > 0) throw problemsError(problems);
  if (found.size > 0) return configKeys.flatMap((key) => found.get(key) ?? []);
  const keys = listWords(
    configKeys.map((key) => `${project}:${key}`),
    "or",
  );
  throw new InputError(`${file.locate(["config"])}: no component is configured. Set ${keys} under config.`);
}
