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

/** The args of `NetworkPolicyEnforcer`. */
export interface NetworkPolicyEnforcerArgs {
  /** The release of kube-network-policies to install. Releases from 1.0.0 on are accepted, and 1.1.1 is tested. */
  readonly version: string;
  /**
   * The namespace of the enforcer, and of the test pods that `verify` starts. The namespace must exist, and must allow
   * pods on the host network.
   * @default "kube-system"
   */
  readonly namespace?: string;
  /**
   * Lets new connections pass unfiltered, instead of dropping them, while the enforcer is crashed or overloaded. With
   * this setting, removing the enforcer leaves its nftables table on the nodes.
   * @default false
   */
  readonly failOpen?: boolean;
  /**
   * Logs every connection that the enforcer checks, and whether it was allowed or denied.
   * @default false
   */
  readonly logVerdicts?: boolean;
  /**
   * Serves Prometheus metrics on port 9080 of every node.
   * @default false
   */
  readonly metrics?: boolean;
  /** The address of the API server, for nodes that cannot reach it through the `kubernetes` Service. */
  readonly apiServer?: EnforcerApiServerArgs;
  /** The node selector and resources of the enforcer's pods. */
  readonly nodeAgent?: EnforcerNodeAgentArgs;
  /** A registry mirror, replacement images and pull secrets. */
  readonly images?: EnforcerImagesArgs;
  /**
   * How many nodes may restart the enforcer at the same time during an update. Traffic on those nodes is unfiltered
   * meanwhile. A dead node counts towards this number.
   * @default a tenth of the nodes, rounded up
   */
  readonly maxUnavailable?: number;
  /**
   * Makes every `up` test that each node drops a connection that a policy denies, and passes one that the policy
   * allows.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How many seconds `verify` waits for the enforcer to run on every node.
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
