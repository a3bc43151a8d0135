import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { type CniPluginsArgs, cniPluginsShape } from "../../core/cni-plugins";
import { absolutePath, cidr, flag, integer, interfaceName, matching, port } from "../../core/fields";
import { type SshArgs, sshShape } from "../../core/hosts";
import { input, object, record, type Shape } from "../../core/shape";
import { index, name } from "./fields";
import { type KubenetNodeArgs, nodeShape } from "./nodes";

/**
 * A link that several nodes share, such as a switch or a VLAN. The members route traffic to each other over this link,
 * **unencrypted**, instead of through a tunnel.
 */
export interface KubenetZoneArgs {
  /**
   * An IPv4 network for the link, in which each member gets the host address numbered by its `index`. The network may
   * lie in an unused part of `podCidr`.
   */
  readonly transferCidr: string;
  /**
   * The members of the zone. Each key is a node's name, and each value is that node's NIC on the link.
   * @example { dione: "eno2", helene: "eno2" }
   */
  readonly interfaces: Record<string, string>;
  /**
   * Moves two members' traffic to WireGuard while the link between them is down, and back when the link works again.
   * @default false
   */
  readonly fallback?: boolean;
}

const zoneShape: Shape<KubenetZoneArgs> = object({
  transferCidr: cidr(4),
  interfaces: record(name, interfaceName),
  fallback: flag.optional(),
});

/** 32 bytes in base64, whose last character can only be one of sixteen. */
export const publicKeyRule = matching(
  /^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=\s*$/,
  "is not a WireGuard public key. Give the 44 characters that `wg pubkey` prints.",
);

/** A WireGuard client that runs no pods, such as a laptop. */
export interface KubenetExternalPeerArgs {
  /** The peer's host number in the tunnel network. No node or other external peer may have the same index. */
  readonly index: number;
  /** The peer's WireGuard public key, as `wg pubkey` prints it. */
  readonly publicKey: Input<string>;
  /**
   * The name of the node that the peer connects to. That node forwards all traffic between the peer and the mesh.
   * @default the node with the lowest index that is not `behindNat`
   */
  readonly relay?: string;
}

const externalPeerShape: Shape<KubenetExternalPeerArgs> = object({
  index,
  publicKey: input(publicKeyRule),
  relay: name.optional(),
});

/** The ways in which a change reaches the hosts. */
export const KubenetRollout = { Steps: "steps", Atomic: "atomic" } as const;
export type KubenetRollout = (typeof KubenetRollout)[keyof typeof KubenetRollout];

