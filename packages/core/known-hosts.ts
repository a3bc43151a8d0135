// Reads the text of an OpenSSH known_hosts file.
import { createHmac } from "node:crypto";
import { canonicalHost, comparableHost } from "./addresses";
import { groupBy } from "./records";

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
const parseKnownHosts = (text: string): Entry[] =>
  text.split(/\r\n?|\n/).flatMap((content, position) => {
    const words = content.trim().split(/\s+/);
    const marker = words[0]?.startsWith("@") ? words.shift() : undefined;
    const [hosts = "", type = "", base64] = words;
    if (hosts === "" || hosts.startsWith("#")) return [];
    return { line: position + 1, marker, hosts, type, key: canonicalKey(type, base64) };
  });

/** How the file writes a server. With no port, it is the one on port 22. */
export const serverName = (host: string, port?: number): string => (port === undefined ? host : `[${host}]:${port}`);

const hasWildcard = (pattern: string): boolean => /[*?]/.test(pattern);

/** Only the last `*` is ever tried again. A regular expression would try each, in exponential time. */
function fitsWildcards(pattern: string, name: string): boolean {
  let [at, position, star, resume] = [0, 0, -1, 0];
  while (position < name.length) {
    if (pattern[at] === "*") [star, resume] = [at++, position];
    else if (pattern[at] === "?" || pattern[at] === name[position]) [at, position] = [at + 1, position + 1];
    else if (star >= 0) [at, position] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(pattern.slice(at));
}

function comparableName(pattern: string): string {
  const [, host = pattern, port] = /^\[(.*)\]:(\d+)$/.exec(pattern) ?? [];
  return serverName(comparableHost(host), port === undefined ? undefined : Number(port));
}

/** One of the names, with commas between them, that start a line. */
interface Pattern {
  readonly entry: Entry;
  readonly isNegated: boolean;
  readonly byWildcard: boolean;
}

/** A file's entries by name. Only wildcards and hashes have to be tried one by one. */
export class KnownHosts {
  readonly entries: readonly Entry[];
  private readonly named = new Map<string, Pattern[]>();
  private readonly others: { pattern: Pattern; fits: (name: string) => boolean }[] = [];

  constructor(text: string) {
    this.entries = parseKnownHosts(text);
    for (const entry of this.entries) {
      if (entry.hosts.startsWith("|1|")) this.addHash(entry);
      else for (const written of new Set(entry.hosts.split(","))) this.addPattern(entry, written);
    }
  }

  private addHash(entry: Entry): void {
    const [, , salt = "", hash] = entry.hosts.split("|", 4);
    const key = Buffer.from(salt, "base64");
    this.others.push({
      pattern: { entry, isNegated: false, byWildcard: false },
      fits: (name) => createHmac("sha1", key).update(name).digest("base64") === hash,
    });
  }

  private addPattern(entry: Entry, written: string): void {
    const text = written.replace(/^!/, "").toLowerCase();
    const pattern = { entry, isNegated: written.startsWith("!"), byWildcard: hasWildcard(text) };
    if (pattern.byWildcard) {
      this.others.push({ pattern, fits: (name) => fitsWildcards(text, name) });
      return;
    }
    const name = comparableName(text);
    const namesakes = this.named.get(name);
    if (namesakes) namesakes.push(pattern);
    else this.named.set(name, [pattern]);
  }

  /** The entries for the name that `serverName` gives, in the order of their lines. */
  entriesFor(host: string, port?: number): Match[] {
    // A hash fits one spelling only, and it may have been made from any of these.
    const spellings = new Set([host.toLowerCase(), canonicalHost(host), comparableHost(host)]);
    const names = [...spellings].map((spelling) => serverName(spelling, port));
    const matching = [
      ...names.flatMap((name) => this.named.get(name) ?? []),
      ...this.others.filter(({ fits }) => names.some(fits)).map(({ pattern }) => pattern),
    ];
    return groupBy(matching, ({ entry }) => entry.line)
      .filter((patterns) => !patterns.some(({ isNegated }) => isNegated))
      .map((patterns) => ({ ...patterns[0].entry, byWildcard: patterns.every(({ byWildcard }) => byWildcard) }))
      .sort((a, b) => a.line - b.line);
  }
}
