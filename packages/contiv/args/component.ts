import { z } from "zod";
import { type CniPluginsArgs, cniPluginsShape } from "../../core/cni-plugins";
import { absolutePath, cidr, dnsSubdomain, flag, interfaceName, matching } from "../../core/fields";
import { type SshArgs, sshShape } from "../../core/hosts";
import { object, record, type Shape } from "../../core/shape";
import { apiProxyShape, type ContivApiProxyArgs } from "./api-proxy";
import { bgpShape, type ContivBgpArgs } from "./bgp";
import { objectName } from "./fields";
import {
  apiServerShape,
  type ContivApiServerArgs,
  type ContivEtcdArgs,
  type ContivImagesArgs,
  type ContivLogLevelsArgs,
  type ContivNetctlArgs,
  type ContivPortsArgs,
  etcdShape,
  imagesShape,
  logLevelsShape,
  netctlShape,
  portsShape,
} from "./install";
import { type ContivNodeArgs, nodeShape } from "./nodes";
import {
  type ContivEndpointGroupArgs,
  type ContivGlobalsArgs,
  ContivNetMode,
  type ContivSubnetArgs,
  type ContivTenantArgs,
  endpointGroupShape,
  globalsShape,
  subnetShape,
  tenantShape,
} from "./objects";

export const ContivForwardMode = { Routing: "routing", Bridge: "bridge" } as const;
export type ContivForwardMode = (typeof ContivForwardMode)[keyof typeof ContivForwardMode];

export const ContivFabricMode = { Default: "default", Aci: "aci" } as const;
export type ContivFabricMode = (typeof ContivFabricMode)[keyof typeof ContivFabricMode];

export const ContivRuntime = { Docker: "docker", Containerd: "containerd", Crio: "crio" } as const;
export type ContivRuntime = (typeof ContivRuntime)[keyof typeof ContivRuntime];

const version = matching(/^\w[\w.-]{0,127}$/, 'is not an image tag. Write it like "1.2.1".');

const cniVersion = matching(
  /^0\.(1\.0|2\.0|3\.[01])$/,
  "is not a version that Contiv's plugin speaks. Use 0.1.0, 0.2.0, 0.3.0 or 0.3.1.",
);

