// Reads NetworkAttachmentDefinitions, and tells what of their metadata is the user's.
import { z } from "zod";
import type { Manifest, Manifests } from "../../core/importer";
import { lookUp, withoutUndefined } from "../../core/records";
import type { MultusAttachmentArgs } from "../args";
import { partOfMultus } from "../manifests/attachment";
import { attachmentKind } from "../manifests/multus";
import type { Original } from "./typed";
import { resourceNameKey } from "../spec/names";

const marks = z.record(z.string(), z.string()).nullish();

const definitionShape = z.object({
  metadata: z.object({
    name: z.string(),
    labels: marks,
    annotations: marks,
    deletionTimestamp: z.unknown().optional(),
    ownerReferences: z.array(z.object({ kind: z.string(), name: z.string() })).nullish(),
  }),
  spec: z.object({ config: z.string().nullish() }).nullish(),
});

type Metadata = z.infer<typeof definitionShape>["metadata"];

export interface FoundDefinition extends Original, Pick<MultusAttachmentArgs, "labels" | "annotations"> {
  readonly manifest: Manifest;
  readonly namespace: string;
  /** Another tool that applies it. */
  readonly deployer?: string;
}

/** The tools that apply objects, each with the labels and annotations that it leaves on them. */
const deployers: Readonly<Record<string, RegExp>> = {
  Helm: /^(meta\.)?helm\.sh\//,
  Flux: /\.toolkit\.fluxcd\.io\//,
  "Argo CD": /^argocd\.argoproj\.io\//,
  "a Pulumi stack": /^pulumi-podnet\//,
};

const bookkeeping = [/^(kubectl\.kubernetes\.io|pulumi\.com)\//, /^app\.kubernetes\.io\/managed-by$/];

function usersOwn(given: Metadata["labels"]): Record<string, string> | undefined {
  const toolsKeys = [...bookkeeping, ...Object.values(deployers)];
  const own = Object.entries(given ?? {}).filter(
    ([key, value]) =>
      key !== resourceNameKey && lookUp(partOfMultus, key) !== value && !toolsKeys.some((keys) => keys.test(key)),
  );
  return own.length > 0 ? Object.fromEntries(own) : undefined;
}

function deployerOf({ labels, annotations }: Metadata): string | undefined {
  const keys = Object.keys({ ...labels, ...annotations });
  return Object.entries(deployers).find(([, theirs]) => keys.some((key) => theirs.test(key)))?.[0];
}

function whyNotOurs({ deletionTimestamp, ownerReferences, annotations }: Metadata): string | undefined {
  if (deletionTimestamp) return "is being deleted.";
  const [reference] = ownerReferences ?? [];
  // An owner reference cannot lead to another namespace, so the SR-IOV operator has an annotation for that.
  const owner = reference
    ? `${reference.kind} ${reference.name}`
    : annotations?.["sriovnetwork.openshift.io/owner-ref"];
  return owner && `belongs to ${owner}, whose operator would undo any change.`;
}

function read(manifest: Manifest, manifests: Manifests): FoundDefinition[] {
  const { metadata, spec } = manifests.read(manifest, definitionShape) ?? {};
  if (!metadata) return [];
  const reason = whyNotOurs(metadata);
  if (reason !== undefined) {
    manifests.leaveOut(manifest, reason);
    return [];
  }
  const found = {
    manifest,
    name: metadata.name,
    namespace: manifest.namespace ?? "default",
    config: spec?.config ?? "",
    resourceName: metadata.annotations?.[resourceNameKey],
    labels: usersOwn(metadata.labels),
    annotations: usersOwn(metadata.annotations),
    deployer: deployerOf(metadata),
  };
  return [withoutUndefined(found)];
}

export const readDefinitions = (manifests: Manifests): FoundDefinition[] =>
  manifests.take(attachmentKind.group, attachmentKind.kind).flatMap((manifest) => read(manifest, manifests));
