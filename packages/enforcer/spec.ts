import { resolveImages, upstreamBusybox } from "../core/manifests/images";
import { sortedRecord } from "../core/records";
import type { EnforcerNodeAgentArgs, NetworkPolicyEnforcerArgs } from "./args";

/** The args with their defaults: plain, sorted, and free of anything unknown or secret. */
export interface EnforcerSpec {
  /** With no leading v. */
  readonly version: string;
  readonly namespace: string;
  readonly failOpen: boolean;
  readonly logVerdicts: boolean;
  readonly metrics: boolean;
  /** Without the host, which may be unknown. */
  readonly apiServer?: { readonly port: number };
  readonly nodeAgent: Required<EnforcerNodeAgentArgs>;
  /** Exactly the images that will run. */
  readonly images: { readonly enforcer: string; readonly busybox?: string };
  readonly pullSecrets: string[];
  /** A count, or a percentage of the nodes. */
  readonly maxUnavailable: number | string;
  readonly verify: boolean;
  readonly timeoutSeconds: number;
}

/** A request above its limit is refused, so a default gives way to a limit. Kubernetes then requests the limit. */
const defaultRequests = (limits: Record<string, string> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries({ cpu: "100m", memory: "50Mi" }).filter(([resource]) => !(resource in limits)));

export function toSpec(args: NetworkPolicyEnforcerArgs): EnforcerSpec {
  const { nodeAgent, apiServer, verify = true } = args;
  // The shape check drops a malformed version.
  const version = (args.version as string | undefined)?.replace(/^v/, "") ?? "";
  const { pullSecrets = [], ...overrides } = args.images ?? {};
  const { enforcer, busybox } = resolveImages(
    {
      enforcer: { registry: "registry.k8s.io", repository: "networking/kube-network-policies", tag: `v${version}` },
      busybox: upstreamBusybox,
    },
    overrides,
  );
  return {
    version,
    namespace: args.namespace ?? "kube-system",
    failOpen: args.failOpen ?? false,
    logVerdicts: args.logVerdicts ?? false,
    metrics: args.metrics ?? false,
    apiServer: apiServer && { port: apiServer.port ?? 6443 },
    nodeAgent: {
      nodeSelector: sortedRecord(nodeAgent?.nodeSelector),
      requests: sortedRecord(nodeAgent?.requests ?? defaultRequests(nodeAgent?.limits)),
      limits: sortedRecord(nodeAgent?.limits),
    },
    images: { enforcer, busybox: verify ? busybox : undefined },
    pullSecrets,
    maxUnavailable: args.maxUnavailable ?? "10%",
    verify,
    timeoutSeconds: args.timeoutSeconds ?? 600,
  };
}
