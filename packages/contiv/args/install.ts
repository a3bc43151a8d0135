import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { absolutePath, flag, hostAddress, port } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { input, object, type Shape } from "../../core/shape";

export const ContivLogLevel = { Debug: "debug", Info: "info", Warn: "warn", Error: "error" } as const;
export type ContivLogLevel = (typeof ContivLogLevel)[keyof typeof ContivLogLevel];

/** Where netplugin and netmaster reach the Kubernetes API. */
export interface ContivApiServerArgs {
  /** An address or DNS name that every node can reach. */
  readonly host: Input<string>;
  /**
   * The port that the API servers themselves listen on, not a load balancer's. netplugin forwards the `kubernetes`
   * Service to this port.
   */
  readonly port: number;
}

export const apiServerShape: Shape<ContivApiServerArgs> = object({ host: input(hostAddress), port });

/** The ports that Contiv's programs listen on. */
export interface ContivPortsArgs {
  /**
   * The port of netmaster's REST API.
   * @default 9999
   */
  readonly netmaster?: number;
  /**
   * The port of the API proxy.
   * @default 10000
   */
  readonly apiProxy?: number;
  /**
   * The client port of etcd, and of its proxy on the workers.
   * @default 6666
   */
  readonly etcdClient?: number;
  /**
   * The port on which etcd's members reach each other. It cannot change once etcd has data.
   * @default 6667
   */
  readonly etcdPeer?: number;
  /**
   * The UDP port for VXLAN between nodes.
   * @default 4789
   */
  readonly vxlan?: number;
}

export const portsShape: Shape<ContivPortsArgs> = object({
  netmaster: port.optional(),
  apiProxy: port.optional(),
  etcdClient: port.optional(),
  etcdPeer: port.optional(),
  vxlan: port.optional(),
});

/** Contiv's own etcd, which runs on the control-plane nodes and is separate from the cluster's. */
export interface ContivEtcdArgs {
  /**
   * The folder for etcd's settings and certificates. The path must contain "contiv".
   * @default "/etc/contiv/etcd"
   */
  readonly configDir?: string;
  /**
   * The folder for etcd's data. The path must contain "contiv".
   * @default "/var/lib/etcd/contiv-data"
   */
  readonly dataDir?: string;
  /**
   * Whether to delete etcd's data when a node is removed or the stack is destroyed. Run `up` after you set this, and
   * before you remove or destroy.
   * @default false
   */
  readonly deleteData?: boolean;
}

export const etcdShape: Shape<ContivEtcdArgs> = object({
  configDir: absolutePath.optional(),
  dataDir: absolutePath.optional(),
  deleteData: flag.optional(),
});

/** Contiv's command line, which netplugin's pod puts on every node. */
export interface ContivNetctlArgs {
  /**
   * The folder to install `netctl` in. It must be writable.
   * @default "/usr/local/bin"
   */
  readonly binDir?: string;
}

export const netctlShape: Shape<ContivNetctlArgs> = object({ binDir: absolutePath.optional() });

/** Images to use instead of upstream's. Give each as a full reference. */
export interface ContivImagesArgs {
  /** A registry mirror for the images that you do not set below. */
  readonly registry?: string;
  /** The image with netplugin, netmaster, the CNI plugin and netctl. containerd and CRI-O need your own build. */
  readonly netplugin?: string;
  /** The image of Open vSwitch. */
  readonly ovs?: string;
  /** The image of etcd. It must contain `sh` and etcd 3.5 or older, because Contiv uses etcd's v2 API. */
  readonly etcd?: string;
  /** The image of the API proxy. */
  readonly apiProxy?: string;
}

export const imagesShape: Shape<ContivImagesArgs> = object({
  registry: imageRegistry.optional(),
  netplugin: imageReference.optional(),
  ovs: imageReference.optional(),
  etcd: imageReference.optional(),
  apiProxy: imageReference.optional(),
});

/** The log level of each program. All default to "warn". */
export interface ContivLogLevelsArgs {
  /** The log level of netmaster. */
  readonly netmaster?: ContivLogLevel;
  /** The log level of netplugin. */
  readonly netplugin?: ContivLogLevel;
  /** The log level of Open vSwitch's database. */
  readonly ovsdbServer?: ContivLogLevel;
  /** The log level of Open vSwitch's switch daemon. */
  readonly ovsVswitchd?: ContivLogLevel;
}

export const logLevelsShape: Shape<ContivLogLevelsArgs> = object({
  netmaster: z.enum(ContivLogLevel).optional(),
  netplugin: z.enum(ContivLogLevel).optional(),
  ovsdbServer: z.enum(ContivLogLevel).optional(),
  ovsVswitchd: z.enum(ContivLogLevel).optional(),
});
