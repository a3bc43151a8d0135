// Reads which pools there are, and who has their addresses.
import type { ClusterApi } from "../../core/cluster/api";
import { addressesOf, hasEnded, type LiveMetadata, type LivePod } from "../../core/cluster/objects";
import { probeName } from "../manifests/probe";
import type { Holder } from "../rules/live/pool-changes";
import type { LiveObject } from "../rules/live/objects";
import type { IpPoolSpec } from "../rules/upstream/pool";
import { calicoPath } from "./cluster";

export type LivePool = LiveObject<IpPoolSpec> & { readonly metadata: LiveMetadata; readonly spec: IpPoolSpec };

export const readPools = (api: ClusterApi): Promise<LivePool[]> => api.list(calicoPath("IPPool"));

interface LiveService {
  readonly metadata: LiveMetadata;
  readonly status?: { readonly loadBalancer?: { readonly ingress?: readonly { readonly ip?: string }[] } };
}

const nameOf = ({ namespace = "", name }: LiveMetadata): string => `${namespace}/${name}`;

/** From Kubernetes, not from Calico's blocks: those are out of reach with etcd, and hold addresses that have leaked. */
export async function readHolders(api: ClusterApi): Promise<Holder[]> {
  const [pods, services] = await Promise.all([
    api.list<LivePod>("/api/v1/pods", { labelSelector: `k8s-app!=${probeName}` }),
    api.list<LiveService>("/api/v1/services"),
  ]);
  return [
    ...pods
      .filter((pod) => !pod.spec.hostNetwork && !hasEnded(pod))
      .flatMap((pod) => addressesOf(pod).map((address) => ({ address, name: `the pod ${nameOf(pod.metadata)}` }))),
    ...services.flatMap(({ metadata, status }) =>
      (status?.loadBalancer?.ingress ?? []).map(({ ip = "" }) => ({
        address: ip,
        name: `the Service ${nameOf(metadata)}`,
      })),
    ),
  ];
}
