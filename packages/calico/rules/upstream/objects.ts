// Hand-written objects. A mandatory policy judges them, so only what Calico would ignore or refuse is a problem.
import { z } from "zod";
import { dnsSubdomain } from "../../../core/fields";
import { entryOf, isRecord, lookUp, mapRecord } from "../../../core/records";
import { Report } from "../../../core/report";
import { type Change, checkShape, pathOf, withValuesAt } from "../../../core/shape";
import { bgpConfigurationShape, bgpFilterShape, checkBgpConfiguration, checkBgpFilter } from "./bgp";
import { checkFelixSettings, felixShape } from "./felix";
import { checkIpamConfig, ipamConfigShape } from "./ipam";
import { ipReservationShape, networkSetShape } from "./nets";
import { bgpPeerShape, checkBgpPeer } from "./peer";
import { checkPolicy, checkPolicyForApi, globalPolicyShape, type PolicySpec, policyShape } from "./policy";
import { checkIpPool, ipPoolShape } from "./pool";
import { tierShape } from "./tier";

/** The group and version under which Calico stores its objects in the Kubernetes API. */
export const storageApiVersion = "crd.projectcalico.org/v1";

export interface WrittenObject {
  /** `projectcalico.org` is Calico's own API, which validates. The group that it stores its objects in does not. */
  readonly group?: string;
  readonly kind?: string;
  readonly metadata?: { readonly name?: string };
  readonly spec?: unknown;
}

type Rules = (spec: never, report: Report, object: WrittenObject) => void;

function checkWrittenPolicy(policy: PolicySpec, report: Report, { group, kind }: WrittenObject): void {
  checkPolicy(policy, report);
  if (group === "projectcalico.org") checkPolicyForApi(policy, report, kind === "GlobalNetworkPolicy");
}

const kinds: Readonly<Record<string, [z.ZodType, Rules?]>> = {
  IPPool: [ipPoolShape, (spec, report) => checkIpPool(spec, report)],
  BGPPeer: [bgpPeerShape, (spec, report) => checkBgpPeer(spec, report)],
  BGPFilter: [bgpFilterShape, (spec, report) => checkBgpFilter(spec, report)],
  BGPConfiguration: [
    bgpConfigurationShape,
    (spec, report, { metadata }) => checkBgpConfiguration(spec, report, metadata?.name),
  ],
  FelixConfiguration: [felixShape, (spec, report) => checkFelixSettings(spec, report)],
  IPAMConfig: [ipamConfigShape, (spec, report) => checkIpamConfig(spec, report)],
  IPReservation: [ipReservationShape],
  NetworkPolicy: [policyShape, checkWrittenPolicy],
  GlobalNetworkPolicy: [globalPolicyShape, checkWrittenPolicy],
  NetworkSet: [networkSetShape],
  GlobalNetworkSet: [networkSetShape],
  Tier: [tierShape],
};

/** The kinds that `checkCalicoObject` has rules for. */
export const checkedKinds = Object.keys(kinds);

export const specShapeOf = (kind: string): z.ZodType => entryOf(kinds, kind)[0];

/** To Calico, a field that is null or empty is not there. Only in a protocol does it tell "" from none. */
function isBlank(field: string, value: unknown): boolean {
  if (value === "") return field !== "protocol" && field !== "notProtocol";
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([field, inner]) => !isBlank(field, inner));
  return Object.fromEntries(kept.map(([field, inner]) => [field, withoutBlanks(inner)]));
}

/** Calico reads past a field that it does not know, and a later release may know one that this library does not. */
function withoutUnknownFields(shape: z.ZodType, spec: unknown): unknown {
  const unknown = (shape.safeParse(spec).error?.issues ?? []).flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys.map((key): Change => [[...pathOf(issue), key], undefined]) : [],
  );
  return withValuesAt(spec, unknown);
}

const metadata = z.looseObject({ name: dnsSubdomain.optional() }).optional();
/** Made once, as zod compiles each shape on its first use. */
const objectShapes = mapRecord(kinds, ([spec]) => z.looseObject({ metadata, spec }));

/** An object of another kind has no findings. */
export function checkCalicoObject(written: WrittenObject): Report {
  const report = new Report();
  const [specShape, rules] = lookUp(kinds, written.kind ?? "") ?? [];
  if (!specShape) return report;
  const spec = withoutUnknownFields(specShape, withoutBlanks(written.spec ?? {}));
  const usable = checkShape(entryOf(objectShapes, written.kind ?? ""), { ...written, spec }, report);
  if (usable) rules?.(usable.spec as never, report.at("spec").withoutEchoes(), usable);
  return report;
}
