import { parseCidr } from "../../core/addresses";
import { claim, clusterClaims, type Ranges } from "../../core/insights/ranges";
import { sortedEntries } from "../../core/records";
import type { CalicoSpec } from "../spec";

export const ranges: Ranges<CalicoSpec> = {
  claims(spec, sibling) {
    const pools = sortedEntries(spec.pools).flatMap(([name, { cidr }]) => claim(["pools", name], parseCidr(cidr)));
    // One that only configures Calico states the ranges of the one that installs it. Their pools must still differ.
    const isOneCalico = sibling !== undefined && !(spec.install && sibling.install);
    return isOneCalico ? pools : [...clusterClaims(spec), ...pools];
  },
};
