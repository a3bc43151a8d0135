import { addressAt } from "../core/addresses";
import { type CniPluginsArgs, cniPluginsSpec } from "../core/cni-plugins";
import { withoutLastSlash } from "../core/fields";
import { type HostFacts, hostFacts } from "../core/hosts";
import { resolveImages } from "../core/manifests/images";
import { lookUp, mapRecord, overlay, withoutUndefined } from "../core/records";
import type {
  ContivBgpNeighborArgs,
  ContivEndpointGroupArgs,
  ContivEtcdArgs,
  ContivFabricMode,
  ContivForwardMode,
  ContivGlobalsArgs,
  ContivImagesArgs,
  ContivLogLevelsArgs,
  ContivNetctlArgs,
  ContivNetMode,
  ContivNetworkArgs,
  ContivNetworkType,
  ContivPortsArgs,
  ContivRuntime,
  ContivSubnetArgs,
  ContivTenantArgs,
} from "./args";
import { parseSubnet } from "./args/ranges";

export interface ContivNodeSpec {
  readonly controlPlane: boolean;
  readonly host: HostFacts;
}

export interface ContivSubnetSpec extends ContivSubnetArgs {
  readonly tenant: string;
  readonly name: string;
  readonly type: ContivNetworkType;
  readonly encapsulation: ContivNetMode;
}

export interface ContivEndpointGroupSpec extends ContivEndpointGroupArgs {
  readonly tenant: string;
  readonly name: string;
}

export interface ContivApiProxySpec {
  readonly certificate: "generated" | "supplied";
  readonly names: string[];
  /** "default" is admin/admin. */
  readonly adminPassword: "generated" | "supplied" | "default";
}

/** The args with every default filled in, and nothing that can be unknown or secret. */
export interface ContivSpec {
  readonly version: string;
  readonly podCidr: string;
  readonly serviceCidr: string;
  readonly apiServerPort: number;
  readonly nodes: Record<string, ContivNodeSpec>;
  readonly containerRuntime?: ContivRuntime;
  /** Whether `images.netplugin` is given, and may thus be a build that works without Docker. */
  readonly ownBuild: boolean;
  readonly forwardMode: ContivForwardMode;
  readonly netMode: ContivNetMode;
  readonly fabricMode: ContivFabricMode;
  readonly vlanInterface?: string;
  readonly globals: Required<ContivGlobalsArgs>;
  readonly tenants: Record<string, ContivTenantArgs>;
  readonly networks: Record<string, ContivSubnetSpec>;
  readonly endpointGroups: Record<string, ContivEndpointGroupSpec>;
  readonly bgpNeighbors: Record<string, Required<ContivBgpNeighborArgs>>;
  /** Absent if the proxy is off. */
  readonly apiProxy?: ContivApiProxySpec;
  readonly ports: Required<ContivPortsArgs>;
  readonly etcd: Required<ContivEtcdArgs>;
  /** The images that will run. */
  readonly images: Required<Pick<ContivImagesArgs, "netplugin" | "ovs" | "etcd">> & { readonly apiProxy?: string };
  readonly logLevels: Required<ContivLogLevelsArgs>;
  readonly cniVersion: string;
  readonly cniConfigDir: string;
  readonly cniBinDir: string;
  readonly netctl: Required<ContivNetctlArgs>;
  readonly installPackages: boolean;
  readonly cniPlugins?: Required<CniPluginsArgs>;
  readonly verify: boolean;
}

// These names are compiled into netplugin.
export const defaultTenant = "default";
/** Takes the pods that have no `io.contiv.network` label. */
export const podNetwork = "default-net";
/** Gives hosts their routes to pods. */
export const hostNetwork = "contivh1";

export const defaultFolders = {
  cniConfigDir: "/etc/cni/net.d",
  cniBinDir: "/opt/cni/bin",
  netctl: { binDir: "/usr/local/bin" },
};

const defaultGlobals: ContivSpec["globals"] = {
  arpMode: "proxy",
  vlanRange: "1-4094",
  vxlanRange: "1-10000",
  privateSubnet: "172.19.0.0/16",
};

function networkSpecs({ networks, podCidr, netMode = "vxlan" }: ContivNetworkArgs): ContivSpec["networks"] {
  const builtIn = mapRecord<ContivSubnetArgs, ContivSubnetArgs>(
    { [podNetwork]: { subnet: podCidr, tag: 10 }, [hostNetwork]: { subnet: "10.233.128.0/18", type: "infra" } },
    (defaults, key) => {
      const network = overlay(defaults, lookUp(networks, key));
      const parsed = parseSubnet(network.subnet);
      return withoutUndefined({ gateway: parsed && addressAt(parsed.network, 1), ...network });
    },
  );
  return mapRecord({ ...networks, ...builtIn }, (network, name) =>
    overlay<ContivSubnetSpec>({ tenant: defaultTenant, name, type: "data", encapsulation: netMode }, network),
  );
}

