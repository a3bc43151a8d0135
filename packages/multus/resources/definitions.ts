// The NetworkAttachmentDefinitions: the stack's own, and those that it adopts.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { duplicates, entryOf, lookUp, mapRecord } from "../../core/records";
import { readIfPossible } from "../../core/resources/cluster-api";
import { ownerAnnotation } from "../../core/resources/cluster-owner";
import { checkLater, childOptions, guardedBy } from "../../core/resources/component";
import { ifKnown } from "../../core/resources/outputs";
import type { Dependency } from "../../core/resources/step";
import { type DefinitionManifest, definitionOf, partOfMultus } from "../manifests/attachment";
import { attachmentKind } from "../manifests/multus";
import { checkAdopted, fieldManager, isTakenOver, type LiveDefinition } from "../rules/take-over";
import { meansTheSame } from "../spec/meaning";
import type { Context } from "./context";
import type { HostSteps } from "./hosts";

const type = { apiVersion: `${attachmentKind.group}/v1`, kind: attachmentKind.kind };
const ownType = `kubernetes:${type.apiVersion}:${type.kind}`;

type Spec = LiveDefinition["spec"];

/** Where a resource stands in the stack. */
interface Place {
  readonly title: string;
  readonly aliases: pulumi.Alias[];
  readonly after: Dependency[];
}

/** The configuration is one text to the API server. The live one keeps its bytes for as long as it says the same. */
const specBeside = ({ name, config }: DefinitionManifest, live: LiveDefinition): Spec =>
  meansTheSame(live.spec?.config ?? "", config, name) ? live.spec && { config: live.spec.config } : { config };

/** Read in previews too. If the object is missing, the error shows this resource's name. */
function readAdopted(
  { name, parent }: Context,
  key: string,
  wanted: DefinitionManifest,
): pulumi.Output<LiveDefinition> {
  const { metadata, spec } = new k8s.apiextensions.CustomResource(
    `${name}/${key}/must-exist-unless-adopt-is-false`,
    { ...type, metadata: undefined, spec: undefined },
    { parent, id: `${wanted.namespace}/${wanted.name}` },
  ) as unknown as { metadata: pulumi.Output<LiveDefinition["metadata"]>; spec: pulumi.Output<Spec> };
  // An object may have no spec, which a preview takes for an unknown one.
  return metadata.apply(async (known) => ({ metadata: known, spec: (await ifKnown(spec))[0] }));
}

/** A patch, as the provider refuses from version 4.29 to create what exists. */
function adopt(context: Context, key: string, wanted: DefinitionManifest, place: Place): pulumi.CustomResource {
  const { name, namespace, labels } = wanted;
  const live = readAdopted(context, key, wanted);
  const guard = checkLater(context, live, (found, report) =>
    checkAdopted(wanted, found, report.at("attachments", key)),
  );
  // Not an Output, so that a preview shows the configuration even while the cluster is unknown.
  const spec = ifKnown(live).then(([found]) => (found ? specBeside(wanted, found) : { config: wanted.config }));
  const annotations = {
    ...wanted.annotations,
    "pulumi.com/patchFieldManager": fieldManager,
    "pulumi.com/patchForce": "true",
  };
  return new k8s.apiextensions.CustomResourcePatch(
    place.title,
    { ...type, metadata: { name, namespace, labels, annotations }, spec },
    { ...childOptions(guardedBy(context, guard), place.after), aliases: place.aliases, retainOnDelete: true },
  );
}

/**
 * An object that was adopted earlier keeps its bytes too: the tool that wrote them still holds them, and to respell
 * them would be a conflict. The provider cannot read an object that may be missing, so the cluster is asked directly.
 */
function ownSpecs(context: Context): (wanted: DefinitionManifest) => pulumi.Input<Spec> {
  if (context.spec.multus) return ({ config }) => ({ config });
  const listings = new Map<string, Promise<Map<string | undefined, LiveDefinition> | undefined>>();
  const list = (namespace: string) =>
    readIfPossible(context, async (api) => {
      const all = await api.list<LiveDefinition>(
        `/apis/${type.apiVersion}/namespaces/${namespace}/${attachmentKind.plural}`,
      );
      return new Map(all.filter(isTakenOver).map((live) => [live.metadata?.name, live]));
    });
  return async (wanted) => {
    const listing = listings.get(wanted.namespace) ?? list(wanted.namespace);
    listings.set(wanted.namespace, listing);
    const live = (await listing)?.get(wanted.name);
    return live ? specBeside(wanted, live) : { config: wanted.config };
  };
}

/** A resource is named after its object, so that a new key for the same object neither creates nor deletes it. */
function titlesOf(context: Context, key: string, wanted: DefinitionManifest, hasTwin: boolean): [string, ...string[]] {
  const plain = `${context.name}/${wanted.name}`;
  const qualified = `${context.name}/${wanted.namespace}/${wanted.name}`;
  if (key === wanted.name) return [plain, qualified];
  return hasTwin ? [qualified] : [qualified, plain];
}

export function createDefinitions(
  context: Context,
  after: Dependency[],
  hosts: Record<string, HostSteps>,
): Record<string, pulumi.CustomResource> {
  const { spec, plan } = context;
  const manifests = mapRecord(plan.attachments, (planned, key) =>
    definitionOf(key, entryOf(spec.attachments, key), planned),
  );
  const twins = duplicates(Object.values(manifests), ({ name }) => name);
  const sharedNames = new Set(twins.map(([{ name }]) => name));
  const ownSpec = ownSpecs(context);

  return mapRecord(manifests, (wanted, key) => {
    const { name, namespace, labels, annotations } = wanted;
    const files = Object.keys(entryOf(plan.attachments, key).nodeConfigs).flatMap(
      (node) => lookUp(hosts, node)?.apply.passed ?? [],
    );
    const titles = titlesOf(context, key, wanted, sharedNames.has(name));
    // Turning `adopt` on or off is then an update, and not a create and a delete.
    const aliases = titles.flatMap((title) => [ownType, `${ownType}Patch`].map((type) => ({ name: title, type })));
    const place = { title: titles[0], aliases, after: [...after, ...files] };
    if (entryOf(spec.attachments, key).adopt) return adopt(context, key, wanted, place);

    // Beside a Multus of our own, the claim on the cluster guards every object.
    const marks = spec.multus ? annotations : { ...annotations, ...ownerAnnotation(context) };
    const metadata = { name, namespace, labels: { ...partOfMultus, ...labels }, annotations: marks };
    return new k8s.apiextensions.CustomResource(
      place.title,
      { ...type, metadata, spec: ownSpec(wanted) },
      { ...childOptions(context, place.after), aliases },
    );
  });
}
