import { parseCidr } from "../../core/addresses";
import { claim, clusterClaims, type Ranges } from "../../core/insights/ranges";
import { sortedEntries } from "../../core/records";
import type { CalicoSpec } from "../spec";

export const ranges: Ranges<CalicoSpec> = {
  claims(spec, sibling) {
    // One that only configures Calico states the ranges of the one that installs it. Their pools must still differ.
    const isOneCalico = sibling !== undefined && !(spec.install && sibling.install);
    // A foreign pool names a range that something else takes. It collides only with a pool of its own cluster.
    const isOneCluster = isOneCalico && spec.podCidr === sibling.podCidr && spec.podCidrV6 === sibling.podCidrV6;
    const pools = sortedEntries(spec.pools)
      .filter(([, { foreign }]) => !foreign || isOneCluster)
      .flatMap(([name, { cidr }]) => claim(["pools", name], parseCidr(cidr)));
    return isOneCalico ? pools : [...clusterClaims(spec), ...pools];
  },
};
