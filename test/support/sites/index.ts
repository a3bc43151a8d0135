export { calicoOnEtcd, calicoOnKubernetes, type CalicoSite, etcdAt } from "./calico";
export { contiv } from "./contiv";
export { atomicMesh, mesh, type MeshSite } from "./mesh";
export { multus } from "./multus";
export * from "./expectations";
export { type Site, type Snapshot, type Subject } from "./site";
export { SharedSite } from "./shared-site";
