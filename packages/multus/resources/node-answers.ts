// What the checks that send a short-lived pod to each node share.
import type { ClusterApi } from "../../core/cluster/api";
import { hasLabels, isSilent, type LiveNode } from "../../core/cluster/objects";
import { linuxOnly } from "../../core/manifests/pods";
import { groupBy } from "../../core/records";

/** Seconds for a pod to pull its image and start. */
export const mostPatience = 120;

/** The Linux nodes but those left out, by whether their kubelet reports. */
export async function nodesToAsk(
  api: ClusterApi,
  isLeftOut: (node: string) => boolean,
): Promise<{ nodes: string[]; silent: string[] }> {
  const all = (await api.list<LiveNode>("/api/v1/nodes")).filter(
    (node) => hasLabels(node, linuxOnly) && !isLeftOut(node.metadata.name),
  );
  const namesOf = (nodes: LiveNode[]) => nodes.map(({ metadata }) => metadata.name);
  return { nodes: namesOf(all.filter((node) => !isSilent(node))), silent: namesOf(all.filter(isSilent)) };
}

export interface NodeFinding {
  readonly node: string;
  readonly text: string;
}

/** Each text once, with the nodes that it is true of. */
export const byText = (findings: readonly NodeFinding[]): [text: string, nodes: string[]][] =>
  groupBy(findings, ({ text }) => text).map((group) => [group[0].text, group.map(({ node }) => node)]);
