// Calico's objects among the manifests, in one form whichever API they were written for.
import { z } from "zod";
import { canonicalCidr } from "../../core/addresses";
import { jsonText, type Manifest, type Manifests, valuesIn } from "../../core/importer";
import { InputError } from "../../core/input-error";
import { compareText, lookUp, mapRecord, textOf, withoutUndefined } from "../../core/records";
import { valueAt } from "../../core/shape";
import { tidy } from "../../core/tidy";
import { metadataAnnotation } from "../plan/policies";
import { storedAsNumber } from "../rules/upstream/fields";
import { checkedKinds, specShapeOf, withoutBlanks } from "../rules/upstream/objects";
import { builtInTiers } from "../rules/upstream/tier";

export type Fields = Readonly<Record<string, unknown>>;

/** The group of Calico's own API and of calicoctl. Both fill defaults in, and then write to the other. */
export const apiGroup = "projectcalico.org";
export const storageGroup = "crd.projectcalico.org";

export interface Source {
  readonly manifest: Manifest;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  /** As Calico sees them. */
  readonly labels: Readonly<Record<string, string>>;
  /** The keys of those that Calico keeps inside its metadata annotation. */
  readonly hiddenAnnotations: readonly string[];
  /** What keeps it as it is, if anything does. */
  readonly controller?: string;
  readonly spec: Fields;
}

export const isPolicy = (kind: string): boolean => kind.endsWith("NetworkPolicy");

const texts = z.record(z.string(), z.unknown().transform(textOf)).nullish();

const metadataShape = z.object({
  labels: texts,
  annotations: texts,
  ownerReferences: z.array(z.object({ kind: z.string(), name: z.string() })).nullish(),
});

const objectShape = z.object({ metadata: metadataShape.nullish(), spec: z.record(z.string(), z.unknown()).nullish() });

const hiddenShape = z.object({
  metadata: z.object({ annotations: z.object({ [metadataAnnotation]: jsonText.pipe(metadataShape) }) }),
});

export const isCalicos = (key: string): boolean => /(projectcalico\.org|operator\.tigera\.io)\//.test(key);

/** What Calico's client does to a spec on its way into the datastore. */
function asStored(kind: string, spec: Fields): Fields {
  if (kind === "IPPool" && typeof spec.cidr === "string") return { ...spec, cidr: canonicalCidr(spec.cidr) };
  if (kind === "IPAMConfig") return { strictAffinity: false, autoAllocateBlocks: true, ...spec };
  if (!isPolicy(kind)) return spec;
  const types = [...(spec.ingress || !spec.egress ? ["Ingress"] : []), ...(spec.egress ? ["Egress"] : [])];
  return { types, ...spec };
}

export const asNumberOf = (value: unknown): unknown => storedAsNumber.safeParse(value).data ?? value;

function specOf(kind: string, group: string, written: Fields): Fields {
  // To Felix, an empty list is a setting: no failsafe ports, say.
  const stated =
    kind === "FelixConfiguration"
      ? Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null && value !== ""))
      : withoutBlanks(written);
  const spec = mapRecord(tidy(specShapeOf(kind), stated) as Fields, (value, field) => {
    if (/^(local)?asNumber$/i.test(field)) return value === 0 ? undefined : asNumberOf(value);
    // YAML's 100.0 arrives as text.
    return field === "order" && /^-?\d+\.\d+$/.test(textOf(value) ?? "") ? Number(value) : value;
  });
  return withoutUndefined(group === apiGroup ? asStored(kind, spec) : spec);
}

function read(manifest: Manifest, kind: string, manifests: Manifests): Source | undefined {
  const object = manifests.read(manifest, objectShape);
  if (!object) return undefined;
  const { metadata, spec } = object;
  const note = metadata?.annotations?.[metadataAnnotation];
  const hidden =
    note === undefined ? {} : manifests.read(manifest, hiddenShape)?.metadata.annotations[metadataAnnotation];
  if (!hidden) return undefined;
  const labels = withoutUndefined({ ...metadata?.labels, ...hidden.labels }) as Record<string, string>;
  const [owner] = [...(metadata?.ownerReferences ?? []), ...(hidden.ownerReferences ?? [])];
  const annotations = manifest.group === apiGroup ? metadata?.annotations : hidden.annotations;
  const isOperators = lookUp(labels, "app.kubernetes.io/managed-by") === "tigera-operator";
  return {
    manifest,
    kind,
    name: manifest.name,
    namespace: kind === "NetworkPolicy" || kind === "NetworkSet" ? manifest.namespace || "default" : undefined,
    labels,
    hiddenAnnotations: Object.keys(annotations ?? {}).filter((key) => !isCalicos(key) && !key.startsWith("kubectl.")),
    controller: isOperators ? "the Tigera operator" : owner && `the ${owner.kind} ${owner.name}`,
    spec: specOf(kind, manifest.group, spec ?? {}),
  };
}

const outerKeys = ["apiVersion", "kind", "metadata", "spec", "status"];

/** Why an object is not for a stack to take. */
function foreignFate({ manifest, kind, name, controller }: Source): string | undefined {
  // A policy whose selector has slipped out of its spec would select every pod.
  const stray = Object.keys(manifest.body).find((key) => !outerKeys.includes(key));
  if (stray) return `has ${stray} beside spec, where Calico does not read it. Check the indentation.`;
  if (controller) return `${controller} manages it, and would undo a change. Change it there.`;
  if (valueAt(manifest.body, ["metadata", "deletionTimestamp"])) return "is being deleted.";
  if (isPolicy(kind) && /^k(a|ba|c)?np\..+\./.test(name)) return "is Calico's view of one of Kubernetes' own policies.";
  if (kind === "Tier" && isBuiltIn(name)) return "is Calico's own, and cannot change.";
  if (kind.includes("Config") && name !== "default") return "only the one called default has args.";
  return undefined;
}

const isBuiltIn = (tier: string): boolean =>
  (["3.31", "3.32"] as const).some((release) => Object.hasOwn(builtInTiers(release), tier));

/** Each is checked, planned and compared, which costs far more than to read it. */
const maxValues = 200_000;

/** By kind and name, so that the order of the files does not show in the args. */
export function readSources(manifests: Manifests): Source[] {
  const ofKind = (kind: string) => [
    ...manifests.take(storageGroup, kind),
    ...manifests.take(apiGroup, kind === "IPAMConfig" ? "IPAMConfiguration" : kind),
  ];
  const taken = checkedKinds.map((kind) => ({ kind, objects: ofKind(kind) }));
  const contents = taken
    .flatMap(({ objects }) => objects)
    .map(({ body }) => [body.spec, valueAt(body, ["metadata", "labels"])]);
  if (valuesIn(contents.flat()) > maxValues)
    throw new InputError(
      "Calico's objects have more than 200,000 values, the limit. Import fewer kinds or namespaces.",
    );
  return taken.flatMap(({ kind, objects }) =>
    objects
      .flatMap((manifest) => read(manifest, kind, manifests) ?? [])
      .sort((a, b) => compareText(a.namespace ?? "", b.namespace ?? "") || compareText(a.name, b.name)),
  );
}

/** @param needsPools For a new installation, which has no operator to make its pools. */
export function withoutForeign(sources: readonly Source[], manifests: Manifests, needsPools: boolean): Source[] {
  return sources.filter((source) => {
    const fate = needsPools && source.kind === "IPPool" ? undefined : foreignFate(source);
    if (fate) manifests.leaveOut(source.manifest, fate);
    return !fate;
  });
}
