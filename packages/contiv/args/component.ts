import type { Input } from "@pulumi/pulumi";
import type { HostArgs, SshArgs } from "../../core/hosts";
import type {
  ContivBgpArgs,
  ContivEndpointGroupArgs,
  ContivGlobalsArgs,
  ContivNetMode,
  ContivSubnetArgs,
  ContivTenantArgs,
} from "./objects";

export const ContivForwardMode = { Routing: "routing", Bridge: "bridge" } as const;
export type ContivForwardMode = (typeof ContivForwardMode)[keyof typeof ContivForwardMode];

export const ContivFabricMode = { Default: "default", Aci: "aci" } as const;
export type ContivFabricMode = (typeof ContivFabricMode)[keyof typeof ContivFabricMode];

export const ContivRuntime = { Docker: "docker", Containerd: "containerd", Crio: "crio" } as const;
export type ContivRuntime = (typeof ContivRuntime)[keyof typeof ContivRuntime];

export const ContivLogLevel = { Debug: "debug", Info: "info", Warn: "warn", Error: "error" } as const;
export type ContivLogLevel = (typeof ContivLogLevel)[keyof typeof ContivLogLevel];

/** A machine of the cluster, keyed by its Node's name. */
export interface ContivNodeArgs extends HostArgs {
  /**
   * Runs etcd, netmaster and the API proxy. Its Node must carry the control-plane or the master role label.
   * @default false
   */
  readonly controlPlane?: boolean;
  /** The IPv4 address where other nodes reach its etcd. A control-plane node needs one, and it cannot change. */
  readonly address?: Input<string>;
}

/** Where netplugin and netmaster reach Kubernetes. */
export interface ContivApiServerArgs {
  /** An address or DNS name that every node can reach. */
  readonly host: Input<string>;
  /** The port that the API servers themselves listen on: netplugin sends the `kubernetes` Service there. */
  readonly port: number;
}

/** A certificate of your own. */
export interface ContivTlsArgs {
  /** PEM, with any intermediates after it. */
  readonly certificate: Input<string>;
  /** PEM: an RSA key with no passphrase. */
  readonly key: Input<string>;
}

/** The web UI, and netmaster's API behind TLS and a login. */
export interface ContivApiProxyArgs {
  /**
   * Whether the proxy runs.
   * @default true
   */
  readonly enabled?: boolean;
  /** By default a self-signed certificate is made once. */
  readonly tls?: ContivTlsArgs;
  /** DNS names and addresses for that certificate, beside the control-plane nodes'. A change issues a new one. */
  readonly names?: string[];
  /** By default a random one is made. */
  readonly adminPassword?: Input<string>;
  /**
   * False leaves the logins admin/admin and ops/ops as they are.
   * @default true
   */
  readonly replaceDefaultPasswords?: boolean;
}

/** The ports that can be chosen. */
export interface ContivPortsArgs {
  /**
   * netmaster's REST API.
   * @default 9999
   */
  readonly netmaster?: number;
  /**
   * The API proxy.
   * @default 10000
   */
  readonly apiProxy?: number;
  /**
   * etcd, and its proxy on the workers.
   * @default 6666
   */
  readonly etcdClient?: number;
  /**
   * Between etcd's members. It cannot change once etcd has data.
   * @default 6667
   */
  readonly etcdPeer?: number;
  /**
   * VXLAN between nodes, over UDP.
   * @default 4789
   */
  readonly vxlan?: number;
}

/** Contiv's own etcd, on the control-plane nodes. */
export interface ContivEtcdArgs {
  /**
   * For its settings and certificates. The path must have "contiv" in it.
   * @default "/etc/contiv/etcd"
   */
  readonly configDir?: string;
  /**
   * For its data. The path must have "contiv" in it.
   * @default "/var/lib/etcd/contiv-data"
   */
  readonly dataDir?: string;
  /**
   * Delete the data when a node is removed or the stack destroyed. It counts after one `up`.
   * @default false
   */
  readonly deleteData?: boolean;
}

