// The ranges and indexes of an imported mesh.
import { addressBits, type Cidr, cidrOf, contains, type Family, overlaps, subnetAt } from "../../core/addresses";

/** flannel's manifest and k3s use a /16, and Kubernetes's guide to dual stack a /56. */
const usualPrefixLength = { 4: 16, 6: 56 };

/** The range from which Kubernetes has probably cut these subnets. */
export function rangeAround(subnets: readonly [Cidr, ...Cidr[]]): Cidr {
  const [first] = subnets;
  const widest = subnets.reduce((least, { prefixLength }) => Math.min(least, prefixLength), first.prefixLength);
  for (let length = Math.min(usualPrefixLength[first.family], widest - 1); length > 0; length--) {
    const range = subnetAt(first, length, 0);
    if (subnets.every((subnet) => contains(range, subnet))) return range;
  }
  return subnetAt(first, 0, 0);
}

/** One more than the subnet's place in the range, so it is the same whichever other nodes come and go. */
export const indexOf = (subnet: Cidr, range: Cidr, prefixLength: number): number =>
  Number((subnet.first - range.first) >> BigInt(32 - prefixLength)) + 1;

/** Private, and none of them a default of Kubernetes, Docker or the large clouds. */
const spareRanges = {
  4: ["10.239.0.0/16", "10.199.0.0/16", "172.29.0.0/16", "10.159.0.0/16", "172.27.0.0/16", "198.18.0.0/16"],
  6: ["fd6b:6e65:7400::/48", "fd6b:6e65:7401::/48"],
};

/** A tunnel network with a host number for each of `nodes`. Nodes do not tell their networks' sizes, so it keeps well clear. */
export function tunnelNetwork(family: Family, nodes: number, taken: readonly Cidr[]): Cidr | undefined {
  const free = spareRanges[family].map(cidrOf).find((range) => !taken.some((other) => overlaps(range, other)));
  const hostBits = family === 6 ? 64 : Math.min(16, Math.max(8, Math.ceil(Math.log2(nodes + 2))));
  return free && subnetAt(free, addressBits(family) - hostBits, 0);
}
