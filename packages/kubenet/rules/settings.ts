import { duplicates, lookUp, sortedEntries } from "../../core/records";
import { listWords, type Report } from "../../core/report";
import type { KubenetMeshArgs } from "../args";
import { adoptsFlannel } from "../plan/flannel";
import { type KubenetSpec, tunnelInterface } from "../spec";

const minimumMtuV6 = 1280;

function checkNodes(args: KubenetMeshArgs, spec: KubenetSpec, report: Report): void {
  for (const [name, node] of sortedEntries(args.nodes)) {
    const problem = (key: string, message: string) => report.problem(["nodes", name, key], message);
    for (const key of ["endpoint", "endpointPort"] as const) {
      if (node.behindNat && node[key] !== undefined) {
        problem(
          key,
          "is set, but behindNat says that nobody can dial this node. With a forwarded port, remove behindNat.",
        );
      }
    }
    if (node.siteEndpoint !== undefined && node.site === undefined)
      problem("siteEndpoint", "has no use without a site. Set site.");
    if (node.routes?.length && !spec.masquerade) {
      report.warn(
        ["nodes", name, "routes"],
        `answer only if their devices route podCidr${spec.tunnelCidr ? " and tunnelCidr" : ""} to this node, as masquerade is off.`,
      );
    }
    if (node.leaveToAnsible && !spec.adopt)
      problem("leaveToAnsible", "is for a take-over. Set adopt to true, or remove it.");
    if (node.leaveToAnsible && (node.keyVersion ?? 1) !== 1)
      problem("keyVersion", "cannot rotate a key that is left to Ansible. Remove it.");
  }
}

/** Hosts that are left to the Ansible role only know plain tunnels and zones. */
function checkMixedMesh(spec: KubenetSpec, report: Report): void {
  const left = sortedEntries(spec.nodes).filter(([, node]) => node.leaveToAnsible);
  const nodes = Object.values(spec.nodes);
  const features = Object.entries({
    usePresharedKey: spec.usePresharedKey,
    podCidrV6: spec.podCidrV6 !== undefined,
    externalPeers: Object.keys(spec.externalPeers).length > 0,
    tunnelCidr: spec.tunnelCidr !== undefined,
    "a node's own podCidr": nodes.some((node) => node.podCidr !== undefined),
    relay: nodes.some((node) => node.relay !== undefined),
    routes: nodes.some((node) => node.routes.length > 0),
    fallback: Object.values(spec.zones).some((zone) => zone.fallback),
  }).flatMap(([feature, isUsed]) => (isUsed ? [feature] : []));
  if (left.length === 0 || features.length === 0) return;
  report.problem(
    ["nodes"],
    `the Ansible role on ${listWords(left.map(([name]) => name))} knows nothing of ${listWords(features)}. Take over all nodes first.`,
  );
}

/** An external peer's file names one node, so it is cut off when the default moves. */
function checkDefaultRelays(args: KubenetMeshArgs, spec: KubenetSpec, report: Report): void {
  for (const [name, { relay }] of sortedEntries(spec.externalPeers)) {
    const index = lookUp(spec.nodes, relay)?.index ?? 1;
    if (index === 1 || lookUp(args.externalPeers ?? {}, name)?.relay !== undefined) continue;
    report.warn(
      ["externalPeers", name],
      `connects to ${relay}, but would be cut off by a new node with a lower index. Set relay to "${relay}".`,
    );
  }
}

/** Only warnings, since the host's first step refuses if flannel does run there. */
function checkFlannelTakeOver(spec: KubenetSpec, report: Report): void {
  if (!adoptsFlannel(spec)) return;
  if (spec.rollout !== "atomic")
    report.warn(
      ["rollout"],
      'cannot take a host over from flannel, which all must leave together. Set it to "atomic".',
    );
  if (!spec.verify)
    report.warn(["verify"], "is off, so pods would leave flannel for tunnels that nothing has tried. Remove it.");
}

/** Settings that contradict each other. */
export function checkSettings(args: KubenetMeshArgs, spec: KubenetSpec, report: Report): void {
  checkNodes(args, spec, report);
  checkMixedMesh(spec, report);
  checkFlannelTakeOver(spec, report);
  checkDefaultRelays(args, spec, report);
  if (["lo", tunnelInterface].includes(spec.bridge))
    report.problem(["bridge"], `"${spec.bridge}" is taken. Choose another name.`);
  if (spec.podCidrV6 !== undefined && spec.mtu < minimumMtuV6 && report.isSound("mtu")) {
    report.problem(["mtu"], `${spec.mtu} is too small for IPv6. Use at least ${minimumMtuV6}, or remove podCidrV6.`);
  }
  if (Object.values(spec.nodes).some((node) => node.behindNat)) {
    const cause = "lets the way to a node that is behindNat close. Use 25 or less, and not 0.";
    if (spec.keepaliveSeconds === 0) report.problem(["keepaliveSeconds"], `0 ${cause}`);
    else if (spec.keepaliveSeconds > 25)
      report.warn(["keepaliveSeconds"], `with many routers, ${spec.keepaliveSeconds} ${cause}`);
  }
  const keys = sortedEntries(args.externalPeers);
  for (const [[name], ...others] of duplicates(keys, ([, { publicKey }]) =>
    typeof publicKey === "string" ? publicKey.trim() : undefined,
  )) {
    const names = listWords(others.map(([other]) => other));
    report.problem(["externalPeers", name, "publicKey"], `is also the key of ${names}. Make a key for each peer.`);
  }
}
