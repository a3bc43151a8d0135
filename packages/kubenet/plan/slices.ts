import { addressAt, addressBits, type Cidr, cidrOf, type Family, formatCidr, subnetAt } from "../../core/addresses";
import type { KubenetSpec } from "../spec";

/**
 * A pod range cut into equal slices. Slice 0 holds the tunnel addresses, and slice N the pods of node N.
 * In a node's slice, the first address is the gateway and the last but one is kept for the verify step.
 */
export class Slices {
  readonly family: Family;

  constructor(
    readonly range: Cidr,
    readonly prefixLength: number,
  ) {
    this.family = range.family;
  }

  get count(): number {
    return 2 ** (this.prefixLength - this.range.prefixLength);
  }

  /** The highest host number in the tunnel network. */
  get lastHost(): number {
    return 2 ** (addressBits(this.family) - this.prefixLength) - 2;
  }

  slice(index: number): Cidr {
    return subnetAt(this.range, this.prefixLength, index);
  }

  subnet(index: number): string {
    return formatCidr(this.slice(index));
  }

  tunnelAddress(index: number): string {
    return addressAt(this.range, index);
  }

  gateway(index: number): string {
    return addressAt(this.slice(index), 1);
  }

  lastPodAddress(index: number): string {
    return this.fromEnd(index, 2n);
  }

  probeAddress(index: number): string {
    return this.fromEnd(index, 1n);
  }

  private fromEnd(index: number, distance: bigint): string {
    const slice = this.slice(index);
    return addressAt(slice, slice.last - slice.first - distance);
  }
}

export const nodePrefixLengthV6 = 64;

/** IPv4, and IPv6 if the mesh has it. */
export function slicesOf({ podCidr, nodePrefixLength, podCidrV6 }: KubenetSpec): [Slices] | [Slices, Slices] {
  const v4 = new Slices(cidrOf(podCidr), nodePrefixLength);
  return podCidrV6 ? [v4, new Slices(cidrOf(podCidrV6), nodePrefixLengthV6)] : [v4];
}
