/** One rule of a Role or a ClusterRole. */
export interface PolicyRule {
  readonly apiGroups: string[];
  readonly resources: string[];
  readonly verbs: Verb[];
  readonly resourceNames?: string[];
}

/** No wildcard: every right is spelled out. */
export type Verb = "get" | "list" | "watch" | "create" | "update" | "patch" | "delete";

/** The API group of pods, nodes and events. */
export const coreGroup = "";

export const read: readonly Verb[] = ["get", "list", "watch"];
export const write: readonly Verb[] = ["create", "update", "patch", "delete"];

/** @example allow([...read, "patch"], coreGroup, ["nodes"]) */
export const allow = (
  verbs: readonly Verb[],
  group: string,
  resources: readonly string[],
  resourceNames?: readonly string[],
): PolicyRule => ({
  apiGroups: [group],
  resources: [...resources],
  verbs: [...verbs],
  ...(resourceNames && { resourceNames: [...resourceNames] }),
});
