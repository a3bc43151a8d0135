import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import type { Family } from "../../core/addresses";
import { absolutePath, cidr, flag, hostAddress, matching } from "../../core/fields";
import { labelsShape } from "../../core/manifests/labels";
import { quantities } from "../../core/manifests/quantities";
import { object, record, type Shape } from "../../core/shape";
import { goRegExp } from "../rules/upstream/fields";
import { maxBlocksPerHost } from "../rules/upstream/ipam";
import { someOf } from "./fields";

/** How a node finds its own address. Set one key. */
export interface CalicoAddressDetectionArgs {
  /** Use the address from which the node reaches this address or DNS name. */
  readonly canReach?: string;
  /** Use the address of the first interface whose name matches this regular expression. */
  readonly interface?: string;
  /** Use the address of the first interface whose name does not match this regular expression. */
  readonly skipInterface?: string;
  /** Use the node's first address inside one of these networks. */
  readonly cidrs?: string[];
  /** Use the first address that Calico finds. That can be the address of a Docker bridge. */
  readonly firstFound?: boolean;
}

export const addressDetectionShape = (family: Family): Shape<CalicoAddressDetectionArgs> =>
  object({
    canReach: hostAddress.optional(),
    interface: goRegExp.optional(),
    skipInterface: goRegExp.optional(),
    cidrs: someOf(cidr(family)).optional(),
    firstFound: flag.optional(),
  });

/** Where nodes reach the Kubernetes API directly, without the `kubernetes` Service. */
export interface CalicoApiServerArgs {
  /** An address or DNS name that the API server's certificate covers. */
  readonly host: Input<string>;
  /**
   * The API server's TCP port.
   * @default 6443
   */
  readonly port?: number;
}

/** How pods get their addresses. Calico keeps its own settings for this in the IPAMConfig named `default`. */
export interface CalicoIpamArgs {
  /**
   * Whether pods get addresses from their Node's `podCIDR` instead of from Calico's blocks.
   * @default false
   */
  readonly hostLocal?: boolean;
  /**
   * Whether to forbid a node to borrow addresses from another node's block.
   * @default false
   */
  readonly strictAffinity?: boolean;
  /**
   * Whether nodes claim new address blocks as they need them.
   * @default true
   */
  readonly autoAllocateBlocks?: boolean;
  /**
   * The most blocks that one node may claim. Set `strictAffinity` with it. With 0, Calico's own limit of 20 applies.
   * @default 0
   */
  readonly maxBlocksPerHost?: number;
}

export const ipamShape: Shape<CalicoIpamArgs> = object({
  hostLocal: flag.optional(),
  strictAffinity: flag.optional(),
  autoAllocateBlocks: flag.optional(),
  maxBlocksPerHost: maxBlocksPerHost.optional(),
});

const networkName = matching(/^[A-Za-z0-9][\w.-]*$/, "is not a CNI network's name. Use letters, digits and . _ -.");

/** The settings of `10-calico.conflist`, Calico's CNI file on each node. */
export interface CalicoCniArgs {
  /**
   * The CNI network's name. Calico records pods' addresses under this name, so do not change it while pods run.
   * @default "k8s-pod-network"
   */
  readonly networkName?: string;
  /**
   * Where the container runtime looks for CNI configurations.
   * @default "/etc/cni/net.d"
   */
  readonly configDir?: string;
  /**
   * Where the container runtime looks for CNI plugins.
   * @default "/opt/cni/bin"
   */
  readonly binDir?: string;
  /**
   * The path of the CNI plugin's log on each node.
   * @default "/var/log/calico/cni/cni.log"
   */
  readonly logFile?: string;
  /**
   * Whether pods may forward packets.
   * @default false
   */
  readonly allowIpForwarding?: boolean;
  /**
   * Whether to chain the bandwidth plugin. Calico does not ship that plugin, so every node must have it in `binDir`.
   * @default the component's `adopt`, because Kubespray chains the plugin
   */
  readonly bandwidth?: boolean;
  /**
   * Whether to honour the pod annotation `cni.projectcalico.org/floatingIPs`.
   * @default false
   */
  readonly floatingIps?: boolean;
  /**
   * Whether to honour the pod annotation `cni.projectcalico.org/ipAddrsNoIpam`.
   * @default false
   */
  readonly ipAddrsNoIpam?: boolean;
}

export const cniShape: Shape<CalicoCniArgs> = object({
  networkName: networkName.optional(),
  configDir: absolutePath.optional(),
  binDir: absolutePath.optional(),
  logFile: absolutePath.optional(),
  allowIpForwarding: flag.optional(),
  bandwidth: flag.optional(),
  floatingIps: flag.optional(),
  ipAddrsNoIpam: flag.optional(),
});

const envName = matching(/^[A-Za-z_]\w*$/, "is not a variable's name. Use letters, digits and underscores.");

/** The pods of the calico-node DaemonSet. */
export interface CalicoNodeAgentArgs {
  /** Labels that a node must have to run Calico, in addition to `kubernetes.io/os: linux`. */
  readonly nodeSelector?: Record<string, string>;
  /**
   * The resources that calico-node requests.
   * @default { cpu: "250m" }
   */
  readonly requests?: Record<string, string>;
  /**
   * The resource limits of calico-node.
   * @default none
   */
  readonly limits?: Record<string, string>;
  /** More environment variables for calico-node. Put Felix's settings into `felix` instead. */
  readonly env?: Record<string, string>;
}

export const nodeAgentShape: Shape<CalicoNodeAgentArgs> = object({
  nodeSelector: labelsShape.optional(),
  requests: quantities.optional(),
  limits: quantities.optional(),
  env: record(envName, z.string()).optional(),
});
