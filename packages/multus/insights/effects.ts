import {
  type Effects,
  type EffectTable,
  harmless,
  ifOn,
  ifShortened,
  named,
  networkLost,
  unjudged,
  unlessAdded,
  unlessIdle,
  unlessOn,
} from "../../core/insights/effects";
import { attachmentKind } from "../manifests/multus";
import type { MultusSpec } from "../spec";

const attachedPodsRestart = "Pods that use it must be restarted.";
const attachmentEnds = "Pods that ask for it can no longer start.";

const settings: EffectTable = [
  ["multus version|logLevel", harmless],
  ["images|testPod|timeoutSeconds|reservedCidrs|crd", harmless],
  ["multus", unlessAdded("Pods that start meanwhile may lack their second networks.")],
  ["namespaceIsolation", ifOn("Pods of other namespaces can no longer start.")],
  ["globalNamespaces", ifShortened("Pods of other namespaces may no longer start.")],
  ["provide", unlessOn("Attachments that rely on it stop working, unless something else provides it.")],
  ["attachments * nodes * *", attachedPodsRestart],
  ["attachments * nodes *", unlessAdded("Pods that ask for it can no longer start on that node.")],
  ["attachments * *", attachedPodsRestart],
  ["attachments *", unlessAdded(attachmentEnds)],
  ["nodes * *", harmless],
  ["nodes *", unlessIdle("Its VLAN links and its own configurations are removed.")],
];

export const effects: Effects<MultusSpec> = {
  settings,
  wording: { nouns: { attachments: "Attachment" }, withheld: ["attachments * raw"], groups: ["multus"] },
  contents: ({ attachments }) => named("attachment", attachments),
  removal: networkLost,
  objects({ group, kind }) {
    if (group !== attachmentKind.group) return undefined;
    return kind === attachmentKind.kind
      ? { add: harmless, change: attachedPodsRestart, remove: attachmentEnds }
      : { add: harmless, change: unjudged, remove: unjudged };
  },
};
