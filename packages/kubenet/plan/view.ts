// A node's view of the mesh: the text that its host program works from. docs/architecture.md describes the format.
import {
  addressBits,
  cidrOf,
  contains,
  formatAddress,
  formatCidr,
  joinHostPort,
  parseAddress,
} from "../../core/addresses";
import { entryOf, lookUp, sortedEntries } from "../../core/records";
import { cniConfig, cniFile } from "./cni";
import { firewallRules, foreignRoutes } from "./firewall";
import { encryptedPart, type KubenetPath, KubenetVia } from "./paths";
import type { KubenetPlan } from ".";
import { partTimeRelays, relayClients, relayRules, relaysOf } from "./relays";
import type { Roster } from "./roster";
import { type Slices, slicesOf } from "./slices";
import { tunnelInterface } from "../spec";

type Word = string | number | undefined;

const line = (...words: Word[]): string =>
  words.map((word) => (word === undefined || word === "" ? "-" : word)).join(" ");

/** IPv6 needs a next hop in a zone too. Deriving it from the IPv4 one spares the user a second transfer network. */
const linkLocal = (transferAddress: string): string =>
  formatAddress(6, (0xfe80n << 112n) | cidrOf(transferAddress).first);

/** Locally administered, and fixed: a bridge otherwise takes a port's address, and changes it when that pod goes. */
const bridgeMac = (gateway: string): string =>
  [0x0a, 0x6b, ...gateway.split(".").map(Number)].map((byte) => byte.toString(16).padStart(2, "0")).join(":");

/** Renders the views of one plan and roster. What all views say alike of a peer is worked out once. */
export class Views {
  private readonly families: [Slices, ...Slices[]];
  private readonly identities = new Map<string, { prefixes: string[]; targets: string }>();
  private readonly dnsNames: ReadonlySet<string>;
  private readonly relayClients: ReadonlyMap<string, ReadonlySet<string>>;
  private readonly partTimeRelays: ReadonlySet<string>;

  constructor(
    private readonly plan: KubenetPlan,
    private readonly roster: Roster,
  ) {
    this.families = slicesOf(plan.spec);
    this.relayClients = relayClients(plan);
    this.partTimeRelays = partTimeRelays(plan);
    const endpoints = Object.values(roster).flatMap(({ endpoint, siteEndpoint }) => [endpoint, siteEndpoint]);
    this.dnsNames = new Set(endpoints.flatMap((host) => (host && !parseAddress(host) ? [host] : [])));
    for (const [name, node] of sortedEntries(plan.spec.nodes)) {
      const subnets = this.families.map((slices) => formatCidr(slices.subnet(node)));
      // A host of the role has no probe to answer.
      const targets = this.families.map((slices) =>
        node.leaveToAnsible ? slices.tunnelAddress(node.index) : slices.probeAddress(node),
      );
      this.identities.set(name, {
        prefixes: [...this.tunnelPrefixes(node.index), ...subnets, ...node.routes],
        targets: [...targets, ...(lookUp(roster, name)?.lanAddresses ?? [])].join(),
      });
    }
  }

  /** Undefined for a new member that `--target` has kept out of the roster. */
  publicKeyOf(name: string): string | undefined {
    return lookUp(this.roster, name)?.publicKey;
  }

  of(name: string): string {
    // A node that has been offline from the start has no key, and is nobody's peer yet.
    const peers = sortedEntries(entryOf(this.plan.nodes, name).peers).filter(([peer]) => lookUp(this.roster, peer));
    const dialled = new Set(peers.map(([peer, path]) => this.endpoint(peer, path)?.host ?? ""));
    return [
      ...this.settings(name),
      ...this.addresses(name),
      ...this.routes(name),
      ...this.rules(name),
      ...[...dialled].filter((host) => this.dnsNames.has(host)).map((host) => line("resolve", host)),
      ...(this.partTimeRelays.has(name) ? [line("part-time-relay")] : []),
      ...(peers.some(([, path]) => this.usableRelays(path).length > 1) ? [line("standbys")] : []),
      ...peers.map(([peer, path]) => this.peer(name, peer, path)),
      ...this.externalPeers(name),
    ].join("\n");
  }

  private settings(name: string): string[] {
    const { spec } = this.plan;
    const node = entryOf(spec.nodes, name);
    const config = JSON.stringify(cniConfig(spec, node), undefined, 2);
    return [
      line("node", name),
      line("tunnel", node.listenPort, spec.mtu, spec.keepaliveSeconds),
      line("bridge", spec.bridge, bridgeMac(this.families[0].gateway(node))),
      line("network", spec.cniNetworkName, cniFile(spec)),
      ...config.split("\n").map((text) => `cni |${text}`),
      ...this.families.map((slices) =>
        line("probe", `${slices.probeAddress(node)}/${slices.subnet(node).prefixLength}`, slices.gateway(node)),
      ),
    ];
  }

