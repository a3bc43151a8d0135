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
   * Where the container runtime reads CNI files.
   * @default "/etc/cni/net.d"
   */
  readonly cniConfigDir?: string;
  /**
   * Where the container runtime looks for CNI plugins.
   * @default "/opt/cni/bin"
   */
  readonly cniBinDir?: string;
  /** Where `netctl` goes. */
  readonly netctl?: ContivNetctlArgs;
  /**
   * Install the tools and CNI plugins that a host lacks.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * Takes the CNI plugins that a host lacks from upstream's tarball, whatever `installPackages` says.
   * @default the distribution's package
   */
  readonly cniPlugins?: CniPluginsArgs;
  /**
   * Wait for each rollout, and until every node's netplugin has registered.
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
