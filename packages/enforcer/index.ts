export * from "./args";
export { NetworkPolicyEnforcer } from "./resources/component";
export type { EnforcerSpec } from "./spec";
