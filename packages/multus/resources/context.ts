import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { skipRolloutWait } from "../../core/manifests/rollouts";
import type * as core from "../../core/resources/component";
import type { MultusAttachmentsArgs } from "../args";
import type { MultusPlan } from "../plan";
import type { MultusSpec } from "../spec";

export type Context = core.Context<MultusAttachmentsArgs, MultusSpec, MultusPlan>;

/** A Kubernetes name that no other component has, since several can add attachments to one cluster. */
export function ownName({ name }: Context, prefix: string): string {
  const owner = `${pulumi.getProject()}/${pulumi.getStack()}/${name}`;
  return `${prefix}-${createHash("sha256").update(owner).digest("hex").slice(0, 6)}`;
}

/**
 * The annotations that say whether `up` waits for a workload. skipAwait would also skip the wait on delete, and
 * Multus's rights would then go while its file is still on the nodes.
 */
export const waiting = (spec: MultusSpec, awaited: boolean): Record<string, string> =>
  awaited ? { "pulumi.com/timeoutSeconds": String(spec.timeoutSeconds) } : skipRolloutWait;
