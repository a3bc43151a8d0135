import { canonicalCidr } from "../core/addresses";
import { type CniPluginsArgs, cniPluginsSpec } from "../core/cni-plugins";
import { withoutLastSlash } from "../core/fields";
import { type HostFacts, hostFacts } from "../core/hosts";
import { compareText, mapRecord, sortedEntries, sortedRecord, withoutUndefined } from "../core/records";
import type { KubenetMeshArgs, KubenetNodeArgs, KubenetRollout } from "./args";

/** The Ansible role's name for it. */
export const tunnelInterface = "kube-wg0";

/** A node's structure, with defaults filled in. */
export interface KubenetNodeSpec {
  readonly index: number;
  readonly podCidr?: string;
  readonly podCidrV6?: string;
  readonly listenPort: number;
  readonly endpointPort: number;
  readonly behindNat: boolean;
  /** The preferred one, also where the args give `relays`. */
  readonly relay?: string;
  readonly relays?: string[];
  readonly site?: string;
  readonly routes: string[];
  readonly keyVersion: number;
  readonly leaveToAnsible: boolean;
  readonly host: HostFacts;
}

/** A zone's structure, with defaults filled in. */
export interface KubenetZoneSpec {
  readonly transferCidr: string;
  readonly interfaces: Record<string, string>;
  readonly fallback: boolean;
}

/** An external peer's structure, with defaults filled in. */
export interface KubenetExternalPeerSpec {
  readonly index: number;
  readonly relay: string;
}

/** The mesh's structure, with defaults filled in and everything sorted. `KubenetMeshArgs` documents the keys. */
export interface KubenetSpec {
  readonly podCidr: string;
  readonly nodePrefixLength: number;
  readonly podCidrV6?: string;
  readonly tunnelCidr?: string;
  readonly tunnelCidrV6?: string;
  readonly serviceCidr?: string;
  readonly serviceCidrV6?: string;
  readonly nodes: Record<string, KubenetNodeSpec>;
  readonly zones: Record<string, KubenetZoneSpec>;
  readonly externalPeers: Record<string, KubenetExternalPeerSpec>;
  readonly keepaliveSeconds: number;
  readonly mtu: number;
  readonly masquerade: boolean;
  readonly usePresharedKey: boolean;
  readonly installPackages: boolean;
  readonly cniPlugins?: Required<CniPluginsArgs>;
  readonly verify: boolean;
  readonly rollout: KubenetRollout;
  readonly adopt: boolean;
  readonly bridge: string;
  readonly cniNetworkName: string;
  readonly cniConfigDir: string;
  readonly cniBinDir: string;
  /** Which of those two the args state. For one that they leave out, the runtime's own folder is served too. */
  readonly statedFolders?: readonly ("cniConfigDir" | "cniBinDir")[];
}

function nodeSpec(node: KubenetNodeArgs, mesh: KubenetMeshArgs): KubenetNodeSpec {
  const listenPort = node.listenPort ?? mesh.listenPort ?? 51820;
  return withoutUndefined({
    index: node.index,
    podCidr: node.podCidr,
    podCidrV6: node.podCidrV6 && canonicalCidr(node.podCidrV6),
    listenPort,
    endpointPort: node.endpointPort ?? listenPort,
    behindNat: node.behindNat ?? false,
    relay: node.relays?.[0] ?? node.relay,
    relays: node.relays?.length ? [...node.relays] : undefined,
    site: node.site,
    routes: (node.routes ?? []).map(canonicalCidr).sort(compareText),
    keyVersion: node.keyVersion ?? 1,
    leaveToAnsible: node.leaveToAnsible ?? false,
    host: hostFacts(node, mesh.ssh),
  });
}

export function toSpec(args: KubenetMeshArgs): KubenetSpec {
  const reachable = sortedEntries(args.nodes).filter(([, node]) => !node.behindNat);
  const defaultRelay = reachable.sort(([, a], [, b]) => a.index - b.index)[0]?.[0] ?? "";
  const statedFolders = (["cniBinDir", "cniConfigDir"] as const).filter((key) => args[key] !== undefined);
  return withoutUndefined({
    podCidr: args.podCidr,
    nodePrefixLength: args.nodePrefixLength ?? 24,
    podCidrV6: args.podCidrV6 && canonicalCidr(args.podCidrV6),
    tunnelCidr: args.tunnelCidr,
    tunnelCidrV6: args.tunnelCidrV6 && canonicalCidr(args.tunnelCidrV6),
    serviceCidr: args.serviceCidr,
    serviceCidrV6: args.serviceCidrV6 && canonicalCidr(args.serviceCidrV6),
    nodes: mapRecord(args.nodes, (node) => nodeSpec(node, args)),
    zones: mapRecord(args.zones, ({ transferCidr, interfaces, fallback = false }) => ({
      transferCidr,
      interfaces: sortedRecord(interfaces),
      fallback,
    })),
    externalPeers: mapRecord(args.externalPeers, ({ index, relay = defaultRelay }) => ({ index, relay })),
    keepaliveSeconds: args.keepaliveSeconds ?? 10,
    mtu: args.mtu ?? 1420,
    masquerade: args.masquerade ?? true,
    usePresharedKey: args.usePresharedKey ?? false,
    installPackages: args.installPackages ?? true,
    cniPlugins: cniPluginsSpec(args.cniPlugins),
    verify: args.verify ?? true,
    rollout: args.rollout ?? "steps",
    adopt: args.adopt ?? false,
    bridge: args.bridge ?? "kube-br0",
    cniNetworkName: args.cniNetworkName ?? "k8s",
    cniConfigDir: withoutLastSlash(args.cniConfigDir ?? "/etc/cni/net.d"),
    cniBinDir: withoutLastSlash(args.cniBinDir ?? "/opt/cni/bin"),
    statedFolders: statedFolders.length > 0 ? statedFolders : undefined,
  });
}
