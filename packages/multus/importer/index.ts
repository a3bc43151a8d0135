// Attachments that adopt a cluster's NetworkAttachmentDefinitions, beside the Multus that it has.
import type { Importer, ImportWishes, Manifests } from "../../core/importer";
import { groupBy, isRecord, withoutUndefined } from "../../core/records";
import { listWords } from "../../core/report";
import { valueAt } from "../../core/shape";
import type { MultusAttachmentArgs, MultusAttachmentsArgs } from "../args";
import { checkMultus } from "../rules";
import { hasIdleMaster } from "../spec/meaning";
import { parseWithinLimits, pluginsIn } from "../spec/raw";
import { keyed } from "./keys";
import { type FoundDefinition, readDefinitions } from "./objects";
import { typedArgs } from "./typed";

interface Entry {
  readonly key: string;
  readonly found: FoundDefinition;
  readonly args: MultusAttachmentArgs;
  /** Why it fails the checks on its own, by the keys of the user's text. */
  readonly fault?: string;
  readonly note?: string;
}

const besideMultus = { install: false, provide: { whereabouts: false }, verify: false };

/** By key. Each problem is a line whose path starts at its attachment. */
function problemsOf(entries: readonly Pick<Entry, "key" | "args">[], { adopt }: ImportWishes): Map<string, string> {
  const attachments = Object.fromEntries(entries.map(({ key, args }) => [key, args]));
  const found = checkMultus({ ...besideMultus, adopt, attachments }).report.problems.map(({ path, message }) => {
    const [, key = "", rest] = /^attachments\.([\w-]+)(?:\.raw\.config)?\.?(.*)$/s.exec(path) ?? [];
    return { key, line: rest ? `${rest} ${message}` : `It ${message}` };
  });
  return new Map(groupBy(found, ({ key }) => key).map((own) => [own[0].key, own.map(({ line }) => line).join(" ")]));
}

function argsOf(key: string, found: FoundDefinition, network: MultusAttachmentArgs): MultusAttachmentArgs {
  const { name, namespace, labels, annotations } = found;
  return withoutUndefined({
    namespace: namespace === "default" ? undefined : namespace,
    objectName: name === key ? undefined : name,
    ...network,
    labels,
    annotations,
  });
}

function losesMaster({ config }: FoundDefinition): boolean {
  const parsed = parseWithinLimits(config);
  return isRecord(parsed) && pluginsIn(parsed).some(hasIdleMaster);
}

function entryOf(key: string, found: FoundDefinition, wishes: ImportWishes): Entry {
  const { config, resourceName } = found;
  const faultOf = (args: MultusAttachmentArgs) => problemsOf([{ key, args }], wishes).get(key);
  const args = argsOf(key, found, { raw: withoutUndefined({ config, resourceName }) });
  const fault = faultOf(args);
  // Such an attachment is typed all the same, for the day when `--set` names its node.
  const placement = fault === undefined ? {} : { nodes: { node: {} } };
  if (config === "" || (fault !== undefined && faultOf({ ...args, ...placement }))) return { key, found, args, fault };

  const cure = `If all its pods run on one node, --set 'multus.attachments.${key}.nodes.NODE={}'.`;
  const raw = { key, found, args, fault: fault && `${fault} ${cure}` };
  const typing = typedArgs(found);
  if (!typing.typed) return { ...raw, note: `stays raw, as typed args cannot state its ${listWords(typing.lacks)}.` };
  const typed = argsOf(key, found, typing.typed);
  const objection = faultOf({ ...typed, ...placement });
  if (objection) return { ...raw, note: `stays raw, because the checks of typed args are stricter: ${objection}` };
  const note = losesMaster(found) ? "has no master, since the bridge plugin reads none." : undefined;
  return { ...raw, args: typed, note };
}

/** An attachment that fails the checks does not stop the others. One that `--set` has touched is the user's to mend. */
function acceptable(all: readonly Entry[], manifests: Manifests, wishes: ImportWishes): Entry[] {
  const { given } = wishes;
  const isTouched = ({ key }: Entry) => isRecord(given.attachments) && Object.hasOwn(given.attachments, key);
  const faults = new Map(all.flatMap((entry) => (entry.fault && !isTouched(entry) ? [[entry.key, entry.fault]] : [])));
  // Only the sound ones meet, so that none goes for a clash with one that goes anyway.
  for (let known = -1; known < faults.size;) {
    known = faults.size;
    const clashes = problemsOf(
      all.filter((entry) => !isTouched(entry) && !faults.has(entry.key)),
      wishes,
    );
    for (const [key, clash] of clashes) faults.set(key, clash);
  }
  return all.filter(({ key, found }) => {
    const fault = faults.get(key);
    if (fault) manifests.leaveOut(found.manifest, `fails the checks. ${fault}`);
    return !fault;
  });
}

function tellOfEntries(entries: readonly Entry[], { assumed }: Manifests, { adopt }: ImportWishes): void {
  const keysOf = (some: readonly Entry[]) => listWords(some.map(({ key }) => key));
  for (const { key, note } of entries) if (note) assumed.push(`multus.attachments.${key}: ${note}`);
  const unplaced = entries.filter(({ found }) => found.manifest.namespace === undefined);
  if (unplaced.length > 0) {
    const cure = "For another, --set multus.attachments.KEY.namespace=NAME.";
    assumed.push(`multus.attachments: the namespace is default for ${keysOf(unplaced)}, as none is named. ${cure}`);
  }
  for (const group of adopt ? groupBy(entries, ({ found }) => found.deployer) : []) {
    const cause = `${group[0].found.deployer ?? ""} also applies ${keysOf(group)}, and would undo a change.`;
    assumed.push(`multus.attachments: ${cause} Make it let go without deleting, before you change anything.`);
  }
}

/** The objects tell nothing of Multus itself. A cluster that is taken over has it, and a new one must say. */
function settingsOf(manifests: Manifests, wishes: ImportWishes): MultusAttachmentsArgs {
  const { assumed, problems } = manifests;
  const isGiven = (...path: string[]) => valueAt(wishes.given, path) !== undefined;
  if (!wishes.adopt) {
    if (!isGiven("version") && !isGiven("install")) {
      problems.push(
        "multus.version: the objects do not tell it. Give the release to install with --set multus.version=4.3.0, " +
          "or --set multus.install=false if the cluster brings Multus.",
      );
    }
    return {};
  }
  assumed.push(
    "multus: the cluster's Multus and its plugins stay as they are, hence install: false and provide.whereabouts: false.",
  );
  if (!isGiven("verify")) {
    assumed.push(
      "multus.verify: is false, so that `up` starts no pod. To have the nodes checked, remove it, set distribution, " +
        "and give `nodes` to each attachment that is not for all of them.",
    );
  }
  return { adopt: true, ...besideMultus };
}

export const importer: Importer = {
  resources: "net-attach-def",
  draft(manifests, wishes) {
    const all = keyed(readDefinitions(manifests)).map(([key, found]) => entryOf(key, found, wishes));
    const entries = acceptable(all, manifests, wishes);
    if (entries.length === 0) return undefined;
    const settings = settingsOf(manifests, wishes);
    tellOfEntries(entries, manifests, wishes);
    return { ...settings, attachments: Object.fromEntries(entries.map(({ key, args }) => [key, args])) };
  },
};
