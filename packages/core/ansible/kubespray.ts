// What Kubespray's roles share: its groups, and how it names and addresses nodes.
import { InputError } from "../input-error";
import { duplicates } from "../records";
import { listWords } from "../report";
import type { Context } from "./context";
import { type Host, looseHost } from "./inventory";
import { addressOf, bastionOf, type Logins, loginsOf } from "./logins";
import type { Setting } from "./setting";
import { Variables } from "./variables";

/** Kubespray once wrote these with hyphens. */
const groupNames = {
  controlPlane: ["kube_control_plane", "kube_master"],
  reflector: ["calico_rr"],
  node: ["k8s_cluster", "kube_control_plane", "kube_master", "kube_node", "calico_rr"],
  k8sCluster: ["k8s_cluster"],
  etcd: ["etcd"],
};

const positionsIn = (names: readonly string[], { groups }: Host): number[] =>
  [...groups].flatMap(([name, position]) => (names.includes(name.toLowerCase().replaceAll("-", "_")) ? position : []));

export const isIn = (kind: keyof typeof groupNames, host: Host): boolean =>
  positionsIn(groupNames[kind], host).length > 0;

/** The old group's order comes first: where there are both, the new one was made from it. */
const rankOf = (host: Host): number =>
  positionsIn(["kube_master"], host)[0] ?? positionsIn(["kube_control_plane"], host)[0] ?? Number.MAX_SAFE_INTEGER;

export class Cluster {
  /** The control plane comes first, in the inventory's order. A vars file has none. */
  readonly nodes: readonly Host[];
  /** Kubespray sets the cluster up from the first node of the control plane, with its variables. */
  readonly vars: Variables;
  /** Whether the inventory has Kubespray's groups. */
  readonly hasGroups: boolean;

  constructor(readonly context: Context) {
    const { inventory, journal } = context;
    const members = inventory.hosts.filter((host) => isIn("node", host));
    this.hasGroups = members.length > 0;
    this.nodes = (this.hasGroups ? members : inventory.hosts).toSorted((a, b) => rankOf(a) - rankOf(b));
    this.vars = new Variables(this.nodes.length > 0 ? this.nodes : [looseHost("", inventory.vars)], journal);
  }

  varsOf(host: Host): Variables {
    return Variables.of(host, this.context.journal);
  }

  /** The shared variables, with a component's placeholders for these names, and {node} for the host's. */
  varsWith(placeholders: Record<string, string> = {}): Variables {
    const vars = { ...(this.nodes[0]?.vars ?? this.context.inventory.vars), ...placeholders };
    return new Variables([looseHost("{node}", vars)], this.context.journal);
  }

  /** @param key The component's config key, for the notes. */
  logins(key: string): Logins {
    return loginsOf(this.nodes, key, this.context, bastionOf(this.context));
  }

  /** As in `kubectl get nodes`. */
  nameOf(host: Host): string {
    return (this.varsOf(host).get("kube_override_hostname").value ?? host.name).toLowerCase();
  }

  /** Where other nodes reach it, if the inventory says. Else Kubespray takes the address of its default route. */
  addressOf(host: Host): Setting {
    const vars = this.varsOf(host);
    return vars.optional("ip").or(vars.optional("access_ip"));
  }

  /** For an arg that must have an address. */
  bestAddressOf(host: Host): Setting {
    const address = this.addressOf(host);
    if (address.isSet) return address;
    this.context.journal.notes.add("A host with no ip is taken to be reached in the cluster at its SSH address.");
    return addressOf(this.varsOf(host), host);
  }

  /** An entry for each node, by its name in Kubernetes. */
  byNode<T>(entryOf: (host: Host) => T): Record<string, T> {
    const [twins] = duplicates(this.nodes, (host) => this.nameOf(host));
    if (twins) {
      const names = listWords(twins.map(({ name }) => name));
      throw new InputError(`${names} would be the same Kubernetes node. Give each a name of its own.`);
    }
    const others = this.context.inventory.hosts.filter((host) => this.hasGroups && !isIn("node", host));
    if (others.length > 0) {
      this.context.journal.notes.add(
        `Not Kubernetes nodes, so left out: ${listWords(others.map(({ name }) => name))}.`,
      );
    }
    return Object.fromEntries(this.nodes.map((host) => [this.nameOf(host), entryOf(host)]));
  }

  /** The whole reference of an image whose repository or tag the inventory sets. */
  image(prefix: string, repository: string, tag: string, ownTag = this.vars.get(`${prefix}_image_tag`)): Setting {
    const ownRepository = this.vars.get(`${prefix}_image_repo`);
    return ownRepository.or(ownTag).map(() => `${ownRepository.value ?? repository}:${ownTag.value ?? tag}`);
  }
}

/** An AS number may be written as two halves: 1.10. */
export const asNumber = (setting: Setting): Setting =>
  setting.map((text) => {
    const [, high, low] = /^(\d+)\.(\d+)$/.exec(text) ?? [];
    return low === undefined || Number(low) > 65535 ? text : String(Number(high) * 65536 + Number(low));
  });
