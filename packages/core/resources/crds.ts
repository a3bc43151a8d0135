import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Crd } from "../manifests/crds";

/**
 * CRDs that outlive the stack, since deleting one deletes every object of its kind. Custom resources must list them
 * in `dependsOn`.
 *
 * They are patches: a patch creates what is missing, and from version 4.29 the provider refuses to create what exists,
 * as a retained CRD does on the next `up`. It is never forced, so a schema that another tool installed stays as it
 * is, and the `up` fails with a conflict on `.spec.versions`.
 */
export function createRetainedCrds(
  component: string,
  crds: readonly Crd[],
  opts: pulumi.CustomResourceOptions,
): pulumi.Resource[] {
  return crds.map(({ metadata, spec }) => {
    // The same manager in every stack, so that a retained CRD is still ours to change.
    const annotations = { ...metadata.annotations, "pulumi.com/patchFieldManager": "pulumi-podnet" };
    return new k8s.apiextensions.v1.CustomResourceDefinitionPatch(
      `${component}/${metadata.name}`,
      { metadata: { ...metadata, annotations }, spec },
      { ...opts, retainOnDelete: true },
    );
  });
}
