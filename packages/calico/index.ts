export * from "./args/component";
export * from "./args/bgp";
export * from "./args/install";
export { planCalico } from "./rules";
export type { CalicoNodePlan, CalicoObject, CalicoPeerPlan, CalicoPlan } from "./plan";
export type { CalicoRelease } from "./rules/upstream/releases";
export { CalicoNetwork, type CalicoPoolOutputs } from "./resources/component";
export * from "./spec/types";
