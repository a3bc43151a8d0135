import {
  canonicalHost,
  comparableHost,
  contains,
  joinHostPort,
  parseAddress,
  parseCidr,
  specialUse,
} from "../../core/addresses";
import { mergeSsh } from "../../core/hosts";
import { duplicates, lookUp, mapRecord, sortedEntries } from "../../core/records";
import { listWords, type Path, type Report } from "../../core/report";
import { plainText } from "../../core/shape";
import type { KubenetMeshArgs } from "../args";
import type { KubenetSpec } from "../spec";
import { type Claim, claimsOf, describeClaim } from "./ranges";

/** The addresses at which a node is dialled, as far as they are known. */
export interface Endpoints {
  readonly host?: string;
  readonly bastion?: string;
  readonly endpoint?: string;
  readonly siteEndpoint?: string;
  /** No `endpoint` is given, so the host's own address will be it. */
  readonly isImplicit?: boolean;
}

export const endpointsIn = (args: KubenetMeshArgs): Record<string, Endpoints> =>
  mapRecord(args.nodes, (node) => ({
    host: plainText(node.host),
    bastion: plainText(mergeSsh(args.ssh, node.ssh).proxy?.host),
    endpoint: plainText(node.endpoint),
    siteEndpoint: plainText(node.siteEndpoint),
    isImplicit: node.endpoint === undefined && !node.behindNat,
  }));

function checkOutside(
  text: string | undefined,
  what: string,
  claims: readonly Claim[],
  path: Path,
  report: Report,
): void {
  const address = parseAddress(text);
  const claim = address && claims.find(({ cidr }) => contains(cidr, address));
  if (claim) {
    report.problem(
      path,
      `${text ?? ""} lies in ${describeClaim(claim)}, which would swallow ${what}. Narrow or move that range.`,
    );
  }
}

function checkDialable(text: string | undefined, claims: readonly Claim[], path: Path, report: Report): void {
  const address = parseAddress(text);
  const special = address && specialUse(address);
  if (special) report.problem(path, `${text ?? ""} lies in ${special}. Give an address that the other nodes can dial.`);
  checkOutside(text, "the tunnel's own packets", claims, path, report);
}

function checkDistinct(
  dialled: readonly { name: string; scope: string; host: string; port: number }[],
  key: string,
  report: Report,
): void {
  for (const [first, ...others] of duplicates(
    dialled,
    ({ scope, host, port }) => `${scope} ${comparableHost(host)} ${port}`,
  )) {
    const at = joinHostPort(canonicalHost(first.host), first.port);
    report.problem(
      ["nodes", first.name, key],
      `${at} is also where ${listWords(others.map(({ name }) => name))} would be dialled. ` +
        "Give each node an address or a port of its own, or set behindNat.",
    );
  }
}

/** A zone hands out addresses by index, so on a network that is in use it may hit another node's. */
function checkZoneAddresses(spec: KubenetSpec, known: Record<string, Endpoints>, report: Report): void {
  for (const [zone, { transferCidr, interfaces }] of sortedEntries(spec.zones)) {
    const range = report.isSound("zones", zone, "transferCidr") && parseCidr(transferCidr);
    if (!range) continue;
    for (const [name, { host, endpoint, siteEndpoint }] of sortedEntries(known)) {
      for (const text of new Set([host, endpoint, siteEndpoint])) {
        const address = parseAddress(text);
        if (!address || !contains(range, address)) continue;
        const index = Number(address.first - range.first);
        const member = Object.keys(interfaces).find((node) => lookUp(spec.nodes, node)?.index === index);
        if (member === undefined || member === name) continue;
        report.problem(
          ["zones", zone, "transferCidr"],
          `would give ${member} the address ${text ?? ""}, which ${name} has. Give the zone a network of its own.`,
        );
      }
    }
  }
}

/** Runs on the args, and again on the values that other resources and the hosts produce. */
export function checkEndpoints(spec: KubenetSpec, known: Record<string, Endpoints>, report: Report): void {
  const routed = claimsOf(spec).filter(
    ({ use, cidr, path }) => use !== "zone" && report.isSound(...path) && !specialUse(cidr),
  );
  const nodes = sortedEntries(spec.nodes).map(([name, node]) => ({ name, ...node, at: lookUp(known, name) ?? {} }));

  for (const { name, at } of nodes) {
    // A node does not route its own LAN into the mesh, so it may be logged in to there.
    const foreign = routed.filter((claim) => claim.owner !== name);
    checkOutside(at.host, "the SSH path", at.isImplicit ? routed : foreign, ["nodes", name, "host"], report);
    checkOutside(at.bastion, "the SSH path", foreign, ["nodes", name, "ssh", "proxy", "host"], report);
    checkDialable(at.endpoint, routed, ["nodes", name, "endpoint"], report);
    checkDialable(at.siteEndpoint, routed, ["nodes", name, "siteEndpoint"], report);
  }

  checkZoneAddresses(spec, known, report);

  const dialled = (name: string, host: string | undefined, port: number, scope = "") =>
    host === undefined ? [] : [{ name, scope, host, port }];
  checkDistinct(
    nodes.flatMap(({ name, at, endpointPort }) => dialled(name, at.endpoint, endpointPort)),
    "endpoint",
    report,
  );
  checkDistinct(
    nodes.flatMap(({ name, at, listenPort, site }) => dialled(name, at.siteEndpoint, listenPort, site)),
    "siteEndpoint",
    report,
  );
}
