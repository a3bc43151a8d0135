import type { Pair } from "../../packages/core/insights/tables";
import { pairsOf } from "../../packages/core/records";
import type { KubenetMeshArgs, KubenetNodeArgs } from "../../packages/kubenet";
import { type DebianRelease, type Host, Lab, mixedRelease, type Pod, reaches, startPing } from "./lab";
import { secret, type StackOptions, TestStack } from "./stack";

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };
type MeshArgs = Mutable<Omit<KubenetMeshArgs, "nodes">> & { nodes: Record<string, Mutable<KubenetNodeArgs>> };

export interface MeshOutputs {
  nodes: Record<
    string,
    { podCidr: string; tunnelAddress: string; publicKey: string; endpoint: string; ready: boolean }
  >;
  externalPeers: Record<string, { tunnelAddress: string; config: string }>;
  graph: string;
}

export interface MeshStatus {
  healthy: boolean;
  faults: string[];
  peers: Record<
    string,
    { state: string; path: string; endpoint: string | null; lastHandshake: number | null; receivedBytes: number | null }
  >;
}

export interface MeshOptions extends StackOptions {
  /** One release for all hosts. By default every second host has Debian 13, and the others 12. */
  debian?: DebianRelease;
}

function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`The lab has no ${what}.`);
  return value;
}

/** A lab, and the ready stack with a mesh on it. A test changes `args`, and calls `up`. */
export class LabMesh {
  readonly hosts = new Map<string, Host>();
  args: MeshArgs = { podCidr: "172.18.0.0/16", nodes: {} };
  private readonly pods = new Map<string, Pod>();
  private podsStarted = 0;

  private constructor(
    readonly lab: Lab,
    readonly stack: TestStack,
  ) {}

  /** Boots a host for each name, and makes it the node of that index. */
  static async create(indexes: Record<string, number>, { debian, ...options }: MeshOptions = {}): Promise<LabMesh> {
    const lab = await Lab.create();
    const stack = await TestStack.create({ namespace: lab.namespace, plugins: ["command", "random"], ...options });
    const mesh = new LabMesh(lab, stack);
    const booted = Object.entries(indexes).map(async ([name, index], position) => ({
      host: await lab.addHost(name, { debian: debian ?? mixedRelease(position) }),
      index,
    }));
    // In the order given and not that of booting, so that a test pings the same way every time.
    for (const { host, index } of await Promise.all(booted)) mesh.enlist(host, { index });
    return mesh;
  }

  /** Makes a host the node of its name. */
  enlist(host: Host, node: Omit<KubenetNodeArgs, "host">): void {
    this.hosts.set(host.name, host);
    this.args.nodes[host.name] = { ...host.connection, ...node };
  }

  /** Takes a node out of the args, and returns it. */
  drop(name: string): Mutable<KubenetNodeArgs> {
    const node = this.node(name);
    this.args.nodes = Object.fromEntries(Object.entries(this.args.nodes).filter(([other]) => other !== name));
    return node;
  }

  rename(from: string, to: string): void {
    this.hosts.set(to, this.host(from));
    const node = this.drop(from);
    this.args.nodes[to] = node;
  }

  node(name: string): Mutable<KubenetNodeArgs> {
    return required(this.args.nodes[name], `node ${name}`);
  }

  host(name: string): Host {
    return required(this.hosts.get(name), `host ${name}`);
  }

  /** The stack, with the current args as its config. */
  get configured(): TestStack {
    const ssh = this.args.ssh ?? { privateKey: secret(this.lab.ssh.privateKey) };
    return this.stack.configure({ mesh: { ...this.args, ssh } });
  }

  up(): Promise<string> {
    return this.configured.up();
  }

  async outputs(): Promise<MeshOutputs> {
    return (await this.stack.outputs<{ mesh: MeshOutputs }>()).mesh;
  }

  /** The host's pod, started on first use. */
  async pod(node: string): Promise<Pod> {
    const host = this.host(node);
    const pod = this.pods.get(host.name) ?? (await host.startPod(`pod${++this.podsStarted}`));
    this.pods.set(host.name, pod);
    return pod;
  }

  /** After a change that pods must be restarted for, or a reboot. */
  async discardPod(node: string): Promise<void> {
    const { name } = this.host(node);
    // After a reboot, there is no namespace left to remove.
    await this.pods
      .get(name)
      ?.remove()
      .catch(() => undefined);
    this.pods.delete(name);
  }

