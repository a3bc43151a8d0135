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
  /** The address from which the node reaches this address or DNS name. */
  readonly canReach?: string;
  /** The address of the first interface whose name matches this regular expression. */
  readonly interface?: string;
  /** The address of the first interface whose name does not match this regular expression. */
  readonly skipInterface?: string;
  /** The first address inside one of these networks. */
  readonly cidrs?: string[];
  /** The first address found, which can be that of a Docker bridge. */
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

/** Where nodes reach the Kubernetes API without a service address. */
export interface CalicoApiServerArgs {
  /** An address or DNS name that the API server's certificate covers. */
  readonly host: Input<string>;
  /**
   * The API server's TCP port.
   * @default 6443
   */
  readonly port?: number;
}

/** The IPAMConfig `default`. */
export interface CalicoIpamArgs {
  /**
   * Take addresses from each Node's `podCIDR` instead of Calico's blocks.
   * @default false
   */
  readonly hostLocal?: boolean;
  /**
   * Never borrow an address from another node's block.
   * @default false
   */
  readonly strictAffinity?: boolean;
  /**
   * Let nodes claim blocks as they need them.
   * @default true
   */
  readonly autoAllocateBlocks?: boolean;
  /**
   * The most blocks that a node claims; set `strictAffinity` with it. 0 leaves Calico's limit of 20.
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

/** The file `10-calico.conflist`. */
export interface CalicoCniArgs {
  /**
   * Running pods' addresses are filed under this name, so keep it.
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
   * The plugin's log on each node.
   * @default "/var/log/calico/cni/cni.log"
   */
  readonly logFile?: string;
  /**
   * Let pods forward packets.
   * @default false
   */
  readonly allowIpForwarding?: boolean;
  /**
   * Chain the bandwidth plugin. Calico does not bring it, so every node must have it in `binDir`.
   * @default the component's `adopt`, as Kubespray chains it
   */
  readonly bandwidth?: boolean;
  /**
   * Honour the pod annotation `cni.projectcalico.org/floatingIPs`.
   * @default false
   */
  readonly floatingIps?: boolean;
  /**
   * Honour the pod annotation `cni.projectcalico.org/ipAddrsNoIpam`.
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
  /** Labels that a node must have to run Calico, beside `kubernetes.io/os: linux`. */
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
  /** More environment variables. Felix's settings go into `felix`. */
  readonly env?: Record<string, string>;
}

export const nodeAgentShape: Shape<CalicoNodeAgentArgs> = object({
  nodeSelector: labelsShape.optional(),
  requests: quantities.optional(),
  limits: quantities.optional(),
  env: record(envName, z.string()).optional(),
});