/** The args of `KubenetMesh`. */
export interface KubenetMeshArgs {
  /**
   * The IPv4 range of all pods. The mesh cuts it into subnets called slices, numbered from 0, and gives each node the
   * slice numbered by its `index`.
   * @example "172.18.0.0/16"
   */
  readonly podCidr: string;
  /**
   * The prefix length of each slice of `podCidr`, and so of each node's pod subnet.
   * @default 24
   */
  readonly nodePrefixLength?: number;
  /**
   * The IPv6 range of all pods. Setting it turns on dual stack, and gives each node the /64 numbered by its `index`.
   * @example "fd00:18::/48"
   */
  readonly podCidrV6?: string;
  /**
   * The network from which nodes and external peers get their tunnel addresses. It may lie outside `podCidr`, or in a
   * part of `podCidr` that no node uses.
   * @default the first slice of `podCidr`
   * @example "172.19.0.0/24"
   */
  readonly tunnelCidr?: string;
  /**
   * The network from which nodes and external peers get their IPv6 tunnel addresses.
   * @default the first /64 of `podCidrV6`
   */
  readonly tunnelCidrV6?: string;
  /**
   * The cluster's IPv4 Service range, which hosts and external peers route into the mesh. It may lie inside `podCidr`,
   * in slices that no node uses.
   */
  readonly serviceCidr?: string;
  /** The cluster's IPv6 Service range, which hosts and external peers route into the mesh. */
  readonly serviceCidrV6?: string;
  /** How to log in to the hosts. Each node can override these settings. */
  readonly ssh?: SshArgs;
  /** The machines of the mesh, by name. A mesh accepts at most 1,000. */
  readonly nodes: Record<string, KubenetNodeArgs>;
  /** Links that some nodes share and use instead of tunnels, by name. Traffic in a zone is not encrypted. */
  readonly zones?: Record<string, KubenetZoneArgs>;
  /** WireGuard clients, such as laptops, that may reach pods and Services, by name. */
  readonly externalPeers?: Record<string, KubenetExternalPeerArgs>;
  /**
   * The UDP port on which WireGuard listens on each node. Open this port between the nodes.
   * @default 51820
   */
  readonly listenPort?: number;
  /**
   * The interval of WireGuard's keepalive packets, in seconds. 0 turns them off. If a node is `behindNat`, use 1 to 25.
   * @default 10
   */
  readonly keepaliveSeconds?: number;
  /**
   * The MTU of all pods and tunnels. Set it to the smallest MTU between your hosts, minus 80. After a change, restart
   * all pods.
   * @default 1420
   */
  readonly mtu?: number;
  /**
   * Rewrites the source of traffic that leaves the mesh to the node's own address.
   * @default true
   */
  readonly masquerade?: boolean;
  /**
   * Adds a WireGuard preshared key to every tunnel. `@pulumi/random` generates the key, and the state stores it as a
   * secret.
   * @default false
   */
  readonly usePresharedKey?: boolean;
  /**
   * Installs missing packages on each host, with apt or dnf. If this is false, `up` fails and lists what to install.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * Makes each host download missing CNI plugins from upstream's release, even if `installPackages` is false.
   * @default the distribution's package
   */
  readonly cniPlugins?: CniPluginsArgs;
  /**
   * Makes `up` test the network, by sending full-size packets between the nodes' pod subnets. If they do not arrive,
   * `up` fails.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * How a change reaches the hosts. With `atomic`, all hosts change together, and all roll back if any host fails. With
   * `steps`, each host changes separately, and a failed `up` leaves each host as far as it got.
   * @default "steps"
   */
  readonly rollout?: KubenetRollout;
  /**
   * Allows the mesh to take over hosts that run flannel or the kubenet Ansible role, or that belong to this mesh under
   * an earlier name. While `adopt` is set, removing a node hands its host back to flannel or the role.
   * @default false
   */
  readonly adopt?: boolean;
  /**
   * The name of the Linux bridge that connects the pods on each host. After a change, restart all pods.
   * @default "kube-br0"
   */
  readonly bridge?: string;
  /**
   * The name of the CNI network, under which each host records its pods' addresses. After a change, restart all pods.
   * @default "k8s"
   */
  readonly cniNetworkName?: string;
  /**
   * The folder in which the container runtime reads CNI configuration files. If you leave this unset and a host's
   * runtime uses another folder, the mesh writes its file to both.
   * @default "/etc/cni/net.d"
   */
  readonly cniConfigDir?: string;
  /**
   * The folder in which the container runtime looks for CNI plugins. If you leave this unset and a host's runtime uses
   * another folder, the mesh provides the plugins in both.
   * @default "/opt/cni/bin"
   */
  readonly cniBinDir?: string;
}

export const kubenetShape: Shape<KubenetMeshArgs> = object({
  podCidr: cidr(4),
  nodePrefixLength: integer(8, 29).optional(),
  podCidrV6: cidr(6).optional(),
  tunnelCidr: cidr(4).optional(),
  tunnelCidrV6: cidr(6).optional(),
  serviceCidr: cidr(4).optional(),
  serviceCidrV6: cidr(6).optional(),
  ssh: sshShape.optional(),
  nodes: record(name, nodeShape),
  zones: record(name, zoneShape).optional(),
  externalPeers: record(name, externalPeerShape).optional(),
  listenPort: port.optional(),
  keepaliveSeconds: integer(0, 65535).optional(),
  mtu: integer(576, 65000).optional(),
  masquerade: flag.optional(),
  usePresharedKey: flag.optional(),
  installPackages: flag.optional(),
  cniPlugins: cniPluginsShape.optional(),
  verify: flag.optional(),
  rollout: z.enum(KubenetRollout).optional(),
  adopt: flag.optional(),
  bridge: interfaceName.optional(),
  cniNetworkName: name.optional(),
  cniConfigDir: absolutePath.optional(),
  cniBinDir: absolutePath.optional(),
});