  private addresses(name: string): string[] {
    const { spec } = this.plan;
    const node = entryOf(spec.nodes, name);
    const { zones } = entryOf(this.plan.nodes, name);
    return [
      ...this.families.flatMap((slices) => [
        line("address", tunnelInterface, `${slices.tunnelAddress(node.index)}/${slices.tunnelNetwork.prefixLength}`),
        line("address", spec.bridge, slices.bridgeAddress(node)),
      ]),
      ...sortedEntries(zones).flatMap(([zone, link]) => [
        line(
          "address",
          link.interface,
          `${link.address}/${cidrOf(entryOf(spec.zones, zone).transferCidr).prefixLength}`,
        ),
        ...(spec.podCidrV6 ? [line("address", link.interface, `${linkLocal(link.address)}/64`)] : []),
      ]),
    ];
  }

  /** Services are routed too, so that a host calls them from its tunnel address, which every peer accepts. */
  private routes(name: string): string[] {
    const { podCidr, podCidrV6, serviceCidr, serviceCidrV6 } = this.plan.spec;
    const services = [serviceCidr, serviceCidrV6].filter(
      (range) => range !== undefined && !this.families.some((slices) => contains(slices.range, cidrOf(range))),
    );
    return [
      ...[podCidr, podCidrV6, ...services].flatMap((range) => (range ? [line("route", range)] : [])),
      ...foreignRoutes(this.plan.spec, name).map((range) => line("route", range, "lan")),
    ];
  }

  private rules(name: string): string[] {
    const lines = ({ family }: Slices, chains: Record<string, string[]>) =>
      Object.entries(chains).flatMap(([chain, rules]) => rules.map((rule) => line("rule", family, chain, rule)));
    const [v4] = this.families;
    const clients = this.relayClients.get(name);
    return [
      ...(clients ? lines(v4, relayRules(this.plan, name, clients, v4)) : []),
      ...this.families.flatMap((slices) => lines(slices, firewallRules(this.plan, name, slices))),
    ];
  }

  /** Where the peer is dialled, if the path has a tunnel to it and it is not behind NAT. */
  private endpoint(peer: string, path: KubenetPath): { host: string; port: number } | undefined {
    const encrypted = encryptedPart(path);
    if (encrypted?.via !== KubenetVia.Tunnel) return undefined;
    const { listenPort, endpointPort } = entryOf(this.plan.spec.nodes, peer);
    const { endpoint, siteEndpoint } = entryOf(this.roster, peer);
    const [host, port] = encrypted.site === undefined ? [endpoint, endpointPort] : [siteEndpoint, listenPort];
    return host ? { host, port } : undefined;
  }

  private peer(name: string, peer: string, path: KubenetPath): string {
    const { index, leaveToAnsible } = entryOf(this.plan.spec.nodes, peer);
    const encrypted = encryptedPart(path);
    const endpoint = this.endpoint(peer, path);
    const relays = this.usableRelays(path);
    const isAway =
      this.isOffline(peer) || (path.via === KubenetVia.Relay && relays.every((one) => this.isOffline(one)));
    const { prefixes = [], targets } = this.identities.get(peer) ?? {};
    return line(
      "peer",
      peer,
      isAway ? "offline" : leaveToAnsible ? "ansible" : "node",
      encrypted?.via === KubenetVia.Tunnel ? this.publicKeyOf(peer) : undefined,
      endpoint && joinHostPort(endpoint.host, endpoint.port),
      relays.join(),
      encrypted?.site,
      path.zone && this.zoneHop(name, peer, path.zone),
      [...prefixes, ...this.relayedZoneAddresses(peer, path)].join(),
      targets,
      ...(relays.length > 1 ? [index] : []),
    );
  }

  private isOffline(node: string): boolean {
    return entryOf(this.plan.spec.nodes, node).host.offline;
  }

  /** One that is offline gets no new configuration, so it is left out unless there is no other. */
  private usableRelays(path: KubenetPath): string[] {
    const relays = relaysOf(path);
    const online = relays.filter((relay) => !this.isOffline(relay));
    return online.length > 0 ? online : relays.slice(0, 1);
  }

  private zoneHop(name: string, peer: string, zone: string): string {
    const { address } = entryOf(entryOf(this.plan.nodes, peer).zones, zone);
    return [zone, entryOf(entryOf(this.plan.nodes, name).zones, zone).interface, address, linkLocal(address)].join();
  }

  /** kube-proxy masquerades to the address of the outgoing NIC. If that is a zone on the way to a relay, we meet it. */
  private relayedZoneAddresses(peer: string, path: KubenetPath): string[] {
    if (path.via !== KubenetVia.Relay) return [];
    const { peers, zones } = entryOf(this.plan.nodes, peer);
    const crossed = new Set(relaysOf(path).flatMap((relay) => entryOf(peers, relay).zone ?? []));
    return [...crossed].map((zone) => `${entryOf(zones, zone).address}/32`);
  }

  private externalPeers(name: string): string[] {
    return sortedEntries(this.plan.externalPeers).map(([peer, { index, relay }]) => {
      const [key, through] = relay === name ? [this.publicKeyOf(peer), undefined] : [undefined, relay];
      const prefixes = this.tunnelPrefixes(index).join();
      return line("peer", peer, "external", key, undefined, through, undefined, undefined, prefixes, undefined);
    });
  }

  private tunnelPrefixes(index: number): string[] {
    return this.families.map((slices) => `${slices.tunnelAddress(index)}/${addressBits(slices.family)}`);
  }
}
