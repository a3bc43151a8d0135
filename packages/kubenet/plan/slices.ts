import {
  addressAt,
  type Cidr,
  cidrOf,
  contains,
  type Family,
  formatCidr,
  sizeOf,
  subnetAt,
} from "../../core/addresses";
import type { KubenetNodeSpec, KubenetSpec } from "../spec";

/** The keys of the args that belong to each family. A node's own subnet has the same key as the mesh's range. */
export const familyKeys = {
  4: { pods: "podCidr", tunnels: "tunnelCidr" },
  6: { pods: "podCidrV6", tunnels: "tunnelCidrV6" },
} as const;

const nodePrefixLengthV6 = 64;

/**
 * One family's pod range, cut into equal slices. Unless the args name other subnets, slice 0 holds the tunnel addresses
 * and slice N the pods of the node with index N. In a node's subnet, the first address is the gateway and the last but
 * one is kept for the verify step.
 */
export class Slices {
  readonly range: Cidr;
  readonly prefixLength: number;
  readonly tunnelNetwork: Cidr;

  /** The family's ranges in the spec must be well-formed. */
  constructor(
    spec: KubenetSpec,
    readonly family: Family,
  ) {
    const tunnels = spec[this.keys.tunnels];
    this.range = cidrOf(spec[this.keys.pods] ?? "");
    this.prefixLength = family === 4 ? spec.nodePrefixLength : nodePrefixLengthV6;
    this.tunnelNetwork = tunnels === undefined ? this.slice(0) : cidrOf(tunnels);
  }

  get keys(): (typeof familyKeys)[Family] {
    return familyKeys[this.family];
  }

  get count(): number {
    return 2 ** (this.prefixLength - this.range.prefixLength);
  }

  /** The highest host number in the tunnel network. */
  get lastHost(): number {
    return Number(sizeOf(this.tunnelNetwork)) - 2;
  }

  /** Where all of the mesh's own addresses lie: the pod range, and the tunnel network if that is outside it. */
  get ranges(): string[] {
    return (contains(this.range, this.tunnelNetwork) ? [this.range] : [this.range, this.tunnelNetwork]).map(formatCidr);
  }

  slice(index: number): Cidr {
    return subnetAt(this.range, this.prefixLength, index);
  }

  tunnelAddress(index: number): string {
    return addressAt(this.tunnelNetwork, index);
  }

  subnet(node: KubenetNodeSpec): Cidr {
    const own = node[this.keys.pods];
    return own === undefined ? this.slice(node.index) : cidrOf(own);
  }

  gateway(node: KubenetNodeSpec): string {
    return addressAt(this.subnet(node), 1);
  }

  /** The gateway with its prefix length, as the bridge has it. */
  bridgeAddress(node: KubenetNodeSpec): string {
    return `${this.gateway(node)}/${this.subnet(node).prefixLength}`;
  }

  lastPodAddress(node: KubenetNodeSpec): string {
    return this.fromEnd(node, 2n);
  }

  probeAddress(node: KubenetNodeSpec): string {
    return this.fromEnd(node, 1n);
  }

  private fromEnd(node: KubenetNodeSpec, distance: bigint): string {
    const subnet = this.subnet(node);
    return addressAt(subnet, subnet.last - subnet.first - distance);
  }
}

/** IPv4, and IPv6 if the mesh has it. */
export const slicesOf = (spec: KubenetSpec): [Slices] | [Slices, Slices] =>
  spec.podCidrV6 ? [new Slices(spec, 4), new Slices(spec, 6)] : [new Slices(spec, 4)];

/** `Slices.ranges` of both families. */
export const meshRanges = (spec: KubenetSpec): string[] => slicesOf(spec).flatMap(({ ranges }) => ranges);
