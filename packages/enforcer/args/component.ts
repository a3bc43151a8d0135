import { apiServerShape } from "../../core/api-server";
import { dnsLabel, flag, integer, matching } from "../../core/fields";
import { object, type Shape } from "../../core/shape";
import {
  type EnforcerApiServerArgs,
  type EnforcerImagesArgs,
  type EnforcerNodeAgentArgs,
  imagesShape,
  nodeAgentShape,
} from "./install";

const version = matching(
  /^v?1(\.(0|[1-9]\d*)){2}$/,
  "is not a supported release. Give one of the series 1, such as 1.1.1.",
);

export interface NetworkPolicyEnforcerArgs {
  /** The release of kube-network-policies, from 1.0.0 on. The tests run 1.1.1. */
  readonly version: string;
  /**
   * Where the enforcer and the probes of `verify` run. It must exist, and admit pods on the host's network.
   * @default "kube-system"
   */
  readonly namespace?: string;
  /**
   * Lets new connections pass unfiltered while the enforcer has crashed or is overloaded, instead of dropping them.
   * With this, the enforcer leaves its nftables table behind when it is removed.
   * @default false
   */
  readonly failOpen?: boolean;
  /**
   * Logs every connection that the enforcer judges, with its verdict.
   * @default false
   */
  readonly logVerdicts?: boolean;
  /**
   * Serves Prometheus metrics on port 9080 of every node.
   * @default false
   */
  readonly metrics?: boolean;
  /** How nodes reach the API server, where they cannot use its service address. */
  readonly apiServer?: EnforcerApiServerArgs;
  /** The pods of the enforcer's DaemonSet. */
  readonly nodeAgent?: EnforcerNodeAgentArgs;
  /** A mirror, or other images. */
  readonly images?: EnforcerImagesArgs;
  /**
   * How many nodes restart the enforcer at once, and so are unfiltered at once. A dead node uses up one.
   * @default a tenth of the nodes, rounded up
   */
  readonly maxUnavailable?: number;
  /**
   * Makes `up` wait until every node has dropped a connection that a policy denies, and passed one that it allows.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How long `verify` waits for the enforcer to run on every node.
   * @default 600
   */
  readonly timeoutSeconds?: number;
}

export const enforcerShape: Shape<NetworkPolicyEnforcerArgs> = object({
  version,
  namespace: dnsLabel.optional(),
  failOpen: flag.optional(),
  logVerdicts: flag.optional(),
  metrics: flag.optional(),
  apiServer: apiServerShape.optional(),
  nodeAgent: nodeAgentShape.optional(),
  images: imagesShape.optional(),
  maxUnavailable: integer(1, 10_000).optional(),
  verify: flag.optional(),
  timeoutSeconds: integer(10, 86_400).optional(),
});
