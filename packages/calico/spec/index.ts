import { mapRecord, overlay, sortedRecord, withoutUndefined } from "../../core/records";
import type {
  CalicoBackend,
  CalicoCniArgs,
  CalicoctlArgs,
  CalicoIpamArgs,
  CalicoNetworkArgs,
  CalicoNodeAgentArgs,
} from "../args";
import { type FelixSettings, felixSpelling } from "../rules/upstream/felix";
import { type CalicoRelease, releaseOf } from "../rules/upstream/releases";
import { bgpSpec, type CalicoBgpSpec, usesBgp } from "./bgp";
import {
  type CalicoCrdsSpec,
  type CalicoEtcdSpec,
  type CalicoImagesSpec,
  type CalicoTyphaSpec,
  crdsSpec,
  detectionMethod,
  etcdSpec,
  imagesSpec,
  typhaSpec,
} from "./install";
import { podMtuOver, tunnelsOf } from "./mtu";
import { type CalicoNodeSpec, nodeSpecs } from "./nodes";
import { type CalicoPoliciesSpec, policiesSpec } from "./policies";
import { type CalicoPoolSpec, defaultPools, needsBird, poolSpec } from "./pools";

export * from "./bgp";
export * from "./install";
export * from "./nodes";
export * from "./policies";
export * from "./pools";

/** The args with their defaults filled in, and nothing unknown or secret. */
export interface CalicoSpec extends CalicoPoliciesSpec {
  /** Without a leading v. */
  readonly version: string;
  readonly release: CalicoRelease;
  readonly allowDowngrade?: boolean;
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

const fixedDefaults = {
  ipam: { hostLocal: false, strictAffinity: false, autoAllocateBlocks: true, maxBlocksPerHost: 0 },
  cni: {
    networkName: "k8s-pod-network",
    configDir: "/etc/cni/net.d",
    binDir: "/opt/cni/bin",
    logFile: "/var/log/calico/cni/cni.log",
    allowIpForwarding: false,
    floatingIps: false,
    ipAddrsNoIpam: false,
  },
  calicoctl: {
    download: true,
    url: "https://github.com/projectcalico/calico/releases/download/v{version}/calicoctl-linux-{arch}",
    sha256: {},
    binDir: "/usr/local/bin",
  },
};

export function toSpec(args: CalicoNetworkArgs): CalicoSpec {
  const { install = true, adopt = false, typha, nodeAgent } = args;
  const version = args.version.replace(/^v/, "");
  const switchOf = (given: boolean | undefined) => given ?? (install ? false : undefined);
  const network = {
    podCidr: args.podCidr,
    podCidrV6: args.podCidrV6,
    pools: mapRecord(args.pools ?? defaultPools(args), (pool) => poolSpec(pool, args)),
    wireguard: switchOf(args.wireguard),
    ebpf: switchOf(args.ebpf),
  };
  const bgp = bgpSpec(args);
  const birdPools = Object.values(network.pools).filter(needsBird);
  const backend =
    args.backend ?? (usesBgp(args) || args.bgp?.nodeMesh === true || birdPools.length > 0 ? "bird" : "vxlan");
  const hasIdleMesh =
    backend === "bird" && bgp.nodeMesh === true && !birdPools.some(({ uses }) => uses.includes("workload"));
  return withoutUndefined({
    version,
    release: releaseOf(version) ?? "3.32",
    allowDowngrade: args.allowDowngrade,
    install,
    adopt,
    namespace: args.namespace ?? "kube-system",
    ...network,
    serviceCidr: args.serviceCidr,
    serviceCidrV6: args.serviceCidrV6,
    backend,
    bgp,
    ...policiesSpec(args),
    nodes: nodeSpecs(args),
    underlayMtu: args.underlayMtu,
    podMtu: args.podMtu ?? (args.underlayMtu && podMtuOver(args.underlayMtu, tunnelsOf(network))),
    addressDetection: detectionMethod(args.addressDetection),
    addressDetectionV6: detectionMethod(args.addressDetectionV6),
    typha: typha && typhaSpec(typha),
    etcd: etcdSpec(args),
    apiServer: args.apiServer && { port: args.apiServer.port ?? 6443 },
    metrics: switchOf(args.metrics),
    felix: mapRecord(sortedRecord<unknown>(args.felix), felixSpelling),
    ipam: install || args.ipam ? overlay(fixedDefaults.ipam, args.ipam) : undefined,
    cni: overlay({ ...fixedDefaults.cni, bandwidth: adopt }, args.cni),
    nodeAgent: {
      nodeSelector: sortedRecord(nodeAgent?.nodeSelector),
      requests: sortedRecord(nodeAgent?.requests ?? { cpu: "250m" }),
      limits: sortedRecord(nodeAgent?.limits),
      env: sortedRecord(nodeAgent?.env),
    },
    images: imagesSpec(args, version),
    pullSecrets: args.images?.pullSecrets ?? [],
    crds: crdsSpec(args),
    calicoctl: overlay(fixedDefaults.calicoctl, args.calicoctl),
    installPackages: args.installPackages ?? true,
    maxUnavailable: args.maxUnavailable ?? (hasIdleMesh ? 2 : 1),
    verify: args.verify ?? true,
    rolloutTimeoutSeconds: args.rolloutTimeoutSeconds ?? 600,
  });
}
