// Has the cluster itself clear away what a check has made, should `up` be killed before it can.
import { randomBytes } from "node:crypto";
import { selectorLabels } from "../manifests/labels";
import type { PodSpec } from "../manifests/pods";
import type { ClusterApi } from "./api";

/** An entry of `metadata.ownerReferences`. The garbage collector deletes an object whose owner has gone. */
export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

export interface OwnerSetup {
  readonly namespace: string;
  /** Its label `k8s-app`, and the start of its name. */
  readonly app: string;
  readonly lifetimeSeconds: number;
  /** It also goes with this. */
  readonly owner: OwnerReference;
  /** It never runs, but admission sees it. */
  readonly pod: PodSpec;
}

/** The owner exists while `use` runs, and for its lifetime at most. It is a Job that starts no pod, and so times out. */
export async function withShortLivedOwner<Result>(
  api: ClusterApi,
  { namespace, app, lifetimeSeconds, owner, pod }: OwnerSetup,
  use: (owner: OwnerReference) => Promise<Result>,
): Promise<Result> {
  const path = `/apis/batch/v1/namespaces/${namespace}/jobs`;
  const type = { apiVersion: "batch/v1", kind: "Job" };
  const name = `${app}-${randomBytes(3).toString("hex")}`;
  try {
    const { uid } = await api.apply(`${path}/${name}`, {
      ...type,
      metadata: { name, labels: selectorLabels(app), ownerReferences: [owner] },
      spec: {
        parallelism: 0,
        completions: 1,
        activeDeadlineSeconds: lifetimeSeconds,
        ttlSecondsAfterFinished: 0,
        template: { spec: { ...pod, restartPolicy: "Never" } },
      },
    });
    return await use({ ...type, name, uid });
  } finally {
    // By default, a Job would leave what it owns behind.
    await api.delete(path, { labelSelector: `k8s-app=${app}`, propagationPolicy: "Background" });
  }
}
