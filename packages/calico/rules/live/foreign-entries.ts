// The provider compares a patch's lists with the live ones by position. Another installer's entry between ours would
// show as a change in every preview, so the patch names it too, by its key alone, which moves it to the end.
import type { DaemonSetSpec } from "../../../core/manifests/pods";
import type { LiveDaemonSet } from "./daemon-set";
import { fieldManager, type ManagedFields } from "./objects";

type Entry = Readonly<Record<string, unknown>>;

const listKeys = {
  initContainers: "name",
  containers: "name",
  env: "name",
  volumeMounts: "mountPath",
  volumes: "name",
};

function extend(ours: Entry, live: Entry | undefined, theirs: readonly (ManagedFields | undefined)[]): Entry {
  const lists = Object.entries(listKeys).flatMap(([list, key]) => {
    const own = ours[list] as Entry[] | undefined;
    if (!own) return [];
    const found = (live?.[list] ?? []) as Entry[];
    const keyOf = (entry: Entry) => ({ [key]: entry[key] });
    const twinOf = (entry: Entry, among: Entry[]) => among.find((other) => other[key] === entry[key]);
    const fieldsOf = (entry: Entry) =>
      theirs.map((fields) => fields?.[`f:${list}`]?.[`k:${JSON.stringify(keyOf(entry))}`]).filter(Boolean);
    const foreign = found.filter((entry) => !twinOf(entry, own) && fieldsOf(entry).length > 0);
    const extended = own.map((entry) => extend(entry, twinOf(entry, found), fieldsOf(entry)));
    return [[list, [...extended, ...foreign.map(keyOf)]] as const];
  });
  return { ...ours, ...Object.fromEntries(lists) };
}

export function withForeignEntries(ours: DaemonSetSpec, { metadata, spec }: LiveDaemonSet): object {
  const theirs = (metadata?.managedFields ?? [])
    .filter(({ manager }) => manager !== fieldManager)
    .map(({ fieldsV1 }) => fieldsV1?.["f:spec"]?.["f:template"]?.["f:spec"]);
  const template = ours.template as object as Entry;
  return { ...ours, template: { ...template, spec: extend(template.spec as Entry, spec?.template.spec, theirs) } };
}
