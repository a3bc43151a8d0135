// Whether two specs mean the same to Calico. All that is not named here counts as a difference.
import { isDeepStrictEqual } from "node:util";
import { isRecord, lookUp, sortedEntries, textOf } from "../../core/records";
import { felixSpelling } from "../rules/upstream/felix";
import { withoutBlanks } from "../rules/upstream/objects";
import { withPrefixLength } from "../rules/upstream/policy-fields";
import { blockSizeOf } from "../rules/upstream/pool";
import type { Fields } from "./sources";

const inPolicy = {
  tier: "default",
  types: ["Ingress", "Egress"],
  preDNAT: false,
  doNotTrack: false,
  applyOnForward: false,
};

/** What Calico assumes for a field that a stored object lacks, where the component writes it out or leaves it out. */
const implied: Readonly<Record<string, Fields>> = {
  IPPool: {
    ipipMode: "Never",
    vxlanMode: "Never",
    natOutgoing: false,
    disabled: false,
    disableBGPExport: false,
    nodeSelector: "all()",
    allowedUses: ["Workload", "Tunnel"],
    assignmentMode: "Automatic",
  },
  BGPPeer: { sourceAddress: "UseNodeIP" },
  IPAMConfig: { maxBlocksPerHost: 0 },
  Tier: { defaultAction: "Deny" },
  NetworkPolicy: inPolicy,
  GlobalNetworkPolicy: inPolicy,
};

const netLists = ["nets", "notNets", "reservedCIDRs"];
const unorderedLists = [...netLists, "types", "names", "methods", "performanceHints", "communities"];
/** calicoctl prints these in every rule. Any other empty object may match something. */
const idleIfEmpty = ["source", "destination", "metadata"];

function meaningOf(value: unknown, field: string): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => meaningOf(item, field));
    return unorderedLists.includes(field) ? new Set(items.map((item) => JSON.stringify(item))) : items;
  }
  if (isRecord(value)) {
    const entries = sortedEntries(value)
      .map(([key, inner]) => [key, meaningOf(inner, key)])
      .filter(([, inner]) => inner !== undefined);
    return entries.length === 0 && idleIfEmpty.includes(field) ? undefined : entries;
  }
  // A port or a protocol is a number or its text.
  const text = textOf(value);
  return text !== undefined && netLists.includes(field) ? withPrefixLength(text) : text;
}

function inFull(kind: string, spec: Fields): Fields {
  if (kind === "FelixConfiguration")
    return Object.fromEntries(Object.entries(spec).map(([field, value]) => [field, felixSpelling(value, field)]));
  const whole = { ...lookUp(implied, kind), ...(withoutBlanks(spec) as Fields) };
  if (kind !== "IPPool") return whole;
  return { ...whole, blockSize: blockSizeOf({ cidr: String(whole.cidr), blockSize: Number(whole.blockSize ?? 0) }) };
}

export function differingFields(kind: string, one: Fields, other: Fields): string[] {
  const [a, b] = [inFull(kind, one), inFull(kind, other)];
  return Object.keys({ ...a, ...b }).filter(
    (field) => !isDeepStrictEqual(meaningOf(lookUp(a, field), field), meaningOf(lookUp(b, field), field)),
  );
}
