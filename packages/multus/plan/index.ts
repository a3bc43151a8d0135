import { lookUp, mapRecord, sortedEntries } from "../../core/records";
import { specOrThrow } from "../../core/report";
import type { MultusAttachmentsArgs } from "../args";
import { differsByNode, onNode, placementsOf, resourceNameOf } from "../spec/attachment";
import { checkMultus } from "../rules";
import { cniConfig } from "./cni-config";
import { mergeNeeds, type MultusPlannedNeed, needsOf } from "./needs";
import { nodeLabel } from "./pod-networks";
import { binariesIn } from "../spec/raw";
import type { MultusAttachmentSpec, MultusSpec } from "../spec";
import { distributions } from "../spec/distributions";
import { objectNameOf } from "../spec/names";

/** One NetworkAttachmentDefinition. */
export interface MultusAttachmentPlan {
  /** The object's namespace. */
  readonly namespace: string;
  /** The object's name, if the args give one beside its key. */
  readonly objectName?: string;
  /** The CNI configuration. Absent where each node has its own. */
  readonly config?: string;
  /** The configuration of each node, where they differ. */
  readonly nodeConfigs: Record<string, string>;
  /** The device plugin's resource, if it takes a device. */
  readonly resourceName?: string;
}

/** What one node gets and needs. */
export interface MultusNodePlan {
  /** One for each attachment whose `nodes` name this node. */
  readonly labels: Record<string, string>;
  /** The CNI configurations that are this node's own, by their objects' names. */
  readonly configs: Record<string, string>;
  /** What this node must have. */
  readonly needs: MultusPlannedNeed[];
}

/** What `planMultus` returns. */
export interface MultusPlan {
  /** The NetworkAttachmentDefinitions, by name. */
  readonly attachments: Record<string, MultusAttachmentPlan>;
  /** Every node that the args name. */
  readonly nodes: Record<string, MultusNodePlan>;
  /** What all nodes need, those that the args do not name too. */
  readonly needs: MultusPlannedNeed[];
}

function planAttachment(name: string, attachment: MultusAttachmentSpec, spec: MultusSpec): MultusAttachmentPlan {
  const { namespace, objectName, adopt } = attachment;
  // An adopted attachment already leads the cluster's own whereabouts to its settings.
  const { cniConfigDir } = adopt && !spec.provide.whereabouts ? distributions.kubeadm : spec;
  const resourceName = resourceNameOf(attachment);
  const common = { namespace, ...(objectName && { objectName }), ...(resourceName && { resourceName }) };
  return differsByNode(attachment)
    ? {
        ...common,
        nodeConfigs: mapRecord(attachment.nodes, (node) => cniConfig(name, onNode(attachment, node), cniConfigDir)),
      }
    : { ...common, nodeConfigs: {}, config: cniConfig(name, attachment, cniConfigDir) };
}

function planNeeds(name: string, given: MultusAttachmentSpec, plan: MultusAttachmentPlan): MultusPlannedNeed[] {
  const binaries = binariesIn(plan.config ?? Object.values(plan.nodeConfigs)[0] ?? "");
  const isAlone = Object.keys(given.nodes ?? {}).length === 1;
  return placementsOf(name, given).flatMap(({ node, attachment }) => {
    const hasOwnRange = isAlone || (node !== undefined && lookUp(given.nodes, node)?.hostLocal !== undefined);
    const who = { attachment: name, ...(node !== undefined && { nodes: [node] }) };
    return needsOf(attachment, binaries, hasOwnRange).map((need) => ({ ...need, ...who }));
  });
}

export function planFromSpec(spec: MultusSpec): MultusPlan {
  const planned = sortedEntries(spec.attachments).map(([name, given]) => ({
    name,
    given,
    plan: planAttachment(name, given, spec),
  }));
  const needs = mergeNeeds(planned.flatMap(({ name, given, plan }) => planNeeds(name, given, plan)));
  const named = Object.fromEntries(
    [spec, ...Object.values(spec.attachments)].flatMap(({ nodes }) => sortedEntries<unknown>(nodes)),
  );

  const planNode = (node: string): MultusNodePlan => {
    const limited = planned.filter(({ given }) => lookUp(given.nodes, node));
    return {
      labels: Object.fromEntries(limited.map(({ name, given }) => [nodeLabel(name, given), "true"])),
      configs: Object.fromEntries(
        limited.flatMap(({ name, given, plan }) => {
          const config = lookUp(plan.nodeConfigs, node);
          return config === undefined ? [] : [[objectNameOf(name, given), config]];
        }),
      ),
      needs: needs.filter(({ nodes }) => nodes?.includes(node) ?? true).map(({ nodes, ...need }) => need),
    };
  };
  return {
    attachments: Object.fromEntries(planned.map(({ name, plan }) => [name, plan])),
    nodes: mapRecord(named, (_, node) => planNode(node)),
    needs,
  };
}

/** What the component would make of these args. Throws `InvalidArgsError` with every problem. */
export const planMultus = (args: MultusAttachmentsArgs): MultusPlan =>
  planFromSpec(specOrThrow("MultusAttachments", checkMultus(args)));
