// Reads the text of an OpenSSH known_hosts file.
import { createHmac } from "node:crypto";
import { canonicalHost, comparableHost } from "./addresses";

export interface Entry {
  /** Counted from 1. */
  readonly line: number;
  /** Such as `@revoked`. */
  readonly marker?: string;
  readonly hosts: string;
  readonly type: string;
  /** As `type base64`. Undefined if it is damaged. */
  readonly key?: string;
}

export interface Match extends Entry {
  readonly byWildcard: boolean;
}

/** The key in one spelling, if it is whole: fields that each follow their length, the first being its type. */
export function canonicalKey(type = "", base64 = ""): string | undefined {
  const blob = Buffer.from(base64, "base64");
  let [end, fields] = [0, 0];
  for (; end + 4 <= blob.length; fields++) end += 4 + blob.readUInt32BE(end);
  const isWhole = fields > 1 && end === blob.length && blob.toString("latin1", 4, 4 + blob.readUInt32BE(0)) === type;
  return isWhole ? `${type} ${blob.toString("base64")}` : undefined;
}

/** Every line that is not blank or a comment. As in ssh, a damaged one does not spoil the others. */
export const parseKnownHosts = (text: string): Entry[] =>
  text.split(/\r\n?|\n/).flatMap((content, position) => {
    const words = content.trim().split(/\s+/);
    const marker = words[0]?.startsWith("@") ? words.shift() : undefined;
    const [hosts = "", type = "", base64] = words;
    if (hosts === "" || hosts.startsWith("#")) return [];
    return { line: position + 1, marker, hosts, type, key: canonicalKey(type, base64) };
  });

/** How the file writes a server. With no port, it is the one on port 22. */
export const serverName = (host: string, port?: number): string => (port === undefined ? host : `[${host}]:${port}`);

function matchesHash(hashed: string, names: readonly string[]): boolean {
  const [, , salt = "", hash] = hashed.split("|");
  return names.some((name) => createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash);
}

const hasWildcard = (pattern: string): boolean => /[*?]/.test(pattern);

function matchesPattern(pattern: string, names: readonly string[]): boolean {
  if (!hasWildcard(pattern)) {
    const [, host = pattern, port] = /^\[(.*)\]:(\d+)$/.exec(pattern) ?? [];
    return names.includes(serverName(comparableHost(host), port === undefined ? undefined : Number(port)));
  }
  const source = pattern.replace(/[^\w*?]/g, "\\$&").replaceAll("?", ".");
  const expression = new RegExp(`^${source.replace(/\*+/g, ".*")}$`, "i");
  return names.some((name) => expression.test(name));
}

/** The entries for the name that `serverName` gives. */
export function entriesFor(entries: readonly Entry[], host: string, port?: number): Match[] {
  // A hash fits one spelling only, and it may have been made from any of these.
  const spellings = new Set([host.toLowerCase(), canonicalHost(host), comparableHost(host)]);
  const names = [...spellings].map((spelling) => serverName(spelling, port));
  return entries.flatMap((entry) => {
    if (entry.hosts.startsWith("|1|")) return matchesHash(entry.hosts, names) ? { ...entry, byWildcard: false } : [];
    const matching = entry.hosts.split(",").filter((pattern) => matchesPattern(pattern.replace(/^!/, ""), names));
    if (matching.length === 0 || matching.some((pattern) => pattern.startsWith("!"))) return [];
    return { ...entry, byWildcard: matching.every(hasWildcard) };
  });
}
