import { z } from "zod";
import { apiServerShape } from "../../core/api-server";
import { type CniPluginsArgs, cniPluginsShape } from "../../core/cni-plugins";
import { absolutePath, cidr, dnsLabel, dnsSubdomain, flag, integer, matching } from "../../core/fields";
import { type HostArgs, hostShape, type SshArgs, sshShape } from "../../core/hosts";
import { object, record, type Shape } from "../../core/shape";
import { attachmentShape, type MultusAttachmentArgs } from "./attachment";
import {
  imagesShape,
  type MultusApiServerArgs,
  type MultusImagesArgs,
  type MultusProvideArgs,
  type MultusTestPodArgs,
  provideShape,
  testPodShape,
} from "./install";

export const MultusFlavor = { Thin: "thin", Thick: "thick" } as const;
export type MultusFlavor = (typeof MultusFlavor)[keyof typeof MultusFlavor];

export const MultusDistribution = { Kubeadm: "kubeadm", K3s: "k3s", Rke2: "rke2", MicroK8s: "microk8s" } as const;
export type MultusDistribution = (typeof MultusDistribution)[keyof typeof MultusDistribution];

export const MultusLogLevel = { Panic: "panic", Error: "error", Verbose: "verbose", Debug: "debug" } as const;
export type MultusLogLevel = (typeof MultusLogLevel)[keyof typeof MultusLogLevel];

// Before 4.1.0, thin Multus neither removed its file on exit nor renewed its token.
const version = matching(/^v?4\.[1-9]\d*\.\d+$/, "is not a supported release. Give one from 4.1.0 on, such as 4.3.0.");

const primaryConfigFile = matching(
  /^(?!00-multus\.)[\w.-]+\.conf(list)?$/,
  "is not the name of a primary network's file. Write it like 10-calico.conflist, with no folder.",
);

export interface MultusAttachmentsArgs {
  /** The release of Multus, from 4.1.0 on. Required unless `install` is false. */
  readonly version?: string;
  /**
   * Whether to install Multus. Set it to false if your distribution or another stack installs Multus.
   * @default true
   */
  readonly install?: boolean;
  /**
   * Takes over the NetworkAttachmentDefinitions of `attachments`, which must exist and have equivalent configurations.
   * The objects stay in the cluster when you remove them from the stack. Multus and whereabouts are not taken over; see
   * `install` and `provide`.
   * @default false
   */
  readonly adopt?: boolean;
  /** The additional networks, keyed by the name that pods ask for. */
  readonly attachments?: Record<string, MultusAttachmentArgs>;
  /**
   * "thin" runs Multus as a CNI plugin alone. With "thick", the plugin hands each request to a daemon on the node.
   * @default "thin"
   */
  readonly flavor?: MultusFlavor;
  /**
   * Sets the defaults of `cniConfigDir` and `cniBinDir`. The presets have not been tested on k3s, RKE2 or MicroK8s.
   * @default "kubeadm"
   */
  readonly distribution?: MultusDistribution;
  /** The folder from which the container runtime reads CNI configurations. `distribution` sets the default. */
  readonly cniConfigDir?: string;
  /** The folder in which the container runtime looks for CNI plugins. `distribution` sets the default. */
  readonly cniBinDir?: string;
  /**
   * The name of the primary network's file in `cniConfigDir`.
   * @default the first one by name
   */
  readonly primaryConfigFile?: string;
  /**
   * The namespace of Multus, whereabouts and the pods that check the nodes.
   * @default "kube-system"
   */
  readonly namespace?: string;
  /**
   * Whether to create the NetworkAttachmentDefinition CRD. The CRD stays when the component is deleted.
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
  /** The API server's address, for nodes that cannot reach it through its Service. */
  readonly apiServer?: MultusApiServerArgs;
  /** The pod, service and other ranges that no attachment may give addresses from. */
  readonly reservedCidrs?: string[];
  /** A registry mirror, or images to use instead of upstream's. */
  readonly images?: MultusImagesArgs;
  /** How to log in to `nodes`. */
  readonly ssh?: SshArgs;
  /** The nodes to prepare over SSH, keyed by their Kubernetes names. All other nodes are only checked. */
  readonly nodes?: Record<string, HostArgs>;
  /** Chooses which prerequisites the component sets up, and which you provide yourself. */
  readonly provide?: MultusProvideArgs;
  /**
   * Whether a missing plugin package may be installed with apt or dnf.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * Takes the CNI plugins that a host lacks from upstream's tarball, whatever `installPackages` says.
   * @default the distribution's package
   */
  readonly cniPlugins?: CniPluginsArgs;
  /** Starts an idle pod on the attachments, so that you can test them with `kubectl exec`. */
  readonly testPod?: MultusTestPodArgs;
  /**
   * Makes `up` wait until every node runs Multus and has what its attachments need. Before Multus is installed, a
   * short-lived privileged pod also checks the container runtime's folders on each node that is not in `nodes`.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How many seconds `up` waits for the nodes to become ready.
   * @default 600
   */
  readonly timeoutSeconds?: number;
}

export const multusShape: Shape<MultusAttachmentsArgs> = object({
  version: version.optional(),
  install: flag.optional(),
  adopt: flag.optional(),
  // The short form of a pod's annotation cannot name an attachment that has a dot. `objectName` may have one.
  attachments: record(dnsLabel, attachmentShape).optional(),
  flavor: z.enum(MultusFlavor).optional(),
  distribution: z.enum(MultusDistribution).optional(),
  cniConfigDir: absolutePath.optional(),
  cniBinDir: absolutePath.optional(),
  primaryConfigFile: primaryConfigFile.optional(),
  namespace: dnsLabel.optional(),
  crd: flag.optional(),
  namespaceIsolation: flag.optional(),
  globalNamespaces: z.array(dnsLabel).optional(),
  logLevel: z.enum(MultusLogLevel).optional(),
  apiServer: apiServerShape.optional(),
  reservedCidrs: z.array(cidr()).optional(),
  images: imagesShape.optional(),
  ssh: sshShape.optional(),
  nodes: record(dnsSubdomain, hostShape).optional(),
  provide: provideShape.optional(),
  installPackages: flag.optional(),
  cniPlugins: cniPluginsShape.optional(),
  testPod: testPodShape.optional(),
  verify: flag.optional(),
  timeoutSeconds: integer(10, 86_400).optional(),
});
