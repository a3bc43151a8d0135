import { sortedEntries } from "../../core/records";
import type { KubenetNodeSpec, KubenetSpec } from "../spec";

/** The ways in which two nodes reach each other. */
export const KubenetVia = { Tunnel: "tunnel", Zone: "zone", Relay: "relay" } as const;
export type KubenetVia = (typeof KubenetVia)[keyof typeof KubenetVia];

/** How two nodes reach each other. It is the same in both directions. */
export interface KubenetPath {
  readonly via: KubenetVia;
  /** For `zone`: its name. */
  readonly zone?: string;
  /** For `zone`: the path that the pair takes while the link is dead, if the zone falls back. */
  readonly fallback?: KubenetPath;
  /** For `relay`: the node that forwards. */
  readonly relay?: string;
  /** For `relay`: the nodes that take its place while it is dead, in order of preference. */
  readonly standby?: string[];
  /** For `tunnel`: the site whose private endpoints it uses. */
  readonly site?: string;
}

/** A node, and the zones that it is in. */
export interface Member extends KubenetNodeSpec {
  readonly name: string;
  readonly zones: readonly string[];
}

export function membersOf(spec: KubenetSpec): Member[] {
  const zonesByNode = new Map<string, string[]>();
  for (const [zone, { interfaces }] of sortedEntries(spec.zones)) {
    for (const node of Object.keys(interfaces)) zonesByNode.set(node, [...(zonesByNode.get(node) ?? []), zone]);
  }
  return sortedEntries(spec.nodes).map(([name, node]) => ({ ...node, name, zones: zonesByNode.get(name) ?? [] }));
}

export const sharedZones = (a: Member, b: Member): string[] => a.zones.filter((zone) => b.zones.includes(zone));

const plainTunnel: KubenetPath = Object.freeze({ via: KubenetVia.Tunnel });

/** The pair's path over WireGuard, if it has one. */
export function encryptedPath(a: Member, b: Member): KubenetPath | undefined {
  if (a.site !== undefined && a.site === b.site) return { via: KubenetVia.Tunnel, site: a.site };
  if (!a.behindNat || !b.behindNat) return plainTunnel;
  // Both ends must choose alike. The index decides, so that a rename moves no traffic.
  const { relay, relays = [] } = (a.index < b.index ? [a, b] : [b, a]).find((end) => end.relay !== undefined) ?? {};
  if (relay === undefined) return undefined;
  return { via: KubenetVia.Relay, relay, ...(relays.length > 1 && { standby: relays.slice(1) }) };
}

export function pathBetween(spec: KubenetSpec, a: Member, b: Member): KubenetPath | undefined {
  const zone = a.zones.find((name) => b.zones.includes(name));
  if (zone === undefined) return encryptedPath(a, b);
  const fallback = spec.zones[zone]?.fallback ? encryptedPath(a, b) : undefined;
  return { via: KubenetVia.Zone, zone, ...(fallback && { fallback }) };
}

/** The part of a path that WireGuard carries, always or while the zone is down. */
export const encryptedPart = (path: KubenetPath): KubenetPath | undefined =>
  path.via === KubenetVia.Zone ? path.fallback : path;
