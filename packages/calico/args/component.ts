import { z } from "zod";
import { apiServerShape } from "../../core/api-server";
import { cidr, dnsLabel, dnsSubdomain, flag, integer } from "../../core/fields";
import { type SshArgs, sshShape } from "../../core/hosts";
import { object, record, type Shape } from "../../core/shape";
import { felixShape } from "../rules/upstream/felix";
import { versionRule } from "../rules/upstream/releases";
import { bgpShape, type CalicoBgpArgs } from "./bgp";
import {
  type CalicoCrdsArgs,
  type CalicoctlArgs,
  calicoctlShape,
  type CalicoImagesArgs,
  crdsShape,
  imagesShape,
} from "./downloads";
import { type CalicoEtcdArgs, etcdShape } from "./etcd";
import {
  addressDetectionShape,
  type CalicoAddressDetectionArgs,
  type CalicoApiServerArgs,
  type CalicoCniArgs,
  type CalicoIpamArgs,
  type CalicoNodeAgentArgs,
  cniShape,
  ipamShape,
  nodeAgentShape,
} from "./install";
import { type CalicoNetworkSetArgs, type CalicoReservationArgs, networkSetShape, reservationShape } from "./nets";
import { type CalicoNodeArgs, nodeShape } from "./nodes";
import { type CalicoPolicyArgs, type CalicoTierArgs, policyShape, tierShape } from "./policies";
import { type CalicoPoolArgs, poolShape } from "./pools";
import { type CalicoTyphaArgs, typhaShape } from "./typha";

/** What brings routes to a node: BIRD over BGP, Felix for VXLAN, or something outside Calico. */
export const CalicoBackend = { Bird: "bird", Vxlan: "vxlan", None: "none" } as const;
export type CalicoBackend = (typeof CalicoBackend)[keyof typeof CalicoBackend];

/**
 * Calico on a Kubernetes cluster.
 *
 * @example
 * new CalicoNetwork("calico", { version: "3.32.1", podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" });
 */
export interface CalicoNetworkArgs {
  /** A release of 3.31 or 3.32, such as "3.32.1". With `install: false`, the one that the cluster runs, up to 3.33. */
  readonly version: string;
  /**
   * Accept a `version` of an earlier minor release than the one that runs. Calico does not support that.
   * @default false
   */
  readonly allowDowngrade?: boolean;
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
  /** Addresses of the pools that Calico does not give out, by the name of their IPReservation. */
  readonly reservations?: Record<string, CalicoReservationArgs>;
  /** Calico's network policies, by name. */
  readonly policies?: Record<string, CalicoPolicyArgs>;
  /** Labelled lists of addresses for the policies' rules to select, by name. */
  readonly networkSets?: Record<string, CalicoNetworkSetArgs>;
  /** Ordered groups of policies, by the name of their Tier. */
  readonly tiers?: Record<string, CalicoTierArgs>;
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
   * False manages only pools, policies, BGP and Felix settings, on a cluster that already runs Calico.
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
   * @default 1; 2 while the node mesh runs and all pods are on VXLAN, as a node is not ready until a second one has BIRD
   */
  readonly maxUnavailable?: number;
  /**
   * Make `up` wait until Calico is ready on every node, check its BGP sessions, and send packets between pods.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How long `verify` waits for each rollout.
   * @default 600
   */
  readonly rolloutTimeoutSeconds?: number;
}

export const calicoShape: Shape<CalicoNetworkArgs> = object({
  version: versionRule,
  allowDowngrade: flag.optional(),
  podCidr: cidr(4).optional(),
  podCidrV6: cidr(6).optional(),
  serviceCidr: cidr(4).optional(),
  serviceCidrV6: cidr(6).optional(),
  pools: record(dnsSubdomain, poolShape).optional(),
  reservations: record(dnsSubdomain, reservationShape).optional(),
  policies: record(dnsSubdomain, policyShape).optional(),
  networkSets: record(dnsSubdomain, networkSetShape).optional(),
  tiers: record(dnsLabel, tierShape).optional(),
  bgp: bgpShape.optional(),
  backend: z.enum(CalicoBackend).optional(),
  nodes: record(dnsSubdomain, nodeShape).optional(),
  ssh: sshShape.optional(),
  install: flag.optional(),
  adopt: flag.optional(),
  namespace: dnsLabel.optional(),
  underlayMtu: integer(576, 65535).optional(),
  podMtu: integer(500, 65535).optional(),
  addressDetection: addressDetectionShape(4).optional(),
  addressDetectionV6: addressDetectionShape(6).optional(),
  typha: typhaShape.optional(),
  etcd: etcdShape.optional(),
  apiServer: apiServerShape.optional(),
  wireguard: flag.optional(),
  ebpf: flag.optional(),
  metrics: flag.optional(),
  felix: felixShape.optional(),
  ipam: ipamShape.optional(),
  cni: cniShape.optional(),
  nodeAgent: nodeAgentShape.optional(),
  images: imagesShape.optional(),
  crds: crdsShape.optional(),
  calicoctl: calicoctlShape.optional(),
  installPackages: flag.optional(),
  maxUnavailable: integer(1, 10_000).optional(),
  verify: flag.optional(),
  rolloutTimeoutSeconds: integer(1, 86_400).optional(),
});
