// From args to spec. The rules run on the result, so this copes with malformed text and never throws.
import { formatCidr, parseCidr } from "../../core/addresses";
import { hostFacts } from "../../core/hosts";
import { resolveImages } from "../../core/manifests/images";
import { mapRecord, sortedEntries, withoutUndefined } from "../../core/records";
import type { CalicoNetworkArgs, CalicoPoolArgs } from "../args/component";
import type { CalicoPeerArgs } from "../args/bgp";
import type { CalicoAddressDetectionArgs, CalicoTyphaTlsArgs } from "../args/install";
import { familyOf, podMtuOver, tunnelsOf } from "../plan/mtu";
import { releaseOf } from "../rules/upstream/releases";
import type * as specs from "./types";
import { defaultBlockSize } from "../rules/upstream/pool";

type Args = CalicoNetworkArgs;

/** An `Input`'s text, unless another resource has yet to produce it. */
export const plainText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** IPv6 has many spellings, and Calico stores this one. */
export function canonicalCidr(text: string): string {
  const range = parseCidr(text);
  return range ? formatCidr(range) : text;
}

const sorted = <T>(record: Readonly<Record<string, T>> | undefined) =>
  withoutUndefined(mapRecord(record, (value) => value));

function defaultPools({ install = true, podCidr, podCidrV6 }: Args): Record<string, CalicoPoolArgs> {
  if (!install) return {};
  return {
    ...(podCidr !== undefined && { "default-pool": { cidr: podCidr } }),
    ...(podCidrV6 !== undefined && { "default-pool-ipv6": { cidr: podCidrV6 } }),
  };
}

function poolSpec(pool: CalicoPoolArgs, args: Args): specs.CalicoPoolSpec {
  const isForPods = !pool.uses?.includes("loadBalancer");
  return {
    blockSize: defaultBlockSize(familyOf(pool)),
    encapsulation: isForPods && args.backend !== "none" ? "vxlan" : "none",
    natOutgoing: isForPods && familyOf(pool) === 4,
    disabled: false,
    nodeSelector: "all()",
    uses: pool.namespaceSelector === undefined ? ["workload", "tunnel"] : ["workload"],
    manualAssignment: false,
    disableBgpExport: false,
    adopt: args.adopt ?? false,
    ...withoutUndefined(pool),
    cidr: canonicalCidr(pool.cidr),
  };
}

function peerSpecs(peers: Record<string, CalicoPeerArgs> | undefined, args: Args, node?: string) {
  return mapRecord(peers, ({ address, password, ...peer }, key): specs.CalicoPeerSpec => {
    const adopt = peer.adopt ?? args.adopt ?? false;
    const known = plainText(address);
    const ownName = node === undefined ? key : `${node}-${key}`;
    const kubesprayName = known === undefined ? ownName : `${node ?? "global"}-${known.replaceAll(":", "-")}`;
    return withoutUndefined({
      ...peer,
      objectName: peer.objectName ?? (args.adopt && adopt ? kubesprayName : ownName),
      adopt,
      hasAddress: address !== undefined,
      address: known,
      hasPassword: password !== undefined,
    });
  });
}

const nodeSpecs = (args: Args) =>
  mapRecord(args.nodes, (node, name): specs.CalicoNodeSpec =>
    withoutUndefined({
      host: node.host === undefined ? undefined : hostFacts(node, args.ssh),
      offline: node.offline ?? false,
      address: plainText(node.address),
      asNumber: node.asNumber,
      routeReflectorClusterId: node.routeReflectorClusterId,
      labels: sorted(node.labels),
      peers: peerSpecs(node.peers, args, name),
    }),
  );

const hasEntries = (record: object | undefined): boolean => Object.keys(record ?? {}).length > 0;

/** Whether anything but the node mesh carries routes. */
const hasPeerings = ({ bgp, nodes }: Args): boolean =>
  hasEntries(bgp?.peers) ||
  Object.values(nodes ?? {}).some((node) => hasEntries(node.peers) || node.routeReflectorClusterId !== undefined);

function bgpSpec(args: Args): specs.CalicoBgpSpec {
  const { bgp = {}, install = true, adopt = false } = args;
  return withoutUndefined({
    asNumber: bgp.asNumber,
    nodeMesh: bgp.nodeMesh ?? (install ? !hasPeerings(args) : undefined),
    hasNodeMeshPassword: bgp.nodeMeshPassword !== undefined,
    listenPort: bgp.listenPort,
    peers: peerSpecs(bgp.peers, args),
    peerWithAllReflectors: bgp.peerWithAllReflectors ?? true,
    filters: mapRecord(bgp.filters, (filter) => ({ import: [], export: [], adopt, ...withoutUndefined(filter) })),
    advertise: withoutUndefined(bgp.advertise ?? {}),
  });
}

