export * from "./args";
export { type CalicoNodePlan, type CalicoPlan, planCalico } from "./plan";
export type { CalicoObject } from "./plan/objects";
export type { CalicoPeerPlan } from "./plan/peers";
export type { CalicoEntryPlan, CalicoPoliciesPlan, CalicoScopedObject } from "./plan/policies";
export { CalicoNetwork, type CalicoPoolOutputs } from "./resources/component";
export type { CalicoRelease } from "./rules/upstream/releases";
export type {
  CalicoBgpSpec,
  CalicoCrdsSpec,
  CalicoEtcdSpec,
  CalicoImagesSpec,
  CalicoNetworkSetSpec,
  CalicoNodeSpec,
  CalicoPeerSpec,
  CalicoPoliciesSpec,
  CalicoPolicySpec,
  CalicoPoolSpec,
  CalicoSpec,
  CalicoTyphaSpec,
  CalicoTyphaTlsSpec,
} from "./spec";
