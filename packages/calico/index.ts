export * from "./args";
export * from "./args-bgp";
export * from "./args-install";
export { planCalico } from "./check";
export type { CalicoNodePlan, CalicoObject, CalicoPeerPlan, CalicoPlan } from "./plan";
export type { CalicoRelease } from "./releases";
export { CalicoNetwork, type CalicoPoolOutputs } from "./resources/network";
export * from "./spec";
