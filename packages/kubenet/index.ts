export type { KubenetExternalPeerArgs, KubenetMeshArgs, KubenetNodeArgs, KubenetZoneArgs } from "./args";
export { type KubenetPath, KubenetVia } from "./paths";
export {
  type KubenetExternalPeerPlan,
  type KubenetNodePlan,
  type KubenetPlan,
  type KubenetZoneLink,
  planKubenet,
} from "./plan";
export { type KubenetExternalPeerOutputs, KubenetMesh, type KubenetNodeOutputs } from "./resources/mesh";
export type { KubenetExternalPeerSpec, KubenetNodeSpec, KubenetSpec, KubenetZoneSpec } from "./spec";
