export * from "./args";
export { type KubenetPath, KubenetVia } from "./plan/paths";
export {
  type KubenetExternalPeerPlan,
  type KubenetNodePlan,
  type KubenetPlan,
  type KubenetZoneLink,
  planKubenet,
} from "./plan";
export {
  type KubenetExternalPeerOutputs,
  KubenetMesh,
  type KubenetNodeAddresses,
  type KubenetNodeOutputs,
} from "./resources/component";
export type { KubenetExternalPeerSpec, KubenetNodeSpec, KubenetSpec, KubenetZoneSpec } from "./spec";
