import { parseCidr } from "../../core/addresses";
import { claim, clusterClaims, type Ranges } from "../../core/insights/ranges";
import { sortedEntries } from "../../core/records";
import { parseSubnet } from "../args/ranges";
import type { ContivSpec } from "../spec";

export const ranges: Ranges<ContivSpec> = {
  claims: (spec) => [
    ...clusterClaims(spec),
    ...claim(["globals", "privateSubnet"], parseCidr(spec.globals.privateSubnet)),
    ...sortedEntries(spec.networks).flatMap(([name, { subnet, subnetV6 }]) => [
      ...claim(["networks", name], parseSubnet(subnet)?.network),
      ...claim(["networks", name], parseCidr(subnetV6)),
    ]),
  ],
};
