import type { z } from "zod";
import type { Checked } from "./report";

/** All that is known of a component without Pulumi's runtime. */
export interface Definition<Args, Spec, Plan> {
  /** The component's class, which is also the last part of its type token. */
  readonly className: string;
  /** The key of the ready stack's config that holds its args. */
  readonly configKey: string;
  readonly shape: z.ZodType;
  /** Finds every problem of the args, and fills in the defaults. */
  check(args: Args): Checked<Spec>;
  /** For a spec that has passed its checks. */
  plan(spec: Spec): Plan;
}
