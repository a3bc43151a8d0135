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

/** What distributes routes to the nodes: BIRD over BGP, Felix for VXLAN, or something outside Calico. */
export const CalicoBackend = { Bird: "bird", Vxlan: "vxlan", None: "none" } as const;
export type CalicoBackend = (typeof CalicoBackend)[keyof typeof CalicoBackend];

/**
 * The args of CalicoNetwork, which installs and configures Calico on a Kubernetes cluster.
 *
 * @example
 * new CalicoNetwork("calico", { version: "3.32.1", podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" });
 */
export interface CalicoNetworkArgs {
  /**
   * The Calico release to install, from the 3.31 or 3.32 series, such as "3.32.1". With `install: false`, give the
   * release that the cluster runs, which may also be 3.33.
   */
  readonly version: string;
  /**
   * Whether to accept a `version` of an earlier minor release than the cluster runs. Calico does not support
   * downgrades.
   * @default false
   */
  readonly allowDowngrade?: boolean;
  /** The cluster's IPv4 pod range. Leave it out for an IPv6-only cluster. */
  readonly podCidr?: string;
  /** The cluster's IPv6 pod range. */
  readonly podCidrV6?: string;
  /** The cluster's IPv4 service range. */
  readonly serviceCidr?: string;
  /** The cluster's IPv6 service range. */
  readonly serviceCidrV6?: string;
  /**
   * The IP pools, keyed by the name of their IPPool.
   * @default one VXLAN pool per family, `default-pool` and `default-pool-ipv6`; none with `install: false`
   */
  readonly pools?: Record<string, CalicoPoolArgs>;
  /** Addresses in the pools that Calico must not assign automatically, keyed by the name of their IPReservation. */
  readonly reservations?: Record<string, CalicoReservationArgs>;
  /** Calico's network policies, keyed by name. */
  readonly policies?: Record<string, CalicoPolicyArgs>;
  /** Labelled lists of addresses that policy rules can select, keyed by name. */
  readonly networkSets?: Record<string, CalicoNetworkSetArgs>;
  /** Ordered groups of policies, keyed by the name of their Tier. */
  readonly tiers?: Record<string, CalicoTierArgs>;
  /** The BGP settings: AS numbers, peers, filters, and what to advertise. */
  readonly bgp?: CalicoBgpArgs;
  /**
   * What distributes routes to the nodes. You seldom need to set it.
   * @default "bird" if a pool, a node or `bgp` needs it, else "vxlan"
   */
  readonly backend?: CalicoBackend;
  /**
   * The nodes that need their own settings or an SSH `host`, keyed by Node name. Calico also runs on the nodes that are
   * not listed.
   */
  readonly nodes?: Record<string, CalicoNodeArgs>;
  /** How to log in to the nodes that have a `host`. */
  readonly ssh?: SshArgs;
  /**
   * Whether the component installs Calico. With false, it manages only pools, policies, BGP and Felix settings, on a
   * cluster that already runs Calico.
   * @default true
   */
  readonly install?: boolean;
  /**
   * Whether to take over an existing Calico, such as one that Kubespray installed. Its objects keep their names, and
   * `destroy` leaves them in place.
   * @default false
   */
  readonly adopt?: boolean;
  /**
   * The namespace in which calico-node runs.
   * @default "kube-system"
   */
  readonly namespace?: string;
  /**
   * The MTU of the links between nodes. The pods' MTU is this value minus the overhead of the encapsulation or of
   * WireGuard.
   * @default detected by each node
   */
  readonly underlayMtu?: number;
  /** The pods' MTU. Set either this or `underlayMtu`. */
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
  /** Runs Typha, a cache that takes load off the API server in clusters of more than about 50 nodes. */
  readonly typha?: CalicoTyphaArgs;
  /** Keeps Calico's data in etcd instead of the Kubernetes API. The datastore cannot change later. */
  readonly etcd?: CalicoEtcdArgs;
  /** The API server's real endpoint, for nodes that cannot reach it through the `kubernetes` Service. */
  readonly apiServer?: CalicoApiServerArgs;
  /**
   * Whether to encrypt pod traffic between nodes with WireGuard.
   * @default false
   */
  readonly wireguard?: boolean;
  /**
   * Whether to use the eBPF data plane, which replaces kube-proxy. It requires `apiServer`.
   * @default false
   */
  readonly ebpf?: boolean;
  /**
   * Whether to serve Prometheus metrics, from Felix on port 9091 and from Typha on port 9093.
   * @default false
   */
  readonly metrics?: boolean;
  /** Fields of the FelixConfiguration, under Calico's own names, such as `{ logSeverityScreen: "Warning" }`. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- Pulumi's schema inference refuses `unknown`
  readonly felix?: Record<string, any>;
  /** How pods get their addresses. */
  readonly ipam?: CalicoIpamArgs;
  /** The CNI configuration on each node. */
  readonly cni?: CalicoCniArgs;
  /** The placement, resources and environment of calico-node's pods. */
  readonly nodeAgent?: CalicoNodeAgentArgs;
  /** A registry mirror, or your own images. */
  readonly images?: CalicoImagesArgs;
  /**
   * Where the CRDs come from.
   * @default this library's compact ones; none with `adopt`, `etcd` or `install: false`
   */
  readonly crds?: CalicoCrdsArgs;
  /** Where the nodes with a `host` download and install calicoctl. */
  readonly calicoctl?: CalicoctlArgs;
  /**
   * Whether to install curl and openssl on hosts that lack them.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * How many nodes may restart calico-node at once. Each offline node raises the limit by one. With the node mesh, a
   * node is not ready until a second node runs BIRD, so starting BIRD takes two at once.
   * @default 1; 2 while the node mesh runs and all pods are on VXLAN
   */
  readonly maxUnavailable?: number;
  /**
   * Whether `up` waits until Calico is ready on every node, checks the BGP sessions, and sends packets between pods.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How many seconds `verify` waits for each DaemonSet or Deployment to roll out.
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
