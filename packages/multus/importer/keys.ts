import { dnsLabel } from "../../core/fields";
import { compareText, duplicates } from "../../core/records";

interface Named {
  readonly name: string;
  readonly namespace: string;
}

const maxKeyLength = 63;

function asLabel(text: string, suffix = ""): string {
  const plain = text.toLowerCase().replace(/[^a-z0-9]/g, "-");
  return (plain.slice(0, maxKeyLength - suffix.length).replace(/^-+|-+$/g, "") || "attachment") + suffix;
}

/** A key for each object, whatever their order: its name, unless that is no DNS label or is in two namespaces. */
export function keyed<Entry extends Named>(objects: readonly Entry[]): [key: string, object: Entry][] {
  const shared = new Set(duplicates(objects, ({ name }) => name).map(([{ name }]) => name));
  const keepsName = ({ name }: Named) => !shared.has(name) && dnsLabel.safeParse(name).success;
  const taken = new Set(objects.filter(keepsName).map(({ name }) => name));
  const lastNumbers = new Map<string, number>();

  function newKey({ name, namespace }: Named): string {
    const stem = asLabel(shared.has(name) ? `${namespace}-${name}` : name);
    let [key, number] = [stem, lastNumbers.get(stem) ?? 1];
    while (taken.has(key)) key = asLabel(stem, `-${++number}`);
    lastNumbers.set(stem, number);
    taken.add(key);
    return key;
  }

  return objects
    .toSorted((a, b) => compareText(a.name, b.name) || compareText(a.namespace, b.namespace))
    .map((object) => [keepsName(object) ? object.name : newKey(object), object]);
}
