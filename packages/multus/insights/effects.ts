import {
  type Effects,
  type EffectTable,
  harmless,
  ifOn,
  ifShortened,
  type Judge,
  named,
  networkLost,
  unjudged,
  unlessAdded,
  unlessIdle,
  unlessOn,
} from "../../core/insights/effects";
import { attachmentKind } from "../manifests/multus";
import type { MultusAttachmentSpec, MultusSpec } from "../spec";

const attachedPodsRestart = "Pods that use it must be restarted.";
const attachmentEnds = "Pods that ask for it can no longer start.";

/** An adopted attachment outlives its removal, but the labels and the files of its nodes do not. */
const unlessStaying: Judge = ({ before }) =>
  before === undefined || staysWhole(before as MultusAttachmentSpec) ? harmless : attachmentEnds;

const staysWhole = ({ adopt, nodes }: MultusAttachmentSpec): boolean => adopt === true && !nodes;

const settings: EffectTable = [
  ["multus version|logLevel", harmless],
  ["images|testPod|timeoutSeconds|reservedCidrs|crd", harmless],
  ["multus", unlessAdded("Pods that start meanwhile may lack their second networks.")],
  ["namespaceIsolation", ifOn("Pods of other namespaces can no longer start.")],
  ["globalNamespaces", ifShortened("Pods of other namespaces may no longer start.")],
  ["provide", unlessOn("Attachments that rely on it stop working, unless something else provides it.")],
  ["attachments * adopt|labels|annotations", harmless],
  ["attachments * objectName", "Pods that ask for it by its old name can no longer start."],
  ["attachments * nodes * *", attachedPodsRestart],
  ["attachments * nodes *", unlessAdded("Pods that ask for it can no longer start on that node.")],
  ["attachments * *", attachedPodsRestart],
  ["attachments *", unlessStaying],
  ["nodes * *", harmless],
  ["nodes *", unlessIdle("Its VLAN links and its own configurations are removed.")],
];

export const effects: Effects<MultusSpec> = {
  settings,
  wording: { nouns: { attachments: "Attachment" }, withheld: ["attachments * raw|annotations"], groups: ["multus"] },
  contents: ({ attachments }) => named("attachment", attachments),
  removal: networkLost,
  outlivesTheStack({ multus, images, nodes, attachments }) {
    const runsNothing = !multus && !images.whereabouts && Object.keys(nodes).length === 0;
    const entries = Object.values(attachments);
    return runsNothing && entries.length > 0 && entries.every(staysWhole);
  },
  objects({ group, kind }) {
    if (group !== attachmentKind.group) return undefined;
    return kind === attachmentKind.kind
      ? { add: harmless, change: attachedPodsRestart, remove: attachmentEnds }
      : { add: harmless, change: unjudged, remove: unjudged };
  },
};
