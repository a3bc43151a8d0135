import type { Audit } from "../../core/insights/audit";
import type { MultusSpec } from "../spec";

export const audit: Audit<MultusSpec> = {
  verifies: ({ verify }) => verify,
  images: ({ images }) => images,
  accounts: /multus|whereabouts/i,
  version: ({ multus }) => multus?.version,
};