/** Whole references, each in place of upstream's. */
export interface ContivImagesArgs {
  /** A mirror for the images that are not given whole. */
  readonly registry?: string;
  /** netplugin, netmaster, the CNI plugin and netctl. containerd and CRI-O need a build of your own. */
  readonly netplugin?: string;
  /** Open vSwitch. */
  readonly ovs?: string;
  /** etcd 3.5 or older, with `sh`. */
  readonly etcd?: string;
  /** The API proxy. */
  readonly apiProxy?: string;
}

/** Each is "warn" by default. */
export interface ContivLogLevelsArgs {
  /** For netmaster. */
  readonly netmaster?: ContivLogLevel;
  /** For netplugin. */
  readonly netplugin?: ContivLogLevel;
  /** For Open vSwitch's database. */
  readonly ovsdbServer?: ContivLogLevel;
  /** For Open vSwitch's switch daemon. */
  readonly ovsVswitchd?: ContivLogLevel;
}

/** Contiv on a cluster, and the networks that it serves. */
export interface ContivNetworkArgs {
  /** Contiv's version, such as "1.2.1", its last. */
  readonly version: string;
  /** Must be true. Contiv is abandoned, and no release works with containerd, CRI-O or Kubernetes after 1.15. */
  readonly acceptEndOfLife: boolean;
  /** The cluster's pod range, and the subnet of `default-net`. */
  readonly podCidr: string;
  /** The cluster's service range. */
  readonly serviceCidr: string;
  /** Where netplugin and netmaster reach Kubernetes. */
  readonly apiServer: ContivApiServerArgs;
  /** How to log in to the nodes. */
  readonly ssh?: SshArgs;
  /** By Node name. At least one is a control-plane node. */
  readonly nodes: Record<string, ContivNodeArgs>;
  /** What runs the pods. Given, the preview checks that the image can work with it; each host checks in any case. */
  readonly containerRuntime?: ContivRuntime;
  /**
   * It cannot change while networks exist. "bridge" needs `netMode` "vlan".
   * @default "routing"
   */
  readonly forwardMode?: ContivForwardMode;
  /**
   * How packets travel between nodes, unless a network says otherwise.
   * @default "vxlan"
   */
  readonly netMode?: ContivNetMode;
  /**
   * Whether the switches are a Cisco ACI fabric.
   * @default "default"
   */
  readonly fabricMode?: ContivFabricMode;
  /** The uplink for VLANs, on every node. Open vSwitch takes it over, so it must not carry the node's own address. */
  readonly vlanInterface?: string;
  /** The ARP mode and the ranges of the whole fabric. */
  readonly globals?: ContivGlobalsArgs;
  /** Beside `default`, which always exists. */
  readonly tenants?: Record<string, ContivTenantArgs>;
  /** Beside `default-net` and `contivh1`, whose settings an entry of that key overrides one by one. */
  readonly networks?: Record<string, ContivSubnetArgs>;
  /** Beside `default`, on `default-net`. */
  readonly endpointGroups?: Record<string, ContivEndpointGroupArgs>;
  /** Peering with leaf switches, for routed VLANs. */
  readonly bgp?: ContivBgpArgs;
  /** The web UI, and netmaster's API behind TLS and a login. It runs by default. */
  readonly apiProxy?: ContivApiProxyArgs;
  /** Other ports than the usual ones. */
  readonly ports?: ContivPortsArgs;
  /** The folders of Contiv's own etcd, and whether its data outlasts it. */
  readonly etcd?: ContivEtcdArgs;
  /** A mirror, or images of your own. */
  readonly images?: ContivImagesArgs;
  /** How much each program logs. */
  readonly logLevels?: ContivLogLevelsArgs;
  /**
   * The version in the CNI config.
   * @default "0.3.1"
   */
  readonly cniVersion?: string;
  /**
   * Install the tools and CNI plugins that a host lacks.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * Wait for each rollout, and until every node's netplugin has registered.
   * @default true
   */
  readonly verify?: boolean;
}
