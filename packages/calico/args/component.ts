import type { Input } from "@pulumi/pulumi";
import type { HostOptions, SshArgs } from "../../core/hosts";
import type { CalicoBgpArgs, CalicoNodePeerArgs } from "./bgp";
import type {
  CalicoAddressDetectionArgs,
  CalicoApiServerArgs,
  CalicoCniArgs,
  CalicoCrdsArgs,
  CalicoctlArgs,
  CalicoEtcdArgs,
  CalicoImagesArgs,
  CalicoIpamArgs,
  CalicoNodeAgentArgs,
  CalicoTyphaArgs,
} from "./install";

/** How packets between nodes are wrapped. The cross-subnet modes wrap only what leaves the node's subnet. */
export const CalicoEncapsulation = {
  Ipip: "ipip",
  IpipCrossSubnet: "ipipCrossSubnet",
  Vxlan: "vxlan",
  VxlanCrossSubnet: "vxlanCrossSubnet",
  None: "none",
} as const;
export type CalicoEncapsulation = (typeof CalicoEncapsulation)[keyof typeof CalicoEncapsulation];

/** What brings routes to a node: BIRD over BGP, Felix for VXLAN, or something outside Calico. */
export const CalicoBackend = { Bird: "bird", Vxlan: "vxlan", None: "none" } as const;
export type CalicoBackend = (typeof CalicoBackend)[keyof typeof CalicoBackend];

/** What takes addresses from a pool. */
export const CalicoPoolUse = { Workload: "workload", Tunnel: "tunnel", LoadBalancer: "loadBalancer" } as const;
export type CalicoPoolUse = (typeof CalicoPoolUse)[keyof typeof CalicoPoolUse];

