import type { Renames } from "../../core/insights/effects";
import { hostOf, type Instance } from "../../core/insights/instance";
import { maskedValue } from "../../core/insights/unknown";
import { lookUp, mapRecord, sortedEntries } from "../../core/records";
import type { KubenetSpec } from "../spec";

type Mesh = Instance<KubenetSpec>;

/** The new name of each node that keeps its machine and its index. */
function newNames(before: Mesh, after: Mesh): Map<string, string> {
  const added = sortedEntries(after.spec.nodes).filter(([name]) => !lookUp(before.spec.nodes, name));
  return new Map(
    sortedEntries(before.spec.nodes).flatMap(([old, { index }]) => {
      const host = lookUp(after.spec.nodes, old) ? undefined : hostOf(before, old);
      const [name] = added.find(([one, node]) => node.index === index && hostOf(after, one) === host) ?? [];
      return host !== undefined && host !== maskedValue && name !== undefined ? [[old, name] as const] : [];
    }),
  );
}

function renamed(mesh: Mesh, names: ReadonlyMap<string, string>): Mesh {
  const newName = (name: string): string => names.get(name) ?? name;
  const rekey = <T>(record: Record<string, T>) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [newName(name), value]));
  const rerouted = <T extends { relay?: string; relays?: string[] }>(one: T): T => ({
    ...one,
    ...(one.relay !== undefined && { relay: newName(one.relay) }),
    ...(one.relays && { relays: one.relays.map(newName) }),
  });
  const spec: KubenetSpec = {
    ...mesh.spec,
    nodes: rekey(mapRecord(mesh.spec.nodes, rerouted)),
    zones: mapRecord(mesh.spec.zones, (zone) => ({ ...zone, interfaces: rekey(zone.interfaces) })),
    externalPeers: mapRecord(mesh.spec.externalPeers, rerouted),
  };
  return { ...mesh, spec, endpoints: rekey(mesh.endpoints) };
}

export function renames(before: Mesh, after: Mesh): Renames<KubenetSpec> {
  const names = newNames(before, after);
  return { names, before: renamed(before, names) };
}
