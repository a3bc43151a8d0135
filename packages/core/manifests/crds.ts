import type { types } from "@pulumi/kubernetes";

export type Schema = types.input.apiextensions.v1.JSONSchemaProps;

/** All that sets one kind of custom resource apart. */
export interface CustomKind {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: "Cluster" | "Namespaced";
  /** @default "v1" */
  readonly version?: string;
  /** @default the kind in lower case */
  readonly singular?: string;
  readonly shortNames?: readonly string[];
  /** The top-level fields that have types or defaults. Any other field is kept as it is written. */
  readonly properties?: Record<string, Schema>;
  /** Whether `status` is a subresource. */
  readonly hasStatus?: boolean;
  readonly annotations?: Record<string, string>;
}

export interface Crd {
  readonly metadata: { readonly name: string; readonly annotations?: Record<string, string> };
  readonly spec: types.input.apiextensions.v1.CustomResourceDefinitionSpec;
}

/** An object that keeps the fields which its schema does not name. */
export const openObject = (properties?: Record<string, Schema>): Schema => ({
  type: "object",
  // The SDK's spelling, which the provider turns into x-kubernetes-preserve-unknown-fields.
  x_kubernetes_preserve_unknown_fields: true,
  ...(properties && { properties }),
});

/** A CRD of a few hundred bytes. Upstream's run to megabytes, and the state is rewritten for every step. */
export function compactCrd(custom: CustomKind): Crd {
  const { group, kind, plural, scope, version = "v1", singular = kind.toLowerCase(), shortNames, annotations } = custom;
  return {
    metadata: { name: `${plural}.${group}`, ...(annotations && { annotations }) },
    spec: {
      group,
      scope,
      names: { kind, listKind: `${kind}List`, plural, singular, ...(shortNames && { shortNames: [...shortNames] }) },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema: { openAPIV3Schema: openObject(custom.properties) },
          ...(custom.hasStatus && { subresources: { status: {} } }),
        },
      ],
    },
  };
}
