// The args with their defaults filled in. Nothing here can be unknown or secret.
import type { HostFacts } from "../../core/hosts";
import type { CalicoBackend, CalicoPoolArgs } from "../args/component";
import type { CalicoAdvertiseArgs, CalicoFilterArgs, CalicoPeerArgs } from "../args/bgp";
import type {
  CalicoCniArgs,
  CalicoctlArgs,
  CalicoEtcdFilesArgs,
  CalicoIpamArgs,
  CalicoNodeAgentArgs,
} from "../args/install";
import type { CalicoRelease } from "../rules/upstream/releases";
import type { FelixSettings } from "../rules/upstream/felix";

export interface CalicoPoolSpec extends Required<Omit<CalicoPoolArgs, "namespaceSelector">> {
  readonly namespaceSelector?: string;
}

export interface CalicoPeerSpec extends Omit<CalicoPeerArgs, "address" | "password"> {
  readonly objectName: string;
  readonly adopt: boolean;
  /** True for a router. Its `address` is absent while another resource has yet to produce it. */
  readonly hasAddress: boolean;
  readonly address?: string;
  readonly hasPassword: boolean;
}

export interface CalicoBgpSpec {
  readonly asNumber?: number;
  /** Absent if it is left as the cluster has it. */
  readonly nodeMesh?: boolean;
  readonly hasNodeMeshPassword: boolean;
  readonly listenPort?: number;
  readonly peers: Record<string, CalicoPeerSpec>;
  readonly peerWithAllReflectors: boolean;
  readonly filters: Record<string, Required<CalicoFilterArgs>>;
  readonly advertise: CalicoAdvertiseArgs;
}

export interface CalicoNodeSpec {
  /** Present if the node has host steps. */
  readonly host?: HostFacts;
  readonly offline: boolean;
  readonly address?: string;
  readonly asNumber?: number;
  readonly routeReflectorClusterId?: string;
  readonly labels: Record<string, string>;
  readonly peers: Record<string, CalicoPeerSpec>;
}

export interface CalicoTyphaTlsSpec {
  readonly source: "generated" | "pem" | "secrets";
  readonly generateOn?: string;
  readonly caHostPath?: string;
  readonly serverName: string;
  readonly clientName: string;
}

export interface CalicoTyphaSpec {
  readonly replicas: number;
  readonly metricsPort: number;
  readonly tls?: CalicoTyphaTlsSpec;
}

export interface CalicoEtcdSpec {
  /** Where the client's certificate comes from. With "none", the endpoints are plain HTTP. */
  readonly tls: "pem" | "files" | "none";
  readonly files?: CalicoEtcdFilesArgs;
  readonly controlNode: string;
}

export interface CalicoCrdsSpec {
  readonly source: "compact" | "file" | "url" | "none";
  /** The path or the URL. */
  readonly location?: string;
  readonly sha256?: string;
}

/** The images that will run: none with `install: false`. */
export type CalicoImagesSpec = Partial<Record<"node" | "cni" | "kubeControllers" | "typha", string>>;

export interface CalicoSpec {
  /** Without a leading v. */
  readonly version: string;
  readonly release: CalicoRelease;
  readonly install: boolean;
  readonly adopt: boolean;
  readonly namespace: string;
  readonly podCidr?: string;
  readonly podCidrV6?: string;
  readonly serviceCidr?: string;
  readonly serviceCidrV6?: string;
  readonly pools: Record<string, CalicoPoolSpec>;
  readonly backend: CalicoBackend;
  readonly bgp: CalicoBgpSpec;
  readonly nodes: Record<string, CalicoNodeSpec>;
  readonly underlayMtu?: number;
  /** As given, or what is left of `underlayMtu`. Absent if each node detects it. */
  readonly podMtu?: number;
  /** In Calico's notation, such as `can-reach=192.0.2.1`. */
  readonly addressDetection: string;
  readonly addressDetectionV6: string;
  readonly typha?: CalicoTyphaSpec;
  /** Absent with the Kubernetes datastore. */
  readonly etcd?: CalicoEtcdSpec;
  readonly apiServer?: { readonly port: number };
  /** These three are absent if they are left as the cluster has them. */
  readonly wireguard?: boolean;
  readonly ebpf?: boolean;
  readonly metrics?: boolean;
  /** What the args set. The plan adds what follows from the rest. */
  readonly felix: FelixSettings;
  /** Absent if it is left as the cluster has it. */
  readonly ipam?: Required<CalicoIpamArgs>;
  readonly cni: Required<CalicoCniArgs>;
  readonly nodeAgent: Required<CalicoNodeAgentArgs>;
  readonly images: CalicoImagesSpec;
  readonly pullSecrets: readonly string[];
  readonly crds: CalicoCrdsSpec;
  readonly calicoctl: Required<CalicoctlArgs>;
  readonly installPackages: boolean;
  readonly maxUnavailable: number;
  readonly verify: boolean;
  readonly rolloutTimeoutSeconds: number;
}
