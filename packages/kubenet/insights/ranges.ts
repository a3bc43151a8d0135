import type { Ranges } from "../../core/insights/ranges";
import { claimsOf } from "../rules/ranges";
import type { KubenetSpec } from "../spec";

export const ranges: Ranges<KubenetSpec> = {
  // A network behind a node is someone else's: the mesh only routes to it.
  claims: (spec) =>
    claimsOf(spec).flatMap(({ use, path, cidr }) => (use === "lan" ? [] : { path: path.slice(0, 2), cidr })),
};
