import { linuxOnly } from "../core/manifests/pods";
import type { EnforcerSpec } from "./spec";

export interface EnforcerPlan {
  /** The labels of the nodes that enforce. */
  readonly nodeSelector: Record<string, string>;
  /** What the program is started with, beside its node's name. */
  readonly flags: string[];
}

export const metricsPort = 9080;

export const planFromSpec = (spec: EnforcerSpec): EnforcerPlan => ({
  nodeSelector: { ...spec.nodeAgent.nodeSelector, ...linuxOnly },
  flags: [
    // As in upstream's manifest. The program's default is that of other projects which embed it.
    "--nfqueue-id=98",
    // Upstream's default is true, and only with false does it remove its nftables table when it stops.
    `--fail-open=${String(spec.failOpen)}`,
    // The runtime's NRI socket amounts to root on the node, and a new pod is filtered no sooner with it.
    "--disable-nri",
    // The server cannot be turned off. Port 0 takes none that another program may want.
    `--metrics-bind-address=${spec.metrics ? `:${metricsPort}` : "127.0.0.1:0"}`,
    `--v=${spec.logVerdicts ? 2 : 0}`,
  ],
});
