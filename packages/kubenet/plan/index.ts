import { addressAt, cidrOf, formatCidr } from "../../core/addresses";
import { mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import { specOrThrow } from "../../core/report";
import type { KubenetMeshArgs } from "../args";
import { checkKubenet } from "../rules";
import { type KubenetPath, type Member, membersOf, pathBetween } from "./paths";
import { slicesOf } from "./slices";
import type { KubenetSpec } from "../spec";

/** A node's place in a zone. */
export interface KubenetZoneLink {
  readonly interface: string;
  /** Its address in the zone's `transferCidr`. */
  readonly address: string;
}

/** A node's addresses and paths. */
export interface KubenetNodePlan {
  readonly index: number;
  /** The subnet of its pods. */
  readonly podCidr: string;
  readonly podCidrV6?: string;
  /** Every node and pod reaches it here, so this can be kubelet's `--node-ip`. */
  readonly tunnelAddress: string;
  readonly tunnelAddressV6?: string;
  /** By zone name. */
  readonly zones: Record<string, KubenetZoneLink>;
  /** The path to each other node. */
  readonly peers: Record<string, KubenetPath>;
}

/** An external peer's addresses. */
export interface KubenetExternalPeerPlan {
  readonly index: number;
  readonly tunnelAddress: string;
  readonly tunnelAddressV6?: string;
  /** The node that it connects to. */
  readonly relay: string;
}

/** The one topology that the hosts' views, the outputs and the graph all come from. */
export interface KubenetPlan {
  readonly spec: KubenetSpec;
  /** The network of the tunnel addresses. */
  readonly tunnelCidr: string;
  readonly nodes: Record<string, KubenetNodePlan>;
  readonly externalPeers: Record<string, KubenetExternalPeerPlan>;
}

function peersOf(spec: KubenetSpec, node: Member, members: readonly Member[]): Record<string, KubenetPath> {
  const peers: Record<string, KubenetPath> = {};
  for (const peer of members) {
    const path = peer === node ? undefined : pathBetween(spec, node, peer);
    if (path) peers[peer.name] = path;
  }
  return peers;
}

function zoneLinksOf(spec: KubenetSpec, node: Member): Record<string, KubenetZoneLink> {
  const links: Record<string, KubenetZoneLink> = {};
  for (const [name, { interfaces, transferCidr }] of sortedEntries(spec.zones)) {
    const nic = node.zones.includes(name) ? interfaces[node.name] : undefined;
    if (nic) links[name] = { interface: nic, address: addressAt(cidrOf(transferCidr), node.index) };
  }
  return links;
}

/** Plans a spec that has passed its checks. */
export function planFromSpec(spec: KubenetSpec): KubenetPlan {
  const [v4, v6] = slicesOf(spec);
  const members = membersOf(spec);
  const tunnel = (index: number) =>
    withoutUndefined({ index, tunnelAddress: v4.tunnelAddress(index), tunnelAddressV6: v6?.tunnelAddress(index) });
  const planNode = (node: Member): KubenetNodePlan => ({
    ...tunnel(node.index),
    podCidr: formatCidr(v4.subnet(node)),
    ...(v6 && { podCidrV6: formatCidr(v6.subnet(node)) }),
    zones: zoneLinksOf(spec, node),
    peers: peersOf(spec, node, members),
  });
  return {
    spec,
    tunnelCidr: formatCidr(v4.tunnelNetwork),
    nodes: Object.fromEntries(members.map((node) => [node.name, planNode(node)])),
    externalPeers: mapRecord(spec.externalPeers, ({ index, relay }) => ({ ...tunnel(index), relay })),
  };
}

/**
 * Checks the args and works out every address and path, with no engine and no host.
 * @throws InvalidArgsError, which lists every problem.
 */
export const planKubenet = (args: KubenetMeshArgs): KubenetPlan =>
  planFromSpec(specOrThrow("KubenetMesh", checkKubenet(args)));
