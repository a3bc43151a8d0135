// The kubenet role, all of whose settings are in the variable `kubernetes`.
import type { Context } from "../../core/ansible/context";
import { type Host, hostsOrVars, looseHost } from "../../core/ansible/inventory";
import type { Cluster } from "../../core/ansible/kubespray";
import { loginsOf } from "../../core/ansible/logins";
import type { Role } from "../../core/ansible/role";
import type { Draft } from "../../core/ansible/setting";
import { peek, Unresolved } from "../../core/ansible/templates";
import { Variables } from "../../core/ansible/variables";
import { InputError } from "../../core/input-error";
import { listWords } from "../../core/report";
import type { KubenetMeshArgs } from "../args";

const root = "kubernetes";
const indexes = [root, "net_index"];

const hasRole = (host: Host): boolean =>
  ["pod_ip_range", "net_index"].some((key) => peek(host, [root, key]) !== undefined);

const hostsWithRole = ({ inventory }: Context): Host[] => hostsOrVars(inventory).filter(hasRole);

/** Two clusters of one inventory would otherwise be read as one, with half of it left out. */
function refuseSeveralClusters(hosts: readonly Host[]): void {
  const membersOf = (host: Host) =>
    Object.keys(peek(host, indexes) ?? {})
      .sort()
      .join();
  const known = hosts.filter((host) => !(peek(host, indexes) instanceof Unresolved));
  const [first] = known;
  const members = first && membersOf(first);
  const other = known.find((host) => membersOf(host) !== members);
  if (!first || !other) return;
  throw new InputError(
    `${first.name} and ${other.name} have different nodes in kubernetes.net_index. Choose one cluster with --limit GROUP.`,
  );
}

/** The hosts that run the role, by their names in net_index. */
function nodesOf(
  names: readonly string[],
  vars: Variables,
  hosts: readonly Host[],
  context: Context,
): Map<string, Host> {
  const { inventory, journal } = context;
  if (inventory.hosts.length === 0) {
    journal.notes.add("mesh: a vars file has no addresses, so each node's host is its name.");
    return new Map(names.map((name) => [name, looseHost(name, inventory.vars)]));
  }
  const nodes = new Map<string, Host>();
  const byName = new Map(hosts.map((host) => [host.name, host]));
  const byLowerCase = new Map(hosts.map((host) => [host.name.toLowerCase(), host]));
  for (const name of names) {
    const host = byName.get(name) ?? byLowerCase.get(name.toLowerCase());
    if (host) nodes.set(name, host);
    else vars.leaveOut([...indexes, name], "the inventory has no such host with these variables.");
  }
  const members = new Set(nodes.values());
  const strangers = hosts.filter((host) => !members.has(host)).map(({ name }) => name);
  if (strangers.length > 0) journal.notes.add(`mesh: left out, for want of a net_index: ${listWords(strangers)}.`);
  return nodes;
}

function zonesOf(vars: Variables, nodeNames: readonly string[]): Draft<KubenetMeshArgs["zones"]> {
  const zones = [root, "direct_net_zones"];
  const names = new Set(nodeNames);
  const byLowerCase = new Map(nodeNames.toReversed().map((name) => [name.toLowerCase(), name]));
  const zoneOf = (zone: string) => {
    const nics = [...zones, zone, "node_interface"];
    const interfaces = vars.keys(nics).flatMap((member) => {
      const node = names.has(member) ? member : byLowerCase.get(member.toLowerCase());
      if (node === undefined) vars.leaveOut([...nics, member], "is not a node of the mesh.");
      return node === undefined ? [] : [[node, vars.get([...nics, member])] as const];
    });
    if (interfaces.length > 0) {
      return { transferCidr: vars.get([...zones, zone, "transfer_net"]), interfaces: Object.fromEntries(interfaces) };
    }
    vars.leaveOut([...zones, zone], "has no nodes.");
    return {};
  };
  return Object.fromEntries(vars.keys(zones).map((zone) => [zone, zoneOf(zone)]));
}

function draft({ context }: Cluster): Draft<KubenetMeshArgs> | undefined {
  const { journal, adopt, rollout } = context;
  const hosts = hostsWithRole(context);
  if (hosts.length === 0) return undefined;
  refuseSeveralClusters(hosts);

  const vars = new Variables(hosts, journal);
  const nodes = nodesOf(vars.keys(indexes), vars, hosts, context);
  const logins = loginsOf([...nodes.values()], "mesh", context);
  const portOf = (host: Host) => Variables.of(host, journal).get([root, "wireguard_port"]).or("51820");
  const ports = [...nodes.values()].map(portOf);
  const sharedPort = ports.every(({ value }) => value === ports[0]?.value) ? ports[0] : undefined;
  const nodeOf = (name: string, host: Host) => {
    // As in the role, a node's own value is the one that its pods have.
    const index = new Variables([host], journal).get([...indexes, name]);
    if (!index.isSet) index.refuse("has no value. Give the node's number.");
    return {
      index,
      ...logins.of(host),
      endpoint: Variables.of(host, journal).get("external_ip"),
      listenPort: sharedPort ? undefined : portOf(host).unless("51820"),
    };
  };
  return {
    adopt: adopt || undefined,
    rollout,
    podCidr: vars.get([root, "pod_ip_range"]),
    nodePrefixLength: vars.get([root, "pod_ip_range_size"]),
    serviceCidr: vars.get([root, "service_ip_range"]),
    listenPort: sharedPort?.unless("51820"),
    ssh: logins.shared,
    nodes: Object.fromEntries([...nodes].map(([name, host]) => [name, nodeOf(name, host)])),
    zones: zonesOf(vars, [...nodes.keys()]),
  };
}

export const role: Role = {
  draft,
  seemsPrimary: ({ context }) => hostsWithRole(context).length > 0,
  variables: /^((kubenet|wireguard)(_.*)?|kubernetes|kubernetes_nodes|external_ip)$/i,
};
