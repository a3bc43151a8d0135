// Chooses the one host key that a connection is pinned to, from `hostKey` and `ssh.knownHosts`.
import { textRule } from "./fields";
import { canonicalKey, type Entry, KnownHosts, type Match, serverName } from "./known-hosts";
import { mebibyte } from "./limits";
import { listWords } from "./report";

/** A node or a bastion, with every value known. */
export interface Server {
  readonly host: string;
  readonly port?: number;
  readonly hostKey?: string;
}

/** It has a key or a problem. The messages are about the server's `host`. */
export interface Pin {
  readonly hostKey?: string;
  readonly problem?: string;
  readonly warning?: string;
}

// All nodes share a file, and a look-up among hashed names costs an HMAC for each line.
const files = new Map<string, { known: KnownHosts; matches: Map<string, Match[]> }>();

function fileOf(text: string) {
  const file = files.get(text) ?? { known: new KnownHosts(text), matches: new Map<string, Match[]>() };
  files.set(text, file);
  return file;
}

function lookUp(text: string, host: string, port?: number): Match[] {
  const { known, matches } = fileOf(text);
  const name = serverName(host, port);
  const found = matches.get(name) ?? known.entriesFor(host, port);
  matches.set(name, found);
  return found;
}

/** That is 30,000 hashed Ed25519 keys, or 7,000 of RSA. */
const maxLength = 4 * mebibyte;

export const knownHostsRule = textRule((text) => {
  if (text.length > maxLength)
    return "is larger than 4 MiB, the limit. Keep the lines of these hosts, which `ssh-keygen -F HOST` prints.";
  if (text.includes("\0")) return "has NUL bytes, as a file in UTF-16 does. Save it as UTF-8.";
  const { entries } = fileOf(text).known;
  if (entries.length === 0 || entries.some(({ key }) => key)) return undefined;
  return "has no line like `HOST ssh-ed25519 AAAA…`. Give the contents of a known_hosts file, not its path.";
});

/** The best first. The command provider offers only the algorithm of the key's own name, and RSA's means SHA-1. */
const keyTypes = ["ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa"];

/** Lower is better: anything before RSA, then a line that names the host before a wildcard, then by type. */
const rankOf = ({ type, byWildcard }: Match): number =>
  (type === "ssh-rsa" ? 100 : 0) + (byWildcard ? 10 : 0) + keyTypes.indexOf(type);

const linesOf = (entries: readonly Entry[]): string =>
  `line${entries.length > 1 ? "s" : ""} ${listWords(entries.map(({ line }) => String(line)))}`;

const isPlainKey = ({ marker, key, type }: Entry): boolean => !marker && key !== undefined && keyTypes.includes(type);

/** Why these entries, which are all that there is for the server, pin nothing. */
function lackOf(found: readonly Entry[], name: string): string {
  const only = (what: string, entries: readonly Entry[]) =>
    entries.length > 0 ? `has for ${name} only ${what} (${linesOf(entries)})` : undefined;
  const keys = found.filter(({ marker }) => !marker);
  const authorities = found.filter(({ marker }) => marker === "@cert-authority");
  return (
    only("a key that is @revoked", keys.filter(isPlainKey)) ??
    only("a key that is damaged, or is not Ed25519, ECDSA or RSA", keys) ??
    only("a @cert-authority, and the command provider cannot check certificates", authorities) ??
    `has no key for ${name}`
  );
}

function choose(usable: readonly Match[], name: string): Pin {
  const bestRank = usable.reduce((least, entry) => Math.min(least, rankOf(entry)), Infinity);
  const best = usable.filter((entry) => rankOf(entry) === bestRank);
  // ssh adds a new key at the end.
  const { key: hostKey, type } = best.reduce((_, later) => later);
  if (best.some(({ key }) => key !== hostKey)) {
    const fault = `ssh.knownHosts has different ${type} keys for ${name} (${linesOf(best)}), and only the last is pinned.`;
    return { hostKey, warning: `${fault} Remove the stale ones, or set hostKey.` };
  }
  if (type !== "ssh-rsa") return { hostKey };
  const fault = `ssh.knownHosts has only an RSA key for ${name}. The command provider checks that with SHA-1, which OpenSSH 8.8 and later refuse.`;
  return { hostKey, warning: `${fault} Add the host's Ed25519 or ECDSA key.` };
}

/** @param isSecret Keeps the server's address out of the messages. */
export function pinOf(knownHosts: string, { host, port = 22, hostKey }: Server, isSecret = false): Pin {
  const [bare, withPort] = [lookUp(knownHosts, host), lookUp(knownHosts, host, port)];
  const name = isSecret ? "this host" : serverName(host, port === 22 ? undefined : port);
  const revocations = [...bare, ...withPort].filter(({ marker, key }) => marker === "@revoked" && key);
  const revokedKeys = new Set(revocations.map(({ key }) => key));

  if (hostKey !== undefined) {
    const given = canonicalKey(...hostKey.trim().split(" "));
    const revoked = revocations.find(({ key }) => key === given);
    if (!revoked) return { hostKey };
    return { problem: `its hostKey is @revoked in ssh.knownHosts (${linesOf([revoked])}). Give the host's new key.` };
  }

  // Like ssh, take the bare name where the file knows nothing of another port. A pattern such as `*` fits both names.
  const fallsBack = port !== 22 && withPort.every(({ marker }) => marker);
  const onDefaultPort = () => [...bare, ...withPort.filter(({ byWildcard }) => !byWildcard)];
  const found = port === 22 ? onDefaultPort() : fallsBack ? [...withPort, ...bare] : withPort;
  const usable = found.filter((entry) => isPlainKey(entry) && !revokedKeys.has(entry.key));
  if (usable.length === 0) {
    const scan = isSecret ? "ssh-keyscan" : `ssh-keyscan ${port === 22 ? "" : `-p ${port} `}${host}`;
    const distinct = [...new Map(found.map((entry) => [entry.line, entry])).values()];
    const cure = `Add the host's own key, as \`${scan}\` prints it, or set hostKey.`;
    return { problem: `ssh.knownHosts ${lackOf(distinct, name)}. ${cure}` };
  }
  const pin = choose(usable, name);
  const guess = `ssh.knownHosts has no key for ${name}, so the one for port 22 is pinned. Add a line for this port.`;
  return fallsBack ? { warning: guess, ...pin } : pin;
}
