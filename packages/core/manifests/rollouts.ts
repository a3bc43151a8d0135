import type { DaemonSetSpec } from "./pods";

/** The annotation for a workload that Pulumi waits for neither on `up` nor on delete. */
export const skipEveryWait = { "pulumi.com/skipAwait": "true" };

/** The annotation for a workload that `up` does not wait for, but whose pods are gone when its delete ends. */
export const skipRolloutWait = { "pulumi.com/waitFor": "jsonpath={.metadata.name}" };

/** A dead node's pod is never ready, so it uses up one of `maxUnavailable` for good. */
export const rollingUpdate = (maxUnavailable: number | string): DaemonSetSpec["updateStrategy"] => ({
  type: "RollingUpdate",
  rollingUpdate: { maxUnavailable },
});
