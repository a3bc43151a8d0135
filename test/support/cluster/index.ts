export { Cluster, type Access, type PodOptions } from "./cluster";
export { prepareCluster, type ClusterOptions } from "./control-plane";
export type { FakeKubelet, FakeNodeOptions } from "./fake-kubelet";
export { busyboxImage, importImage, packImage, type ImageSpec } from "./images";
export { isReady, type Kinds, type KubeObject } from "./kinds";
export type { KubePod } from "./kube-pod";
export { needsCluster } from "./needs";
export type { JoinOptions } from "./node";