/** Whether the args ask for something that only BIRD does, pools aside. */
export function usesBgp(args: Args): boolean {
  const { clusterIps = false, externalIps, loadBalancerIps } = args.bgp?.advertise ?? {};
  return hasPeerings(args) || clusterIps || hasEntries(externalIps) || hasEntries(loadBalancerIps);
}

/** Felix routes VXLAN pools by itself. Any other pool of pods gets its routes over BGP. */
export const needsBird = (pool: specs.CalicoPoolSpec): boolean =>
  !pool.encapsulation.startsWith("vxlan") && !pool.uses.includes("loadBalancer");

function detectionMethod({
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

const typhaTlsSpec = (tls: CalicoTyphaTlsArgs): specs.CalicoTyphaTlsSpec =>
  withoutUndefined({
    source: tls.pem ? "pem" : tls.secrets ? "secrets" : "generated",
    generateOn: tls.generateOn,
    caHostPath: tls.secrets?.caHostPath,
    serverName: tls.serverName ?? "typha-server",
    clientName: tls.clientName ?? "typha-client",
  });

function etcdSpec({ etcd, nodes }: Args): specs.CalicoEtcdSpec | undefined {
  if (!etcd) return undefined;
  const [first = ""] = sortedEntries(nodes).find(([, node]) => node.host !== undefined && !node.offline) ?? [];
  const tls: specs.CalicoEtcdSpec["tls"] = etcd.pem ? "pem" : etcd.files ? "files" : "none";
  return withoutUndefined({ tls, files: etcd.files, controlNode: etcd.controlNode ?? first });
}

function crdsSpec({ crds, etcd, adopt, install = true }: Args): specs.CalicoCrdsSpec {
  const location = crds?.file ?? crds?.url;
  if (location !== undefined) {
    return withoutUndefined({ source: crds?.file === undefined ? "url" : "file", location, sha256: crds?.sha256 });
  }
  const isCompact = crds ? crds.compact : install && !adopt && !etcd;
  return { source: isCompact ? "compact" : "none" };
}

function imagesSpec({ images, typha, install = true }: Args, version: string): specs.CalicoImagesSpec {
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

export function toSpec(args: Args): specs.CalicoSpec {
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
  const runsBird = usesBgp(args) || args.bgp?.nodeMesh === true || Object.values(network.pools).some(needsBird);
  return withoutUndefined({
    version,
    release: releaseOf(version) ?? "3.32",
    install,
    adopt,
    namespace: args.namespace ?? "kube-system",
    ...network,
    serviceCidr: args.serviceCidr,
    serviceCidrV6: args.serviceCidrV6,
    backend: args.backend ?? (runsBird ? "bird" : "vxlan"),
    bgp: bgpSpec(args),
    nodes: nodeSpecs(args),
    underlayMtu: args.underlayMtu,
    podMtu: args.podMtu ?? (args.underlayMtu && podMtuOver(args.underlayMtu, tunnelsOf(network))),
    addressDetection: detectionMethod(args.addressDetection),
    addressDetectionV6: detectionMethod(args.addressDetectionV6),
    typha: typha && {
      replicas: typha.replicas ?? 1,
      metricsPort: typha.metricsPort ?? 9093,
      ...(typha.tls && { tls: typhaTlsSpec(typha.tls) }),
    },
    etcd: etcdSpec(args),
    apiServer: args.apiServer && { port: args.apiServer.port ?? 6443 },
    metrics: switchOf(args.metrics),
    felix: sorted<unknown>(args.felix),
    ipam: install || args.ipam ? { ...fixedDefaults.ipam, ...withoutUndefined(args.ipam ?? {}) } : undefined,
    cni: { ...fixedDefaults.cni, bandwidth: adopt, ...withoutUndefined(args.cni ?? {}) },
    nodeAgent: {
      nodeSelector: sorted(nodeAgent?.nodeSelector),
      requests: sorted(nodeAgent?.requests ?? { cpu: "250m" }),
      limits: sorted(nodeAgent?.limits),
      env: sorted(nodeAgent?.env),
    },
    images: imagesSpec(args, version),
    pullSecrets: args.images?.pullSecrets ?? [],
    crds: crdsSpec(args),
    calicoctl: { ...fixedDefaults.calicoctl, ...withoutUndefined(args.calicoctl ?? {}) },
    installPackages: args.installPackages ?? true,
    maxUnavailable: args.maxUnavailable ?? 1,
    verify: args.verify ?? true,
    rolloutTimeoutSeconds: args.rolloutTimeoutSeconds ?? 600,
  });
}
