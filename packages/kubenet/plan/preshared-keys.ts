import { createHmac } from "node:crypto";
import { sortedEntries } from "../../core/records";
import type { KubenetPlan } from ".";

/** An external peer gets a key of its own, so that a lost laptop does not hold the one between the nodes. */
export const externalPresharedKey = (meshKey: string, index: number): string =>
  createHmac("sha256", Buffer.from(meshKey, "base64")).update(`external peer ${index}`).digest("base64");

/** The lines of a node's view that hold preshared keys: the mesh's under `*`, and those of its external peers. */
export const presharedKeyLines = (plan: KubenetPlan, node: string, meshKey: string): string[] => [
  `psk * ${meshKey}`,
  ...sortedEntries(plan.externalPeers)
    .filter(([, peer]) => peer.relay === node)
    .map(([name, peer]) => `psk ${name} ${externalPresharedKey(meshKey, peer.index)}`),
];
