import { isRecord, lookUp } from "../../core/records";
import { formatPath } from "../../core/report";
import { unknownValue } from "../../policy/inputs";
import { type Difference, startsLike } from "./differences";

/** One line of the report. */
export interface Change {
  readonly action: "add" | "remove" | "change";
  readonly text: string;
  /** How it interrupts traffic, if it may. */
  readonly interruption?: string;
}

/** The records whose entries are things with a name, by their path. */
const nouns: Record<string, string> = {
  nodes: "Node",
  zones: "Zone",
  externalPeers: "External peer",
  pools: "Pool",
  attachments: "Attachment",
  networks: "Network",
  tenants: "Tenant",
  endpointGroups: "Endpoint group",
  bgpNeighbors: "BGP neighbor",
  "bgp.peers": "BGP peer",
  "bgp.filters": "BGP filter",
};

/** Free text, which may hold a credential. A pull request has more readers than a preview. */
const withheld = ["attachments * raw", "nodeAgent env", "calicoctl url", "crds location"];

/** What best tells one entry from another. */
const telling = ["index", "cidr", "transferCidr", "subnet", "address", "asNumber", "namespace"];

function show(value: unknown): string | undefined {
  if (value === unknownValue) return "a value that is not known yet";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (typeof value === "string") return value === "" ? '""' : value;
  if (!Array.isArray(value)) return undefined;
  const items = value.map(show);
  return items.includes(undefined) ? undefined : `[${items.join(", ")}]`;
}

function detailsOf(entry: unknown): string {
  const details = telling.flatMap((key) => {
    const value = isRecord(entry) ? show(entry[key]) : undefined;
    return value === undefined ? [] : [`${key} ${value}`];
  });
  return details.length > 0 ? ` (${details.join(", ")})` : "";
}

function predicate({ path, before, after }: Difference): string {
  const [was, is] = withheld.some((pattern) => startsLike(path, pattern)) ? [] : [show(before), show(after)];
  if (before === undefined) return is === undefined ? `is added${detailsOf(after)}` : `is set to ${is}`;
  if (after === undefined) return was === undefined ? `is removed${detailsOf(before)}` : `is no longer ${was}`;
  return was === undefined || is === undefined ? "changes" : `changes from ${was} to ${is}`;
}

/** The spec groups some keys that the args do not. */
const asInArgs = (path: readonly string[]): readonly string[] =>
  path.length > 1 && (path[0] === "host" || path[0] === "multus") ? path.slice(1) : path;

function subject(path: readonly string[]): string {
  const depth = path[0] === "bgp" ? 2 : 1;
  const [noun, name] = [lookUp(nouns, path.slice(0, depth).join(".")), path[depth]];
  if (noun === undefined || name === undefined) return formatPath(asInArgs(path));
  const rest = asInArgs(path.slice(depth + 1));
  return rest.length > 0 ? `${noun} ${name}: ${formatPath(rest)}` : `${noun} ${name}`;
}

export function describe(difference: Difference, interruption: string | undefined): Change {
  const { path, before, after } = difference;
  const action = before === undefined ? "add" : after === undefined ? "remove" : "change";
  return { action, text: `${subject(path)} ${predicate(difference)}.`, interruption };
}
