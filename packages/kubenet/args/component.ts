import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { type CniPluginsArgs, cniPluginsShape } from "../../core/cni-plugins";
import { absolutePath, cidr, flag, integer, interfaceName, matching, port } from "../../core/fields";
import { type SshArgs, sshShape } from "../../core/hosts";
import { input, object, record, type Shape } from "../../core/shape";
import { index, name } from "./fields";
import { type KubenetNodeArgs, nodeShape } from "./nodes";

/** A link that some nodes share. Between them, traffic is routed over it **unencrypted** instead of being tunnelled. */
export interface KubenetZoneArgs {
  /** The link's IPv4 network. It may lie in an unused part of `podCidr`. */
  readonly transferCidr: string;
  /**
   * Each member's NIC on that link, by node name.
   * @example { dione: "eno2", helene: "eno2" }
   */
  readonly interfaces: Record<string, string>;
  /**
   * A pair whose link dies moves to the tunnel, and back when it returns.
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
  /** Its host number in the tunnel network, unique among nodes and external peers. */
  readonly index: number;
  /** What `wg pubkey` prints for its private key. */
  readonly publicKey: Input<string>;
  /**
   * The node that it connects to, which carries all of its traffic.
   * @default of the nodes that are not `behindNat`, the one with the lowest index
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
   * The IPv4 range of all pods.
   * @example "172.18.0.0/16"
   */
  readonly podCidr: string;
  /**
   * The size of each node's slice of `podCidr`.
   * @default 24
   */
  readonly nodePrefixLength?: number;
  /**
   * Turns on dual stack: each node gets the /64 of its index.
   * @example "fd00:18::/48"
   */
  readonly podCidrV6?: string;
  /**
   * The network of the tunnel addresses. It may lie outside `podCidr`, or in a part of it that no node uses.
   * @default slice 0 of `podCidr`
   * @example "172.19.0.0/24"
   */
  readonly tunnelCidr?: string;
  /**
   * The network of the IPv6 tunnel addresses.
   * @default the first /64 of `podCidrV6`
   */
  readonly tunnelCidrV6?: string;
  /** The cluster's Service range. It may lie inside `podCidr`, clear of the slices in use. */
  readonly serviceCidr?: string;
  /** The cluster's IPv6 Service range. */
  readonly serviceCidrV6?: string;
  /** How to log in to the hosts. */
  readonly ssh?: SshArgs;
  /** The machines, by name. At most 1,000. */
  readonly nodes: Record<string, KubenetNodeArgs>;
  /** Direct links, by name. */
  readonly zones?: Record<string, KubenetZoneArgs>;
  /** WireGuard clients that may reach pods and Services, by name. */
  readonly externalPeers?: Record<string, KubenetExternalPeerArgs>;
  /**
   * The UDP port of the tunnels.
   * @default 51820
   */
  readonly listenPort?: number;
  /**
   * Seconds between keepalives; 0 sends none.
   * @default 10
   */
  readonly keepaliveSeconds?: number;
  /**
   * The MTU of pods and tunnels: that of the narrowest link, less 80. It is never measured, so that one new host
   * cannot change all the others.
   * @default 1420
   */
  readonly mtu?: number;
  /**
   * Traffic that leaves the mesh takes the node's address.
   * @default true
   */
  readonly masquerade?: boolean;
  /**
   * Adds a preshared key to every tunnel. It comes from `@pulumi/random`, and is a secret in the state.
   * @default false
   */
  readonly usePresharedKey?: boolean;
  /**
   * Installs what a host lacks, with apt or dnf. If false, the error says what to install.
   * @default true
   */
  readonly installPackages?: boolean;
  /**
   * Takes the CNI plugins that a host lacks from upstream's tarball, whatever `installPackages` says.
   * @default the distribution's package
   */
  readonly cniPlugins?: CniPluginsArgs;
  /**
   * `up` ends only when a full-size packet from every node's pod network has reached every other node.
   * @default true
   */
  readonly verify?: boolean;
  /**
   * With `atomic`, all hosts change together, and all go back if any of them fails. With `steps`, each host changes
   * in Commands of its own, and a failed `up` leaves the hosts as far as they got.
   * @default "steps"
   */
  readonly rollout?: KubenetRollout;
  /**
   * Takes over hosts that run flannel or the Ansible role, or that belong to this mesh under an earlier name. While it
   * is set, removing a node hands its host back to flannel or the role.
   * @default false
   */
  readonly adopt?: boolean;
  /**
   * The pods' bridge on each host.
   * @default "kube-br0"
   */
  readonly bridge?: string;
  /**
   * The CNI network's name, under which hosts keep their pods' address leases.
   * @default "k8s"
   */
  readonly cniNetworkName?: string;
  /**
   * Where the container runtime reads CNI files. Unless it is set, each host's runtime is asked, and its folder is
   * served beside the default.
   * @default "/etc/cni/net.d"
   */
  readonly cniConfigDir?: string;
  /**
   * Where the container runtime looks for CNI plugins. Unless it is set, each host's runtime is asked, and its folder is
   * served beside the default.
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
