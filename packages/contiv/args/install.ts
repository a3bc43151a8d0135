import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { absolutePath, flag, hostAddress, port } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { input, object, type Shape } from "../../core/shape";

export const ContivLogLevel = { Debug: "debug", Info: "info", Warn: "warn", Error: "error" } as const;
export type ContivLogLevel = (typeof ContivLogLevel)[keyof typeof ContivLogLevel];

/** Where netplugin and netmaster reach Kubernetes. */
export interface ContivApiServerArgs {
  /** An address or DNS name that every node can reach. */
  readonly host: Input<string>;
  /** The port that the API servers themselves listen on: netplugin sends the `kubernetes` Service there. */
  readonly port: number;
}

export const apiServerShape: Shape<ContivApiServerArgs> = object({ host: input(hostAddress), port });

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

export const portsShape: Shape<ContivPortsArgs> = object({
  netmaster: port.optional(),
  apiProxy: port.optional(),
  etcdClient: port.optional(),
  etcdPeer: port.optional(),
  vxlan: port.optional(),
});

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

export const etcdShape: Shape<ContivEtcdArgs> = object({
  configDir: absolutePath.optional(),
  dataDir: absolutePath.optional(),
  deleteData: flag.optional(),
});

/** Contiv's command line, which netplugin's pod puts on every node. */
export interface ContivNetctlArgs {
  /**
   * Its folder, which must be writable.
   * @default "/usr/local/bin"
   */
  readonly binDir?: string;
}

export const netctlShape: Shape<ContivNetctlArgs> = object({ binDir: absolutePath.optional() });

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

export const imagesShape: Shape<ContivImagesArgs> = object({
  registry: imageRegistry.optional(),
  netplugin: imageReference.optional(),
  ovs: imageReference.optional(),
  etcd: imageReference.optional(),
  apiProxy: imageReference.optional(),
});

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

export const logLevelsShape: Shape<ContivLogLevelsArgs> = object({
  netmaster: z.enum(ContivLogLevel).optional(),
  netplugin: z.enum(ContivLogLevel).optional(),
  ovsdbServer: z.enum(ContivLogLevel).optional(),
  ovsVswitchd: z.enum(ContivLogLevel).optional(),
});