/** An IPPool. */
export interface CalicoPoolArgs {
  /** Inside `podCidr` or `podCidrV6`, unless it is for load balancers. It cannot change: migrate to a second pool. */
  readonly cidr: string;
  /**
   * The prefix length of the blocks that nodes claim. It cannot change either.
   * @default 26, or 122 for IPv6
   */
  readonly blockSize?: number;
  /**
   * How the pool's packets travel between nodes.
   * @default "vxlan"; "none" for load balancers, and with the backend "none"
   */
  readonly encapsulation?: CalicoEncapsulation;
  /**
   * Masquerade what leaves the pools.
   * @default true for IPv4 pods, else false
   */
  readonly natOutgoing?: boolean;
  /**
   * Give out no more addresses. Running pods keep theirs.
   * @default false
   */
  readonly disabled?: boolean;
  /**
   * The nodes that use this pool, as a Calico selector: `rack == 'a'`.
   * @default "all()"
   */
  readonly nodeSelector?: string;
  /** The namespaces that use this pool, as a Calico selector. */
  readonly namespaceSelector?: string;
  /**
   * What takes addresses from the pool.
   * @default ["workload", "tunnel"], or ["workload"] with a `namespaceSelector`
   */
  readonly uses?: CalicoPoolUse[];
  /**
   * Give addresses only to pods that ask for this pool by annotation.
   * @default false
   */
  readonly manualAssignment?: boolean;
  /**
   * Keep the pool's routes out of BGP.
   * @default false
   */
  readonly disableBgpExport?: boolean;
  /**
   * The pool exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

/** What is special about one node. Its key is its name in `kubectl get nodes`. */
export interface CalicoNodeArgs extends HostOptions {
  /** The address or DNS name to log in to. With it, the host gets calicoctl and the NetworkManager drop-in. */
  readonly host?: Input<string>;
  /** The node's address in the cluster. It is only checked, against the ranges, the routers and the other nodes. */
  readonly address?: Input<string>;
  /**
   * The node's own AS number.
   * @default `bgp.asNumber`
   */
  readonly asNumber?: number;
  /** Routers that only this node peers with. */
  readonly peers?: Record<string, CalicoNodePeerArgs>;
  /** Makes the node a route reflector. It has the form of an IPv4 address: `244.0.0.1`. */
  readonly routeReflectorClusterId?: string;
  /** Labels for the Kubernetes Node, which the selectors of pools and peers see. */
  readonly labels?: Record<string, string>;
}

/**
 * Calico on a Kubernetes cluster.
 *
 * @example
 * new CalicoNetwork("calico", { version: "3.32.1", podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" });
 */
export interface CalicoNetworkArgs {
  /** A release of 3.31 or 3.32, such as "3.32.1". With `install: false`, the one that the cluster runs. */
  readonly version: string;
  /** The cluster's IPv4 pod range. Leave it out for IPv6 only. */
  readonly podCidr?: string;
  /** The cluster's IPv6 pod range. */
  readonly podCidrV6?: string;
  /** The cluster's IPv4 service range. */
  readonly serviceCidr?: string;
  /** The cluster's IPv6 service range. */
  readonly serviceCidrV6?: string;
  /**
   * The address pools, by the name of their IPPool.
   * @default one VXLAN pool per family, `default-pool` and `default-pool-ipv6`; none with `install: false`
   */
  readonly pools?: Record<string, CalicoPoolArgs>;
  /** AS numbers, routers and what to advertise. */
  readonly bgp?: CalicoBgpArgs;
  /**
   * What brings routes to the nodes.
   * @default "bird" if a pool, a node or `bgp` needs it, else "vxlan"
   */
  readonly backend?: CalicoBackend;
  /** The nodes that have settings or host steps of their own. Calico runs on the others too. */
  readonly nodes?: Record<string, CalicoNodeArgs>;
  /** How to log in to the nodes that have a `host`. */
  readonly ssh?: SshArgs;
  /**
   * False manages only pools, BGP and Felix settings, on a cluster that already runs Calico.
   * @default true
   */
  readonly install?: boolean;
  /**
   * Take over what Kubespray installed. Objects keep their names, and `destroy` leaves them running.
   * @default false
   */
  readonly adopt?: boolean;
  /**
   * Where calico-node runs.
   * @default "kube-system"
   */
  readonly namespace?: string;
  /**
   * The MTU of the links between nodes. Pods get what the encapsulation and WireGuard leave of it.
   * @default detected by each node
   */
  readonly underlayMtu?: number;
  /** The pods' MTU, instead of `underlayMtu`. */
  readonly podMtu?: number;
  /**
   * How a node finds its IPv4 address.
   * @default the Node's InternalIP
   */
  readonly addressDetection?: CalicoAddressDetectionArgs;
  /**
   * How a node finds its IPv6 address.
   * @default the Node's InternalIP
   */
  readonly addressDetectionV6?: CalicoAddressDetectionArgs;
  /** Run Typha, which shields the API server in clusters of more than about 50 nodes. */
  readonly typha?: CalicoTyphaArgs;
  /** Keep Calico's data in etcd instead of the Kubernetes API. It cannot change later. */
  readonly etcd?: CalicoEtcdArgs;
  /** The API server's real endpoint, for nodes that cannot reach its service address. */
  readonly apiServer?: CalicoApiServerArgs;
  /**
   * Encrypt pod traffic between nodes.
   * @default false
   */
  readonly wireguard?: boolean;
  /**
   * Use the eBPF data plane, which replaces kube-proxy. It needs `apiServer`.
   * @default false
   */
  readonly ebpf?: boolean;
  /**
   * Serve Prometheus metrics, from Felix on port 9091 and from Typha on 9093.
   * @default false
   */
  readonly metrics?: boolean;
  /** Fields of the FelixConfiguration, by Calico's own names: `{ logSeverityScreen: "Warning" }`. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- Pulumi's schema inference refuses `unknown`
  readonly felix?: Record<string, any>;
  /** How pods get their addresses. */
  readonly ipam?: CalicoIpamArgs;
  /** The CNI configuration on each node. */
  readonly cni?: CalicoCniArgs;
  /** The pods of the calico-node DaemonSet. */
  readonly nodeAgent?: CalicoNodeAgentArgs;
  /** Other images than upstream's. */
  readonly images?: CalicoImagesArgs;
  /**
   * Where the CRDs come from.
   * @default this library's compact ones; none with `adopt`, `etcd` or `install: false`
   */
  readonly crds?: CalicoCrdsArgs;
  /** Where hosts get calicoctl. */
  readonly calicoctl?: CalicoctlArgs;
  /**
   * Let hosts install curl and openssl if they lack them.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * How many nodes restart calico-node at once. Each offline node adds one.
   * @default 1
   */
  readonly maxUnavailable?: number;
  /**
   * Make `up` wait until Calico is ready on every node.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How long `verify` waits for each rollout.
   * @default 600
   */
  readonly rolloutTimeoutSeconds?: number;
}
