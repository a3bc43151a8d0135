import type { Input } from "@pulumi/pulumi";

/** How a node finds its own address. Set one key. */
export interface CalicoAddressDetectionArgs {
  /** The address from which the node reaches this address or DNS name. */
  readonly canReach?: string;
  /** The address of the first interface whose name matches this regular expression. */
  readonly interface?: string;
  /** The address of the first interface whose name does not match this regular expression. */
  readonly skipInterface?: string;
  /** The first address inside one of these networks. */
  readonly cidrs?: string[];
  /** The first address found, which can be that of a Docker bridge. */
  readonly firstFound?: boolean;
}

/** Typha's certificates and keys, as PEM text. */
export interface CalicoTyphaPemArgs {
  /** The certificate of the CA that signed the other two. */
  readonly ca: Input<string>;
  /** Typha's certificate, with the common name `serverName`. */
  readonly serverCert: Input<string>;
  /** Typha's private key. */
  readonly serverKey: Input<string>;
  /** calico-node's certificate, with the common name `clientName`. */
  readonly clientCert: Input<string>;
  /** calico-node's private key. */
  readonly clientKey: Input<string>;
}

/** Secrets in Calico's namespace, each with `tls.crt`, `tls.key` and `ca.crt`, as cert-manager makes them. */
export interface CalicoTyphaSecretsArgs {
  /** The name of Typha's Secret. */
  readonly server: Input<string>;
  /** The name of calico-node's Secret. */
  readonly client: Input<string>;
  /** The CA's certificate on every node, for Secrets without `ca.crt`. Kubespray's is `/etc/kubernetes/ssl/ca.crt`. */
  readonly caHostPath?: string;
}

/** Mutual TLS between calico-node and Typha. Set one of `generateOn`, `pem` and `secrets`. */
export interface CalicoTyphaTlsArgs {
  /** The node whose host makes the certificates, once, with openssl. */
  readonly generateOn?: string;
  /** Certificates of your own. */
  readonly pem?: CalicoTyphaPemArgs;
  /** Secrets that exist already. */
  readonly secrets?: CalicoTyphaSecretsArgs;
  /**
   * The common name in Typha's certificate.
   * @default "typha-server"
   */
  readonly serverName?: string;
  /**
   * The common name in calico-node's certificate.
   * @default "typha-client"
   */
  readonly clientName?: string;
}

/** The Typha Deployment. */
export interface CalicoTyphaArgs {
  /**
   * One for every 100 nodes is enough. Each needs a node of its own.
   * @default 1
   */
  readonly replicas?: number;
  /** Without it, whoever reaches Typha's port can read the cluster's pods and policies. */
  readonly tls?: CalicoTyphaTlsArgs;
  /**
   * The port for `metrics`.
   * @default 9093
   */
  readonly metricsPort?: number;
}

/** etcd's client certificate, as PEM text. */
export interface CalicoEtcdPemArgs {
  /** The certificate of etcd's CA. */
  readonly ca: Input<string>;
  /** The client's certificate. */
  readonly cert: Input<string>;
  /** The client's private key. */
  readonly key: Input<string>;
}

/** etcd's client certificate, as paths on every host. `{node}` stands for the node's name. */
export interface CalicoEtcdFilesArgs {
  /** The certificate of etcd's CA. */
  readonly ca: string;
  /** The client's certificate: `/etc/ssl/etcd/ssl/node-{node}.pem`. */
  readonly cert: string;
  /** The client's private key. */
  readonly key: string;
  /** Change it after the files were renewed: they are linked again, and the pods restart. */
  readonly revision?: string;
}

/** The etcd datastore. For https endpoints, set one of `pem` and `files`. */
export interface CalicoEtcdArgs {
  /** The members' client URLs: `https://192.0.2.10:2379`. */
  readonly endpoints: Input<string>[];
  /** One certificate for all nodes. */
  readonly pem?: CalicoEtcdPemArgs;
  /** Certificates that the hosts have. Every node of the cluster must then be in `nodes`, with a `host`. */
  readonly files?: CalicoEtcdFilesArgs;
  /**
   * The node on whose host calicoctl writes the objects.
   * @default the first by name that has a host and is not offline
   */
  readonly controlNode?: string;
}

/** Where nodes reach the Kubernetes API without a service address. */
export interface CalicoApiServerArgs {
  /** An address or DNS name that the API server's certificate covers. */
  readonly host: Input<string>;
  /**
   * The API server's TCP port.
   * @default 6443
   */
  readonly port?: number;
}

