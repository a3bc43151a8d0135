import * as pulumi from "@pulumi/pulumi";
import { type Dependency, whenDone } from "./step";

export interface SlowWait {
  /** The workload that `up` waits for. */
  readonly awaited: Pick<pulumi.Resource, "urn">;
  /** The wait begins once these are done. */
  readonly after: readonly Dependency[];
  readonly timeoutSeconds: number;
}

/** The provider's timeout names no cure, so this warns while the wait is still on. The warning outlasts the failure. */
export function adviseIfSlow(advice: string, { awaited, after, timeoutSeconds }: SlowWait): void {
  if (pulumi.runtime.isDryRun()) return;
  let timer: NodeJS.Timeout | undefined;
  whenDone(after).apply(() => {
    // Not on the workload: a message for a resource waits until that is done.
    timer = setTimeout(() => void pulumi.log.warn(advice), Math.min(90, timeoutSeconds / 2) * 1000).unref();
  });
  awaited.urn.apply(() => clearTimeout(timer));
}
