import { resolveImages } from "../../core/manifests/images";
import { mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import type {
  CalicoAddressDetectionArgs,
  CalicoEtcdFilesArgs,
  CalicoNetworkArgs,
  CalicoTyphaArgs,
  CalicoTyphaTlsArgs,
} from "../args";

export function detectionMethod({
  canReach,
  interface: only,
  skipInterface,
  cidrs,
  firstFound,
}: CalicoAddressDetectionArgs = {}) {
  if (canReach !== undefined) return `can-reach=${canReach}`;
  if (only !== undefined) return `interface=${only}`;
  if (skipInterface !== undefined) return `skip-interface=${skipInterface}`;
  if (cidrs !== undefined) return `cidr=${cidrs.join(",")}`;
  return firstFound ? "first-found" : "kubernetes-internal-ip";
}

export interface CalicoTyphaTlsSpec {
  readonly source: "generated" | "pem" | "secrets";
  readonly generateOn?: string;
  readonly caHostPath?: string;
  readonly serverName: string;
  readonly clientName: string;
}

const typhaTlsSpec = (tls: CalicoTyphaTlsArgs): CalicoTyphaTlsSpec =>
  withoutUndefined({
    source: tls.pem ? "pem" : tls.secrets ? "secrets" : "generated",
    generateOn: tls.generateOn,
    caHostPath: tls.secrets?.caHostPath,
    serverName: tls.serverName ?? "typha-server",
    clientName: tls.clientName ?? "typha-client",
  });

export interface CalicoTyphaSpec {
  readonly replicas: number;
  readonly metricsPort: number;
  readonly tls?: CalicoTyphaTlsSpec;
}

export const typhaSpec = (typha: CalicoTyphaArgs): CalicoTyphaSpec => ({
  replicas: typha.replicas ?? 1,
  metricsPort: typha.metricsPort ?? 9093,
  ...(typha.tls && { tls: typhaTlsSpec(typha.tls) }),
});

export interface CalicoEtcdSpec {
  /** Where the client's certificate comes from. With "none", the endpoints are plain HTTP. */
  readonly tls: "pem" | "files" | "none";
  readonly files?: CalicoEtcdFilesArgs;
  readonly controlNode: string;
}

export function etcdSpec({ etcd, nodes }: CalicoNetworkArgs): CalicoEtcdSpec | undefined {
  if (!etcd) return undefined;
  const [first = ""] = sortedEntries(nodes).find(([, node]) => node.host !== undefined && !node.offline) ?? [];
  const tls: CalicoEtcdSpec["tls"] = etcd.pem ? "pem" : etcd.files ? "files" : "none";
  return withoutUndefined({ tls, files: etcd.files, controlNode: etcd.controlNode ?? first });
}

export interface CalicoCrdsSpec {
  readonly source: "compact" | "file" | "url" | "none";
  /** The path or the URL. */
  readonly location?: string;
  readonly sha256?: string;
}

export function crdsSpec({ crds, etcd, adopt, install = true }: CalicoNetworkArgs): CalicoCrdsSpec {
  const location = crds?.file ?? crds?.url;
  if (location !== undefined) {
    return withoutUndefined({ source: crds?.file === undefined ? "url" : "file", location, sha256: crds?.sha256 });
  }
  const isCompact = crds ? crds.compact : install && !adopt && !etcd;
  return { source: isCompact ? "compact" : "none" };
}

/** The images that will run: none with `install: false`. */
export type CalicoImagesSpec = Partial<Record<"node" | "cni" | "kubeControllers" | "typha", string>>;

export function imagesSpec({ images, typha, install = true }: CalicoNetworkArgs, version: string): CalicoImagesSpec {
  const repositories = { node: "node", cni: "cni", kubeControllers: "kube-controllers", typha: "typha" };
  const upstream = mapRecord(repositories, (name) => ({
    registry: "quay.io",
    repository: `calico/${name}`,
    tag: `v${version}`,
  }));
  const { pullSecrets, ...overrides } = images ?? {};
  const all = resolveImages(upstream, overrides);
  return install ? withoutUndefined({ ...all, typha: typha && all.typha }) : {};
}
