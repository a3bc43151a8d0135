// What the package exports of the args. Their shapes are not a part of it.
export { KubenetRollout } from "./component";
export type { KubenetExternalPeerArgs, KubenetMeshArgs, KubenetZoneArgs } from "./component";
export type { KubenetNodeArgs } from "./nodes";
