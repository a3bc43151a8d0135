// Compares a policy, tier, network set or reservation that is to be adopted with the live one.
import { isDeepStrictEqual } from "node:util";
import { isRecord, lookUp, mapRecord, textOf, withoutUndefined } from "../../../core/records";
import { listWords, type Report } from "../../../core/report";
import { type CalicoEntryPlan, metadataAnnotation } from "../../plan/policies";
import { withPrefixLength } from "../upstream/policy-fields";
import { defaultTier } from "../upstream/tier";
import { fieldManager, isTakenOver, type LiveObject } from "./objects";

type Fields = Readonly<Record<string, unknown>>;

const impliedInPolicy = { tier: "default", types: ["Ingress", "Egress"] };

/** What Felix assumes for a field that an object lacks, by kind. */
const implied: Readonly<Record<string, object>> = {
  NetworkPolicy: impliedInPolicy,
  GlobalNetworkPolicy: impliedInPolicy,
  // One without an order comes last, and not where the args would put it.
  Tier: { defaultAction: defaultTier.defaultAction },
};

/** One spelling for all that mean the same. Only the order of rules matters, and what is empty is undefined. */
function meaningOf(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(meaningOf);
    if (items.length === 0) return undefined;
    return value.some(isRecord) ? items : [...new Set(items)].sort();
  }
  if (isRecord(value)) {
    const fields = withoutUndefined(mapRecord(value, meaningOf));
    return Object.keys(fields).length > 0 ? fields : undefined;
  }
  const text = value === false ? undefined : textOf(value);
  return text ? withPrefixLength(text) : undefined;
}

function differingFields(kind: string, wanted: Fields, live: Fields): string[] {
  const [was, is] = [{ ...lookUp(implied, kind), ...live }, wanted].map((spec: Fields): Fields => ({
    ...spec,
    selector: spec.selector === "all()" ? "" : spec.selector,
  }));
  return Object.keys({ ...was, ...is }).filter(
    (field) => !isDeepStrictEqual(meaningOf(was?.[field]), meaningOf(is?.[field])),
  );
}

/** A patch cannot remove a field that another manager holds too, nor such an entry of a list that is merged. */
function lastingParts(wanted: Fields, { metadata, spec }: LiveObject<Fields>): string[] {
  const held = (metadata?.managedFields ?? [])
    .filter(({ manager }) => manager !== fieldManager)
    .flatMap(({ fieldsV1 }) => Object.entries(fieldsV1?.["f:spec"] ?? {}));
  const parts = held.flatMap(([key, entries = {}]) => {
    const field = key.slice("f:".length);
    if (wanted[field] === undefined) return meaningOf(spec?.[field]) === undefined ? [] : [field];
    const kept = [meaningOf(wanted[field])].flat();
    return Object.keys(entries)
      .filter((entry) => entry.startsWith('v:"'))
      .map((entry) => JSON.parse(entry.slice("v:".length)) as string)
      .filter((entry) => !kept.includes(meaningOf(entry)))
      .map((entry) => `${entry} in ${field}`);
  });
  return [...new Set(parts)];
}

function hiddenLabels({ metadata }: LiveObject<unknown>): [string, unknown][] {
  const hidden: unknown = JSON.parse(metadata?.annotations?.[metadataAnnotation] ?? "{}");
  return isRecord(hidden) && isRecord(hidden.labels) ? Object.entries(hidden.labels) : [];
}

/** A patch previews as a create, with no diff. So the take-over itself must change nothing. */
export function checkAdoptedEntry(object: CalicoEntryPlan<object>, live: LiveObject<Fields>, report: Report): void {
  const { kind, name, path, labels } = object;
  const wanted: Fields = { ...object.spec };
  if (isTakenOver(live)) {
    const lasting = lastingParts(wanted, live);
    if (lasting.length === 0) return;
    const cause = `leaves out ${listWords(lasting)}, which another tool has set on the ${kind} ${name} and would stay.`;
    report.problem(path, `${cause} Remove that with kubectl edit first.`);
    return;
  }
  const lost = kind.endsWith("Set") ? hiddenLabels(live).filter(([key, value]) => lookUp(labels, key) !== value) : [];
  const fields = [...differingFields(kind, wanted, live.spec ?? {}), ...lost.map(([key]) => `the label ${key}`)];
  if (fields.length === 0) return;
  const cure =
    kind === "Tier" && live.spec?.order === undefined
      ? "It has no order, so it comes last. Give it one with kubectl edit first."
      : "Take it over as it is, and change it in a later `up`.";
  report.problem(path, `differs from the live ${kind} ${name} in ${listWords(fields)}. ${cure}`);
}
