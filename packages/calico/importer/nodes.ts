// The BGP settings of single nodes, from Kubernetes' Nodes or from Calico's.
import type { Manifest, Manifests } from "../../core/importer";
import { compareText, isRecord, lookUp, sortedEntries, textOf, withoutUndefined } from "../../core/records";
import { listWords } from "../../core/report";
import { valueAt } from "../../core/shape";
import { nodeAnnotations } from "../plan";
import { reflectorLabel, reflectorPeers } from "../plan/peers";
import { labelsIn } from "../rules/upstream/selector";
import { differingFields } from "./meaning";
import type { LeaveOut, Part } from "./parts";
import { apiGroup, asNumberOf, type Source } from "./sources";

/** The labels that decide a node's pools and peers, but for those that Kubernetes sets. */
function decidingLabels(others: readonly Source[]): Set<string> {
  const selectors = others
    .filter(({ kind }) => kind === "IPPool" || kind === "BGPPeer")
    .flatMap(({ spec }) => [spec.nodeSelector, spec.peerSelector]);
  const labels = selectors.flatMap((selector) => (typeof selector === "string" ? labelsIn(selector) : []));
  return new Set(labels.filter((label) => label !== reflectorLabel && !/(kubernetes|k8s)\.io\//.test(label)));
}

/** Its spec has the args' own names. */
function nodeSource(manifest: Manifest, deciding: ReadonlySet<string>): Source {
  const { group, name, body } = manifest;
  const setting = (arg: keyof typeof nodeAnnotations, field: string) =>
    valueAt(body, group === apiGroup ? ["spec", "bgp", field] : ["metadata", "annotations", nodeAnnotations[arg]]) ||
    undefined;
  const written = valueAt(body, ["metadata", "labels"]);
  const all = sortedEntries(isRecord(written) ? written : {}).map(
    ([key, value]) => [key, textOf(value) ?? ""] as const,
  );
  const selected = all.filter(([key]) => deciding.has(key));
  const spec = withoutUndefined({
    asNumber: asNumberOf(setting("asNumber", "asNumber")),
    routeReflectorClusterId: setting("routeReflectorClusterId", "routeReflectorClusterID"),
    labels: selected.length > 0 ? Object.fromEntries(selected) : undefined,
  });
  return { manifest, kind: "Node", name, labels: Object.fromEntries(all), hiddenAnnotations: [], spec };
}

/** Only those that have something of their own. */
export function readNodes(manifests: Manifests, others: readonly Source[]): Source[] {
  const deciding = decidingLabels(others);
  const hasSettings = (manifest: Manifest) => Object.keys(nodeSource(manifest, deciding).spec).length > 0;
  const special = ["", apiGroup].flatMap((group) => manifests.take(group, "Node", hasSettings));
  const unread = new Set(manifests.rest);
  const plain = ["", apiGroup].flatMap((group) => manifests.take(group, "Node", (node) => unread.has(node)));
  if (plain.length > 0)
    manifests.leftOut.push(
      `Node ${listWords(plain.map(({ name }) => name))}: no AS number, cluster ID or selected label is set.`,
    );
  return special.map((manifest) => nodeSource(manifest, deciding)).sort((a, b) => compareText(a.name, b.name));
}

/**
 * A cluster ID in the args brings a label and one or two peers with it. So it is carried over only where the cluster
 * has those already, and then these peers need no entry.
 */
export function reflectorParts(sources: readonly Source[]): Part[] {
  const reflectors = sources.filter(({ kind, spec }) => kind === "Node" && spec.routeReflectorClusterId !== undefined);
  if (reflectors.length === 0 || reflectors.some(({ labels }) => lookUp(labels, reflectorLabel) !== "true")) return [];
  const [clients, mesh] = [reflectorPeers.clients, reflectorPeers.mesh].map(({ name, spec }) =>
    sources.find(
      (one) => one.kind === "BGPPeer" && one.name === name && differingFields(one.kind, one.spec, spec).length === 0,
    ),
  );
  if (!mesh) return [];
  if (!clients) return [{ source: mesh, args: [[["bgp", "peerWithAllReflectors"], false]] }];
  return [clients, mesh].map((source) => ({ source, args: [] }));
}

export function nodeParts(source: Source, leaveOut: LeaveOut, hasOurReflectors: boolean): Part[] {
  return Object.entries(source.spec).flatMap(([field, value]): Part[] => {
    if (field !== "routeReflectorClusterId" || hasOurReflectors)
      return [{ source, field, args: [[["nodes", source.name, field], value]] }];
    const extras = `the label ${reflectorLabel} and the BGPPeer ${reflectorPeers.mesh.name}`;
    leaveOut(source, `its cluster ID, as that arg would add ${extras}.`, field);
    return [];
  });
}
