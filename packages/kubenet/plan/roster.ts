import { duplicates, lookUp, mapRecord, sortedEntries } from "../../core/records";
import { listWords, Report } from "../../core/report";
import { checkEndpoints } from "../rules/endpoints";
import type { KubenetSpec } from "../spec";

/** What a host says of itself in its first step. */
export interface HostReport {
  readonly publicKey: string;
  readonly defaultAddress: string;
  /** Its own addresses in the networks behind it, which the others probe. */
  readonly lanAddresses: string[];
  /** What is odd about it, but works. */
  readonly warnings: string[];
}

/** Undefined for an offline host that never ran. */
export function parseHostReport(stdout: string): HostReport | undefined {
  const line = stdout.split("\n").findLast((candidate) => candidate.startsWith("kubenet-host "));
  const [, publicKey, defaultAddress, ...lanAddresses] = line?.trim().split(/ +/) ?? [];
  const warnings = [...stdout.matchAll(/^kubenet-warning (.*)$/gm)].map(([, text = ""]) => text);
  return publicKey && defaultAddress ? { publicKey, defaultAddress, lanAddresses, warnings } : undefined;
}

export interface RosterEntry {
  readonly publicKey: string;
  readonly host?: string;
  readonly endpoint?: string;
  readonly siteEndpoint?: string;
  readonly lanAddresses?: string[];
}

/** What is only known once hosts and other resources have answered, by the name of each node and external peer. */
export type Roster = Record<string, RosterEntry>;

/** The rules of the args again, now that every value is known and before any host's network is changed. */
export function checkRoster(spec: KubenetSpec, roster: Roster): Report {
  const report = new Report();
  checkEndpoints(
    spec,
    mapRecord(roster, ({ host, endpoint, siteEndpoint }) => ({ host, endpoint, siteEndpoint })),
    report,
  );
  for (const [[name], ...others] of duplicates(sortedEntries(roster), ([, entry]) => entry.publicKey)) {
    report.problem(
      [lookUp(spec.nodes, name) ? "nodes" : "externalPeers", name],
      `has the same key as ${listWords(others.map(([other]) => other))}. ` +
        "If they are one machine, remove one. If one is a clone, change its keyVersion.",
    );
  }
  return report;
}
