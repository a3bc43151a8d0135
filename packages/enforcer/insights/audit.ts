import type { Audit } from "../../core/insights/audit";
import type { EnforcerSpec } from "../spec";

export const audit: Audit<EnforcerSpec> = {
  verifies: ({ verify }) => verify,
  enforcesNetworkPolicies: true,
  images: ({ images }) => images,
  accounts: /kube-network-policies/i,
  version: ({ version }) => version,
};
