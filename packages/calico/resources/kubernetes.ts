import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { objectLabels } from "../../core/manifests/labels";
import { ownerAnnotation } from "../../core/resources/cluster-owner";
import { childOptions, retainedIf } from "../../core/resources/component";
import { replacedOnChange, secretData } from "../../core/resources/data";
import type { Dependency } from "../../core/resources/step";
import { fieldManager } from "../rules/live/objects";
import { storageApiVersion } from "../rules/upstream/objects";
import type { Context } from "./context";

/**
 * - `own`: the stack creates and deletes it.
 * - `shared`: others made it, or will. The stack sets some fields, and clears them on removal.
 * - `adopted`: likewise, but the fields stay.
 *
 * The last two are patches, as the provider refuses from version 4.29 to create what exists.
 */
export type Ownership = "own" | "shared" | "adopted";

export const ownershipOf = ({ adopt }: { readonly adopt: boolean }): Ownership => (adopt ? "adopted" : "own");

export interface Manifest {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  /** The fields beside `metadata`. */
  readonly body: object;
}

export interface WriteOptions extends Pick<pulumi.CustomResourceOptions, "customTimeouts"> {
  readonly after?: readonly Dependency[];
}

type ResourceClass = new (name: string, args: never, opts: pulumi.CustomResourceOptions) => pulumi.CustomResource;

const rbac = "rbac.authorization.k8s.io/v1";

/** Each kind's module in its type token, and its two classes. The SDK loads a class when it is first named. */
const builtIn: Readonly<Record<string, () => [string, ResourceClass, ResourceClass]>> = {
  ClusterRole: () => [rbac, k8s.rbac.v1.ClusterRole, k8s.rbac.v1.ClusterRolePatch],
  ClusterRoleBinding: () => [rbac, k8s.rbac.v1.ClusterRoleBinding, k8s.rbac.v1.ClusterRoleBindingPatch],
  DaemonSet: () => ["apps/v1", k8s.apps.v1.DaemonSet, k8s.apps.v1.DaemonSetPatch],
  Deployment: () => ["apps/v1", k8s.apps.v1.Deployment, k8s.apps.v1.DeploymentPatch],
  PodDisruptionBudget: () => ["policy/v1", k8s.policy.v1.PodDisruptionBudget, k8s.policy.v1.PodDisruptionBudgetPatch],
  Service: () => ["core/v1", k8s.core.v1.Service, k8s.core.v1.ServicePatch],
  ServiceAccount: () => ["core/v1", k8s.core.v1.ServiceAccount, k8s.core.v1.ServiceAccountPatch],
};

export const patchAnnotations = { "pulumi.com/patchFieldManager": fieldManager, "pulumi.com/patchForce": "true" };

export const qualifiedName = (name: string, namespace: string | undefined): string =>
  namespace === undefined ? name : `${namespace}/${name}`;

/** One object of a fixed name: of a built-in kind, or else of Calico's. */
export function write(
  context: Context,
  { kind, name, namespace, labels, annotations, body }: Manifest,
  ownership: Ownership,
  { after, ...options }: WriteOptions = {},
): pulumi.CustomResource {
  const { CustomResource, CustomResourcePatch } = k8s.apiextensions;
  const [module, Whole, Patch] = builtIn[kind]?.() ?? [storageApiVersion, CustomResource, CustomResourcePatch];
  const isOwn = ownership === "own";
  // Beside an installation of our own, the claim on the cluster guards every object.
  const isGuarded = context.spec.install && !context.spec.adopt;
  const marks = isOwn ? !isGuarded && ownerAnnotation(context) : patchAnnotations;
  const metadata = { name, namespace, labels, annotations: marks ? { ...annotations, ...marks } : annotations };
  const type = module === storageApiVersion && { apiVersion: module, kind };
  // The workloads are all in one namespace, which is no part of their resources' names.
  const id = type ? qualifiedName(name, namespace) : name;
  return new (isOwn ? Whole : Patch)(`${context.name}/${id}`, { ...type, metadata, ...body } as never, {
    ...childOptions(context, after),
    ...options,
    ...retainedIf(ownership === "adopted"),
    // Turning `adopt` on or off is then an update. As a delete and a create, it would take the network down.
    aliases: [{ type: `kubernetes:${module}:${kind}${isOwn ? "Patch" : ""}` }],
  });
}

/** Reads one of Calico's objects, in previews too. If it is missing, the error shows this resource's name. */
export function readAdopted<Live>(
  { name: component, parent }: Context,
  kind: string,
  name: string,
  namespace?: string,
): pulumi.Output<Live> {
  const object = { apiVersion: storageApiVersion, kind, metadata: undefined, spec: undefined };
  const id = qualifiedName(name, namespace);
  const title = `${component}/${id}/must-exist-unless-adopt-is-false`;
  const live = new k8s.apiextensions.CustomResource(title, object, { parent, id });
  const { metadata, spec } = live as unknown as Record<string, pulumi.Output<unknown>>;
  return pulumi.output<unknown>({ metadata, spec }) as pulumi.Output<Live>;
}

/** Pulumi makes an object's name from its resource's, so that must be a valid one. */
export const autoName = ({ name }: Context, part: string): string =>
  `${name}-${part}`
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, "-")
    .replace(/^[.-]+|(?<=-)\.+|\.+(?=[.-])/g, "")
    .slice(0, 240);

export const autoNamed = ({ spec }: Context) => ({ namespace: spec.namespace, labels: objectLabels("calico") });

/** A Secret whose name changes with its data, so that what uses it follows. Returns that name. */
export function createSecret(
  context: Context,
  part: string,
  data: Record<string, pulumi.Input<string>>,
  isRetained = context.spec.adopt,
): pulumi.Output<string> {
  const secret = new k8s.core.v1.Secret(
    autoName(context, part),
    { metadata: autoNamed(context), data: secretData(data), immutable: true },
    { ...childOptions(context), ...retainedIf(isRetained), ...replacedOnChange },
  );
  return secret.metadata.name;
}
