import type { Input } from "@pulumi/pulumi";

/** Raised when a spec changes in a way that an older policy pack would misread. */
export const summaryVersion = 1;

/** A component's inputs as the engine sees them: the readable diff of a preview, and what policies plan from. */
export interface Summary<Spec> {
  readonly summaryVersion: number;
  /** The defaulted structure. Nothing in it can be unknown or secret. */
  readonly spec: Spec;
  /** Each node's address, which may be unknown in a preview. */
  readonly endpoints: Record<string, Input<string>>;
}

export const componentType = (className: string): string => `podnet:index:${className}`;
