import type { Tables } from "../../core/insights/tables";
import { mapRecord } from "../../core/records";
import type { ContivSpec } from "../spec";

export const tables = (spec: ContivSpec): Tables => ({
  networks: mapRecord(spec.networks, ({ tenant, subnet, gateway, subnetV6, type, encapsulation, tag }) => ({
    tenant,
    subnet,
    gateway,
    subnetV6,
    type,
    encapsulation,
    tag,
  })),
  nodes: mapRecord(spec.nodes, ({ controlPlane }) => ({ controlPlane })),
});
