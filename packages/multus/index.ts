export * from "./args";
export type { MultusNeed, MultusPlannedNeed } from "./plan/needs";
export { type MultusAttachmentPlan, type MultusNodePlan, type MultusPlan, planMultus } from "./plan";
export { type MultusAttachmentOutputs, MultusAttachments } from "./resources/component";
export type { MultusAttachmentSpec, MultusInstallSpec, MultusSpec, MultusTestPodSpec } from "./spec";
