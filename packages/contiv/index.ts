export * from "./args";
export { type ContivObject, type ContivPlan, planContiv } from "./plan";
export { ContivNetwork } from "./resources/component";
export type { ContivApiProxySpec, ContivEndpointGroupSpec, ContivNodeSpec, ContivSpec, ContivSubnetSpec } from "./spec";