/** The args of ContivNetwork, which installs Contiv and manages its networks. */
export interface ContivNetworkArgs {
  /** The Contiv release to install. The last one is "1.2.1". */
  readonly version: string;
  /** Must be true. Contiv is abandoned, and no release works with containerd, CRI-O or Kubernetes after 1.15. */
  readonly acceptEndOfLife: boolean;
  /** The cluster's pod range. It is also the subnet of the built-in network `default-net`. */
  readonly podCidr: string;
  /** The cluster's service range. */
  readonly serviceCidr: string;
  /** Where Contiv's agent (netplugin) and controller (netmaster) reach the Kubernetes API. */
  readonly apiServer: ContivApiServerArgs;
  /** How to log in to the nodes. */
  readonly ssh?: SshArgs;
  /** The machines of the cluster, keyed by Node name. At least one must have `controlPlane` set. */
  readonly nodes: Record<string, ContivNodeArgs>;
  /**
   * The nodes' container runtime. If you set it, the preview checks that the netplugin image can work with it. `up`
   * checks each host in any case.
   */
  readonly containerRuntime?: ContivRuntime;
  /**
   * Whether Contiv routes or bridges pods' packets. "bridge" needs `netMode: "vlan"`. The mode cannot change while
   * networks exist.
   * @default "routing"
   */
  readonly forwardMode?: ContivForwardMode;
  /**
   * How packets travel between nodes, for networks that set no `encapsulation`.
   * @default "vxlan"
   */
  readonly netMode?: ContivNetMode;
  /**
   * Whether the switches are a Cisco ACI fabric.
   * @default "default"
   */
  readonly fabricMode?: ContivFabricMode;
  /**
   * The name of the uplink interface for VLANs, the same on every node. Open vSwitch takes the interface over, so it
   * must not carry the node's own address.
   */
  readonly vlanInterface?: string;
  /** The ARP mode, tag ranges and private subnet, which apply to all networks. */
  readonly globals?: ContivGlobalsArgs;
  /** More tenants, keyed by name. The tenant `default` always exists. */
  readonly tenants?: Record<string, ContivTenantArgs>;
  /**
   * More networks, keyed by name. `default-net` and `contivh1` always exist; an entry with one of these keys overrides
   * only the settings that it states.
   */
  readonly networks?: Record<string, ContivSubnetArgs>;
  /** More endpoint groups, keyed by name. The network `default-net` comes with the group `default`. */
  readonly endpointGroups?: Record<string, ContivEndpointGroupArgs>;
  /** BGP peering with leaf switches, for routed VLANs. */
  readonly bgp?: ContivBgpArgs;
  /** The API proxy, which serves the web UI and netmaster's API behind TLS and a login. It runs by default. */
  readonly apiProxy?: ContivApiProxyArgs;
  /** The ports that Contiv's programs listen on. */
  readonly ports?: ContivPortsArgs;
  /** The folders of Contiv's own etcd, and whether `destroy` deletes its data. */
  readonly etcd?: ContivEtcdArgs;
  /** A registry mirror, or your own images. */
  readonly images?: ContivImagesArgs;
  /** How much each program logs. */
  readonly logLevels?: ContivLogLevelsArgs;
  /**
   * The `cniVersion` to write into Contiv's CNI file.
   * @default "0.3.1"
   */
  readonly cniVersion?: string;
  /**
   * Where the container runtime reads CNI files.
   * @default "/etc/cni/net.d"
   */
  readonly cniConfigDir?: string;
  /**
   * Where the container runtime looks for CNI plugins.
   * @default "/opt/cni/bin"
   */
  readonly cniBinDir?: string;
  /** Where to install `netctl`, Contiv's command line. */
  readonly netctl?: ContivNetctlArgs;
  /**
   * Whether to install the tools and CNI plugins that a host lacks, with its package manager.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * Installs missing CNI plugins from upstream's tarball, even if `installPackages` is false.
   * @default the distribution's package
   */
  readonly cniPlugins?: CniPluginsArgs;
  /**
   * Whether `up` waits for each DaemonSet's rollout, and until every node's netplugin has registered. No test packet is
   * sent.
   * @default true
   */
  readonly verify?: boolean;
}

/** The shape lets `acceptEndOfLife` be missing, so that its rule can explain it beside all other problems. */
type BeforeConsent = Omit<ContivNetworkArgs, "acceptEndOfLife"> & Partial<Pick<ContivNetworkArgs, "acceptEndOfLife">>;

export const contivShape: Shape<BeforeConsent> = object({
  version,
  acceptEndOfLife: flag.optional(),
  podCidr: cidr(4),
  serviceCidr: cidr(4),
  apiServer: apiServerShape,
  ssh: sshShape.optional(),
  nodes: record(dnsSubdomain, nodeShape),
  containerRuntime: z.enum(ContivRuntime).optional(),
  forwardMode: z.enum(ContivForwardMode).optional(),
  netMode: z.enum(ContivNetMode).optional(),
  fabricMode: z.enum(ContivFabricMode).optional(),
  vlanInterface: interfaceName.optional(),
  globals: globalsShape.optional(),
  tenants: record(objectName, tenantShape).optional(),
  networks: record(objectName, subnetShape).optional(),
  endpointGroups: record(objectName, endpointGroupShape).optional(),
  bgp: bgpShape.optional(),
  apiProxy: apiProxyShape.optional(),
  ports: portsShape.optional(),
  etcd: etcdShape.optional(),
  images: imagesShape.optional(),
  logLevels: logLevelsShape.optional(),
  cniVersion: cniVersion.optional(),
  cniConfigDir: absolutePath.optional(),
  cniBinDir: absolutePath.optional(),
  netctl: netctlShape.optional(),
  installPackages: flag.optional(),
  cniPlugins: cniPluginsShape.optional(),
  verify: flag.optional(),
});
