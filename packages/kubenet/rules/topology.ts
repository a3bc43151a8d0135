import { entryOf, lookUp, pairsOf, sortedEntries } from "../../core/records";
import { listWords, type Path, type Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import type { KubenetMeshArgs } from "../args";
import { encryptedPath, type Member, membersOf, sharedZones } from "../plan/paths";
import { type KubenetNodeSpec, type KubenetSpec, tunnelInterface } from "../spec";

/** Relays are tried with a ping whose payload size is a node's index, and this is the largest payload. */
const maxIndexWithRelays = 65507;

function findNode(spec: KubenetSpec, name: string, path: Path, report: Report): KubenetNodeSpec | undefined {
  const node = lookUp(spec.nodes, name);
  if (!node && report.isSound("nodes", name) && report.isSound(...path)) {
    report.problem(path, `${JSON.stringify(name)} is not a node. ${suggest(name, Object.keys(spec.nodes))}`);
  }
  return node;
}

function checkZones(spec: KubenetSpec, report: Report): void {
  for (const [zone, { interfaces }] of sortedEntries(spec.zones)) {
    const members = sortedEntries(interfaces);
    if (members.length < 2 && report.ok)
      report.warn(["zones", zone], "has fewer than two nodes, so it carries no traffic.");
    for (const [node, nic] of members) {
      const path = ["zones", zone, "interfaces", node];
      findNode(spec, node, path, report);
      if (["lo", tunnelInterface, spec.bridge].includes(nic)) {
        report.problem(path, `"${nic}" cannot carry a zone. Name the NIC that is on the zone's link.`);
      }
    }
  }
}

function checkRelay(spec: KubenetSpec, name: string, path: Path, report: Report, hasStandIn = false): void {
  const relay = findNode(spec, name, path, report);
  if (relay?.behindNat) report.problem(path, `"${name}" is behindNat, so nobody can dial it. Name a node that is not.`);
  else if (relay?.host.offline && !hasStandIn)
    report.warn(path, `"${name}" is offline, and so is all that it relays. Name another node.`);
}

function checkNodeRelays(
  spec: KubenetSpec,
  name: string,
  { relay, relays, behindNat }: KubenetNodeSpec,
  report: Report,
): void {
  if (relay === undefined) return;
  const key = ["nodes", name, relays ? "relays" : "relay"];
  const list = relays ?? [relay];
  const someIsOnline = list.some((one) => lookUp(spec.nodes, one)?.host.offline === false);
  for (const [position, one] of list.entries()) {
    const path = relays ? [...key, position] : key;
    if (one === name) report.problem(path, `"${one}" is the node itself. Name another.`);
    else if (list.indexOf(one) < position)
      report.problem(path, `"${one}" is in the list already. Name each relay once.`);
    else checkRelay(spec, one, path, report, someIsOnline);
  }
  if (!behindNat) report.warn(key, "is not used, as every node can dial this one. Set behindNat, or remove it.");
}

function checkRelays(args: KubenetMeshArgs, spec: KubenetSpec, report: Report): void {
  const hasStandbys = Object.values(spec.nodes).some(({ relays = [] }) => relays.length > 1);
  for (const [name, node] of sortedEntries(spec.nodes)) {
    if (node.relays && entryOf(args.nodes, name).relay !== undefined)
      report.problem(["nodes", name], "has relay and relays, which exclude each other. Keep relays, with both in it.");
    if (hasStandbys && node.behindNat && node.index > maxIndexWithRelays)
      report.problem(["nodes", name, "index"], `is too high for several relays. Use ${maxIndexWithRelays} or less.`);
    checkNodeRelays(spec, name, node, report);
  }
  for (const [name, { relay }] of sortedEntries(spec.externalPeers)) {
    const path = ["externalPeers", name];
    if (lookUp(spec.nodes, name)) report.problem(path, "has the name of a node. Rename one of them.");
    if (relay !== "") checkRelay(spec, relay, [...path, "relay"], report);
    else if (report.ok) report.problem(path, "has no node to dial, as all are behindNat. Add one that is not.");
  }
}

/** Pairs with the same fault make one problem, or a large mesh would list them by the thousand. */
function checkPairs(spec: KubenetSpec, members: readonly Member[], report: Report): void {
  const faults = new Map<string, { path: Path; pairs: string[]; cause: string }>();
  const note = (path: Path, a: Member, b: Member, cause: string): void => {
    const key = `${path.join()} ${cause}`;
    const fault = faults.get(key) ?? { path, pairs: [], cause };
    fault.pairs.push(`${a.name} and ${b.name}`);
    faults.set(key, fault);
  };
  const cure = "Give one of them a relay, or both a site";

  for (const [a, b] of pairsOf(members.filter((node) => node.behindNat || node.zones.length > 0))) {
    const zones = sharedZones(a, b);
    const [zone] = zones;
    if (zones.length > 1) {
      note(
        ["zones"],
        a,
        b,
        `share the zones ${listWords(zones)}, and a pair has one path. Take one node out of all but one.`,
      );
    } else if (encryptedPath(a, b)) {
      continue;
    } else if (zone === undefined) {
      note(["nodes"], a, b, `are both behindNat, so neither can dial the other. ${cure} or a zone.`);
    } else if (spec.zones[zone]?.fallback) {
      note(["zones", zone, "fallback"], a, b, `are both behindNat, so they have no tunnel to fall back on. ${cure}.`);
    }
  }
  for (const { path, pairs, cause } of faults.values()) {
    const [first, ...others] = pairs;
    const likewise = others.length > 0 ? ` Likewise: ${listWords(others, "and also", 4)}.` : "";
    report.problem(path, `${first ?? ""} ${cause}${likewise}`);
  }
}

/** A pair has one list, so a node's standbys are of no use towards a lower index that names a single relay. */
function checkOverruledStandbys(members: readonly Member[], report: Report): void {
  const hidden = members.filter(({ behindNat }) => behindNat);
  for (const node of hidden.filter(({ relays = [] }) => relays.length > 1)) {
    const overruling = hidden.filter((peer) => {
      const path = peer === node ? undefined : encryptedPath(node, peer);
      return path?.relay !== undefined && path.standby === undefined;
    });
    if (overruling.length === 0) continue;
    report.warn(
      ["nodes", node.name, "relays"],
      `gives no standby to its pairs with ${listWords(overruling.map(({ name }) => name))}, as the lower index's single relay ` +
        "holds for a pair. Set relays there too.",
    );
  }
}

/** Every name refers to a node, and every pair has exactly one path. */
export function checkTopology(args: KubenetMeshArgs, spec: KubenetSpec, report: Report): void {
  checkZones(spec, report);
  checkRelays(args, spec, report);
  const members = membersOf(spec);
  checkPairs(spec, members, report);
  checkOverruledStandbys(members, report);
}
