// What the package exports of the args. Their shapes are not a part of it.
export type { KubenetExternalPeerArgs, KubenetMeshArgs, KubenetZoneArgs } from "./component";
export type { KubenetNodeArgs } from "./nodes";
