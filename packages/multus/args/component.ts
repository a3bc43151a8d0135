import type { Input } from "@pulumi/pulumi";
import type { HostArgs, SshArgs } from "../../core/hosts";
import type { MultusAttachmentArgs, MultusPodNetwork } from "./attachment";

export const MultusFlavor = { Thin: "thin", Thick: "thick" } as const;
export type MultusFlavor = (typeof MultusFlavor)[keyof typeof MultusFlavor];

export const MultusDistribution = { Kubeadm: "kubeadm", K3s: "k3s", Rke2: "rke2", MicroK8s: "microk8s" } as const;
export type MultusDistribution = (typeof MultusDistribution)[keyof typeof MultusDistribution];

export const MultusLogLevel = { Panic: "panic", Error: "error", Verbose: "verbose", Debug: "debug" } as const;
export type MultusLogLevel = (typeof MultusLogLevel)[keyof typeof MultusLogLevel];

/** What is set up for the attachments that need it. What is left to you is still verified. */
export interface MultusProvideArgs {
  /**
   * Links missing reference plugins from the distribution's package, on `nodes`.
   * @default true
   */
  readonly plugins?: boolean;
  /**
   * Runs whereabouts in the cluster, with its CRDs and its reconciler.
   * @default true
   */
  readonly whereabouts?: boolean;
  /**
   * Runs the DHCP daemon under systemd, on `nodes`.
   * @default true
   */
  readonly dhcpDaemon?: boolean;
  /**
   * Makes the link behind each `vlanId`, on `nodes`.
   * @default true
   */
  readonly vlanLinks?: boolean;
}

/** The images, where they are not upstream's. */
export interface MultusImagesArgs {
  /** A mirror for every image that is not given whole. */
  readonly registry?: string;
  /** It must be of the chosen `flavor`. */
  readonly multus?: string;
  /** It must be laid out like that of whereabouts 0.9.2. */
  readonly whereabouts?: string;
  /** For the node check and the test pod. */
  readonly busybox?: string;
}

/** The API server, as the nodes reach it. */
export interface MultusApiServerArgs {
  /** An address or a name that its certificate holds. */
  readonly host: Input<string>;
  /**
   * Its HTTPS port.
   * @default 6443
   */
  readonly port?: number;
}

/** A sleeping pod called multus-test, to look around from. */
export interface MultusTestPodArgs {
  /**
   * What it joins, as for `podAnnotations`.
   * @default every attachment
   */
  readonly networks?: MultusPodNetwork[];
  /**
   * Its namespace, which must exist.
   * @default "default"
   */
  readonly namespace?: string;
  /**
   * The node that it runs on.
   * @default any node that has all of its networks
   */
  readonly node?: string;
}

export interface MultusAttachmentsArgs {
  /** The release of Multus, from 4.1.0 on. Required unless `install` is false. */
  readonly version?: string;
  /**
   * False where the distribution brings Multus.
   * @default true
   */
  readonly install?: boolean;
  /** The second networks, by the name that pods ask for. */
  readonly attachments?: Record<string, MultusAttachmentArgs>;
  /**
   * Thin does its work in the plugin; thick does it in a daemon.
   * @default "thin"
   */
  readonly flavor?: MultusFlavor;
  /**
   * Chooses `cniConfigDir` and `cniBinDir`. The presets have not been run on k3s, RKE2 or MicroK8s.
   * @default "kubeadm"
   */
  readonly distribution?: MultusDistribution;
  /** Where the container runtime reads its networks. */
  readonly cniConfigDir?: string;
  /** Where the container runtime finds its plugins. */
  readonly cniBinDir?: string;
  /**
   * The name of the primary network's file in `cniConfigDir`.
   * @default the first one by name
   */
  readonly primaryConfigFile?: string;
  /**
   * Where Multus, whereabouts and the node check run.
   * @default "kube-system"
   */
  readonly namespace?: string;
  /**
   * Whether to make the NetworkAttachmentDefinition CRD. It is kept on delete.
   * @default the value of `install`
   */
  readonly crd?: boolean;
  /**
   * Lets a pod use only the attachments of its own namespace and of `globalNamespaces`.
   * @default false
   */
  readonly namespaceIsolation?: boolean;
  /**
   * With `namespaceIsolation`, the namespaces whose attachments any pod may use.
   * @default ["default"]
   */
  readonly globalNamespaces?: string[];
  /**
   * How much Multus logs.
   * @default "error"
   */
  readonly logLevel?: MultusLogLevel;
  /** How nodes reach the API server, where they cannot use its service address. */
  readonly apiServer?: MultusApiServerArgs;
  /** The pod, service and other ranges that no attachment may give addresses from. */
  readonly reservedCidrs?: string[];
  /** A mirror, or other images. */
  readonly images?: MultusImagesArgs;
  /** How to log in to `nodes`. */
  readonly ssh?: SshArgs;
  /** The nodes to set up over SSH, by their names in Kubernetes. The others are only verified. */
  readonly nodes?: Record<string, HostArgs>;
  /** Leaves some of what attachments need to you. */
  readonly provide?: MultusProvideArgs;
  /**
   * Whether a missing plugin package may be installed with apt or dnf.
   * @default true
   */
  readonly installPackages?: boolean;
  /** Starts a pod on the attachments, to look around from. */
  readonly testPod?: MultusTestPodArgs;
  /**
   * Makes `up` wait until every node runs Multus and has what its attachments need.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How long `up` waits for that.
   * @default 600
   */
  readonly timeoutSeconds?: number;
}