function apiProxySpec({ apiProxy = {} }: ContivNetworkArgs): ContivApiProxySpec | undefined {
  if (apiProxy.enabled === false) return undefined;
  const password = apiProxy.adminPassword === undefined ? "generated" : "supplied";
  return {
    certificate: apiProxy.tls ? "supplied" : "generated",
    names: [...new Set(apiProxy.names)].filter(Boolean).sort(),
    adminPassword: apiProxy.replaceDefaultPasswords === false ? "default" : password,
  };
}

function imagesSpec({ version, images, apiProxy }: ContivNetworkArgs): ContivSpec["images"] {
  const contiv = (name: string, tag: string) => ({ registry: "docker.io", repository: `contiv/${name}`, tag });
  const { apiProxy: proxyImage, ...always } = resolveImages(
    {
      netplugin: contiv("netplugin", version),
      apiProxy: contiv("auth_proxy", version),
      ovs: contiv("ovs", "latest"),
      etcd: { registry: "quay.io", repository: "coreos/etcd", tag: "v3.4.13" },
    },
    images,
  );
  return apiProxy?.enabled === false ? always : { ...always, apiProxy: proxyImage };
}

export function toSpec(args: ContivNetworkArgs): ContivSpec {
  const networks = networkSpecs(args);
  const { asNumber = 65002, neighborAsNumber = 500, neighbors } = args.bgp ?? {};
  const etcd = overlay(
    { configDir: "/etc/contiv/etcd", dataDir: "/var/lib/etcd/contiv-data", deleteData: false },
    args.etcd,
  );
  return withoutUndefined<ContivSpec>({
    version: args.version,
    podCidr: args.podCidr,
    serviceCidr: args.serviceCidr,
    apiServerPort: args.apiServer.port,
    nodes: mapRecord(args.nodes, (node) => ({
      controlPlane: node.controlPlane ?? false,
      host: hostFacts(node, args.ssh),
    })),
    containerRuntime: args.containerRuntime,
    ownBuild: args.images?.netplugin !== undefined,
    forwardMode: args.forwardMode ?? "routing",
    netMode: args.netMode ?? "vxlan",
    fabricMode: args.fabricMode ?? "default",
    vlanInterface: args.vlanInterface,
    globals: overlay(defaultGlobals, args.globals),
    tenants: mapRecord(args.tenants, withoutUndefined),
    networks,
    endpointGroups: mapRecord<ContivEndpointGroupArgs, ContivEndpointGroupSpec>(
      { default: { network: podNetwork }, ...args.endpointGroups },
      (group, name) => ({
        name,
        ...withoutUndefined(group),
        tenant: lookUp(networks, group.network)?.tenant ?? defaultTenant,
      }),
    ),
    bgpNeighbors: mapRecord(neighbors, (neighbor) => ({
      asNumber: neighborAsNumber,
      localAsNumber: asNumber,
      ...withoutUndefined(neighbor),
    })),
    apiProxy: apiProxySpec(args),
    ports: overlay({ netmaster: 9999, apiProxy: 10000, etcdClient: 6666, etcdPeer: 6667, vxlan: 4789 }, args.ports),
    etcd: { ...etcd, configDir: withoutLastSlash(etcd.configDir), dataDir: withoutLastSlash(etcd.dataDir) },
    images: imagesSpec(args),
    logLevels: overlay<ContivSpec["logLevels"]>(
      { netmaster: "warn", netplugin: "warn", ovsdbServer: "warn", ovsVswitchd: "warn" },
      args.logLevels,
    ),
    cniVersion: args.cniVersion ?? "0.3.1",
    cniConfigDir: withoutLastSlash(args.cniConfigDir ?? defaultFolders.cniConfigDir),
    cniBinDir: withoutLastSlash(args.cniBinDir ?? defaultFolders.cniBinDir),
    netctl: { binDir: withoutLastSlash(args.netctl?.binDir ?? defaultFolders.netctl.binDir) },
    installPackages: args.installPackages ?? true,
    cniPlugins: cniPluginsSpec(args.cniPlugins),
    verify: args.verify ?? true,
  });
}