/** The IPAMConfig `default`. */
export interface CalicoIpamArgs {
  /**
   * Take addresses from each Node's `podCIDR` instead of Calico's blocks.
   * @default false
   */
  readonly hostLocal?: boolean;
  /**
   * Never borrow an address from another node's block.
   * @default false
   */
  readonly strictAffinity?: boolean;
  /**
   * Let nodes claim blocks as they need them.
   * @default true
   */
  readonly autoAllocateBlocks?: boolean;
  /**
   * It needs `strictAffinity`. 0 leaves Calico's limit of 20.
   * @default 0
   */
  readonly maxBlocksPerHost?: number;
}

/** The file `10-calico.conflist`. */
export interface CalicoCniArgs {
  /**
   * Running pods' addresses are filed under this name, so keep it.
   * @default "k8s-pod-network"
   */
  readonly networkName?: string;
  /**
   * Where the container runtime looks for CNI configurations.
   * @default "/etc/cni/net.d"
   */
  readonly configDir?: string;
  /**
   * Where the container runtime looks for CNI plugins.
   * @default "/opt/cni/bin"
   */
  readonly binDir?: string;
  /**
   * The plugin's log on each node.
   * @default "/var/log/calico/cni/cni.log"
   */
  readonly logFile?: string;
  /**
   * Let pods forward packets.
   * @default false
   */
  readonly allowIpForwarding?: boolean;
  /**
   * Chain the bandwidth plugin. Calico does not bring it, so every node must have it in `binDir`.
   * @default the component's `adopt`, as Kubespray chains it
   */
  readonly bandwidth?: boolean;
  /**
   * Honour the pod annotation `cni.projectcalico.org/floatingIPs`.
   * @default false
   */
  readonly floatingIps?: boolean;
  /**
   * Honour the pod annotation `cni.projectcalico.org/ipAddrsNoIpam`.
   * @default false
   */
  readonly ipAddrsNoIpam?: boolean;
}

/** The pods of the calico-node DaemonSet. */
export interface CalicoNodeAgentArgs {
  /** Labels that a node must have to run Calico, beside `kubernetes.io/os: linux`. */
  readonly nodeSelector?: Record<string, string>;
  /**
   * The resources that calico-node requests.
   * @default { cpu: "250m" }
   */
  readonly requests?: Record<string, string>;
  /**
   * The resource limits of calico-node.
   * @default none
   */
  readonly limits?: Record<string, string>;
  /** More environment variables. Felix's settings go into `felix`. */
  readonly env?: Record<string, string>;
}

/** Calico's images. */
export interface CalicoImagesArgs {
  /**
   * A mirror that holds `calico/node` and the others.
   * @default "quay.io"
   */
  readonly registry?: string;
  /** The whole reference of calico/node. */
  readonly node?: string;
  /** The whole reference of calico/cni. */
  readonly cni?: string;
  /** The whole reference of calico/kube-controllers. */
  readonly kubeControllers?: string;
  /** The whole reference of calico/typha. */
  readonly typha?: string;
  /** The names of Secrets in Calico's namespace to pull with. */
  readonly pullSecrets?: string[];
}

/** Where the CRDs come from. Set one of `compact`, `file`, `url` and `none`. They stay on `destroy`. */
export interface CalicoCrdsArgs {
  /** This library's own, which carry Calico's defaults but no schema. They never overwrite upstream's. */
  readonly compact?: boolean;
  /** The path of upstream's `manifests/crds.yaml` for this version, absolute or from the program's folder. */
  readonly file?: string;
  /** The URL of that file. It is fetched in every preview. */
  readonly url?: string;
  /** The SHA-256 that `file` or `url` must have. */
  readonly sha256?: string;
  /** Something else installs them. */
  readonly none?: boolean;
}

/** calicoctl on the hosts. */
export interface CalicoctlArgs {
  /**
   * False downloads nothing, and the wrapper runs the calicoctl that is in `binDir`.
   * @default true
   */
  readonly download?: boolean;
  /**
   * `{version}` and `{arch}` stand for `3.32.1` and `amd64`.
   * @default Calico's release on GitHub
   */
  readonly url?: string;
  /**
   * The checksum for each architecture: `{ amd64: "…" }`.
   * @default read from the file SHA256SUMS beside the download
   */
  readonly sha256?: Record<string, string>;
  /**
   * The folder for calicoctl and its wrapper.
   * @default "/usr/local/bin"
   */
  readonly binDir?: string;
}
