/** The type of a Kubernetes object, as its resource's type token tells of it. */
export interface ObjectType {
  readonly group: string;
  /** Without the `Patch` that Pulumi's type may end in. */
  readonly kind: string;
  /** It holds only some fields of an object that exists. */
  readonly isPatch: boolean;
}

export interface KubernetesObject extends ObjectType {
  /** The resource's name in Pulumi. */
  readonly name: string;
  readonly inputs: Record<string, unknown>;
  /** The provider's URN, which stands for the cluster. */
  readonly cluster: string | undefined;
  /** The component that made it. Undefined for one that was written by hand. */
  readonly owner: { readonly kind: string; readonly name: string } | undefined;
}
