// Has each component draft its args from Kubernetes objects.
import { configKeys, definitions } from "../../components";
import { type Importer, type ImportWishes, type Manifest, Manifests } from "../../core/importer";
import { InputError } from "../../core/input-error";
import { groupBy, isRecord, lookUp } from "../../core/records";
import { listWords } from "../../core/report";
import { suggest } from "../../core/suggest";
import { checkWritten } from "../check";
import { parsePath } from "../findings";
import { describeFinding, type Outcome } from "./outcome";
import type { FoundManifests } from "./sources/manifests";

export interface ManifestOptions extends Omit<ImportWishes, "given"> {
  readonly set?: readonly string[];
}

type Tree = Record<string, unknown>;

function merged(base: unknown, over: unknown): unknown {
  if (!isRecord(base) || !isRecord(over)) return over ?? base;
  const keys = new Set([...Object.keys(base), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, merged(lookUp(base, key), lookUp(over, key))]));
}

/** By config key. A name with dots is written as in messages: `mesh.nodes["a.example"].host`. */
function givenArgs(assignments: readonly string[]): Tree {
  const trees = assignments.map((assignment) => {
    const [, name = "", value] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
    const [key = "", ...steps] = parsePath(name).map(String);
    if (steps.length === 0) throw new InputError("--set: takes an arg and its value, as in mesh.ssh.user=admin.");
    if (!configKeys.some((known) => known === key))
      throw new InputError(`--set: ${key} is no component. ${suggest(key, configKeys)}`);
    return [key, ...steps].reduceRight<unknown>((inner, step) => ({ [step]: inner }), value);
  });
  return trees.reduce(merged, {}) as Tree;
}

/** One line for each kind, since a listing may have thousands of objects. */
function unreadLines({ rest }: Manifests): string[] {
  const typeOf = ({ group, kind }: Manifest) => (group ? `${kind}.${group}` : kind);
  return groupBy(rest, typeOf).map(
    (objects) => `${typeOf(objects[0])} ${listWords(objects.map(({ name }) => name))}: no arg stands for it.`,
  );
}

export async function importManifests(
  name: string,
  found: FoundManifests,
  { adopt, rollout, set = [] }: ManifestOptions,
): Promise<Outcome> {
  const manifests = new Manifests(found.manifests);
  const given = givenArgs(set);
  const importers: Importer[] = [];
  const imported = new Map<string, unknown>();
  const [warnings, problems, idleSettings]: [string[], string[], string[]] = [[], [], []];
  for (const definition of definitions()) {
    const { configKey: key } = definition;
    const importer = await definition.loadImporter?.();
    if (importer) importers.push(importer);
    const own = lookUp(given, key) as Tree | undefined;
    const draft = importer?.draft(manifests, { adopt, rollout, given: own ?? {} });
    // The checks would only echo what is wrong with the objects.
    if (manifests.problems.length > 0) continue;
    if (!draft) {
      if (own) idleSettings.push(`--set: the objects make no ${key}. Remove its settings.`);
      continue;
    }
    const { args, report } = checkWritten(definition, merged(draft, own));
    warnings.push(...report.warnings.map((finding) => describeFinding(key, finding)));
    problems.push(...report.problems.map((finding) => describeFinding(key, finding)));
    imported.set(key, args);
  }
  const otherFiles = found.otherFiles.map((file) => `${file}: holds no Kubernetes objects.`);
  const resources = importers.map((importer) => importer.resources).join();
  // Without any result, the cause lies in the objects and not in the options.
  if (imported.size > 0) problems.push(...idleSettings);
  const cure =
    manifests.leftOut.length > 0
      ? 'The list "Not carried over" says why.'
      : `Give what \`kubectl get ${resources} -A -o json\` prints.`;
  return {
    imported,
    leftOut: [...manifests.leftOut, ...unreadLines(manifests), ...otherFiles],
    assumed: [...found.assumed, ...manifests.assumed],
    warnings,
    problems: [...manifests.problems, ...problems],
    whyEmpty: `${name}: has no object that becomes args. ${cure}`,
  };
}