  /** The pairs of nodes whose pods do not reach each other with a packet of full size. */
  async brokenPairs({ family = 4, seconds = 3, nodes = Object.keys(this.args.nodes) } = {}): Promise<string[]> {
    const pods = await Promise.all(nodes.map((node) => this.pod(node)));
    const size = this.args.mtu ?? 1420;
    const results = pods.flatMap((from, position) =>
      pods.slice(position + 1).map(async (to) => {
        const works = await reaches(from, family === 4 ? to.address : to.address6, { size, seconds });
        return works ? [] : [`${from.host.name}-${to.host.name}`];
      }),
    );
    return (await Promise.all(results)).flat();
  }

  /** Pings between the pods of each pair while the work goes on, and returns the pairs that have lost a packet. */
  async lossesDuring(
    work: () => Promise<unknown>,
    pairs: readonly Pair[] = [...pairsOf(Object.keys(this.args.nodes))],
  ): Promise<string[]> {
    for (const node of new Set(pairs.flat())) await this.pod(node);
    const pings = await Promise.all(
      pairs.map(async ([from, to]) => ({
        name: `${from}-${to}`,
        ping: await startPing(await this.pod(from), (await this.pod(to)).address),
      })),
    );
    const stop = () => Promise.all(pings.map(async ({ name, ping }) => ((await ping.stop()).lost > 0 ? [name] : [])));
    await work().catch(async (error: unknown) => {
      await stop();
      throw error;
    });
    return (await stop()).flat();
  }

  /** What `networkOf` says of every host. */
  networks(): Promise<string[][]> {
    return Promise.all([...new Set(this.hosts.values())].map(networkOf));
  }

  async status(node: string): Promise<MeshStatus> {
    return JSON.parse((await this.host(node).attempt(["kubenet", "status", "--json"])).stdout) as MeshStatus;
  }

  async dispose(): Promise<void> {
    await this.stack.dispose();
    await this.lab.dispose();
  }
}

// Pods' veths, the kernel's own link-local addresses and the carrier of the bridge come and go with the pods.
const describeNetwork = String.raw`
  ip -o link | grep -v ': veth' | sed -E 's/^[0-9]+: ([^:@]+).* mtu ([0-9]+) .*/link \1 \2/'
  ip -o address | grep -v 'inet6 fe80:[^ ]* scope' | awk '{ print "address", $2, $4 }'
  { ip route; ip -6 route | grep -v ^fe80; } | sed 's/ linkdown//'
  for tool in iptables-nft iptables-legacy ip6tables-nft; do $tool-save 2>/dev/null | grep -E '^-A|KUBENET' | sed 's/ \[.*//'; done
  ip netns | sed '/^pod/d; s/ .*//'
  wg show all listen-port; wg show all persistent-keepalive
  wg show all allowed-ips | awk '{ for (i = 3; i <= NF; i++) print "allowed", $2, $i }'
  find /etc/cni /opt/cni /etc/systemd/system /etc/NetworkManager/conf.d /usr/local/sbin /var/lib/kubenet \
    ! -type d ! -name endpoints -exec md5sum {} + 2>/dev/null || :`;

/** A host's links, addresses, routes, rules, peers and files, as sorted lines. */
export async function networkOf(host: Host): Promise<string[]> {
  return (await host.run(describeNetwork)).trim().split("\n").sort();
}

/** Drops the caller's handshake initiations, which no other WireGuard message equals in length. It can still answer. */
export async function forbidDialling(caller: Host, callee: Host): Promise<void> {
  await caller.run(`iptables -A OUTPUT -d ${callee.address} -p udp -m length --length 176 -j DROP`);
}

/** Until /usr/local/sbin/iptables-restore is removed. Other rules still load, so the first step passes. */
export async function breakOurChains(host: Host): Promise<void> {
  const refusing = '#!/bin/sh\nsed s/KUBENET-FORWARD/-/ | exec /usr/sbin/iptables-restore "$@"\n';
  await host.writeFile("/usr/local/sbin/iptables-restore", refusing, "755");
}

export async function makeWireGuardKey(host: Host): Promise<{ privateKey: string; publicKey: string }> {
  const privateKey = (await host.run("wg genkey")).trim();
  return { privateKey, publicKey: await host.run("wg pubkey", { stdin: privateKey }) };
}

/** Does with an external peer's file what its owner would. */
export async function connectExternalPeer(host: Host, config: string, privateKey: string): Promise<void> {
  await host.writeFile("/etc/wireguard/mesh.conf", config.replace("<private key>", privateKey), "600");
  await host.run("systemctl start wg-quick@mesh");
}
