// The defaults of Kubespray's Calico role that have changed over the years.
import { type Age, ageOf, type Candidate } from "../../core/ansible/age";
import type { Cluster } from "../../core/ansible/kubespray";
import { calicoOf, oldestRelease } from "../../core/ansible/releases";
import type { Setting } from "../../core/ansible/setting";
import { InputError } from "../../core/input-error";
import { mapRecord, textOf } from "../../core/records";
import { listWords } from "../../core/report";

/** In place of a block size: that of each Node's podCIDR. */
export const nodePrefix = "kube_network_node_prefix";

const earliest = {
  calico_datastore: "etcd",
  calico_network_backend: "bird",
  calico_ipip_mode: "Always",
  calico_vxlan_mode: "Never",
  calico_vxlan_mode_ipv6: "Never",
  calico_pool_blocksize: "26",
  calico_pool_blocksize_ipv6: "116",
  calico_cni_name: "cni0",
  calico_iptables_backend: "Legacy",
  calico_node_cpu_limit: "300m",
  // This one is in the role's tasks, and no variable.
  "NAT with routers": "off",
};

type Name = keyof typeof earliest;
type Values = Record<Name, string>;

const changes: Record<number, Partial<Values>> = {
  9: { calico_pool_blocksize: nodePrefix },
  15: { calico_datastore: "kdd" },
  19: {
    calico_network_backend: "vxlan",
    calico_ipip_mode: "Never",
    calico_vxlan_mode: "Always",
    calico_cni_name: "k8s-pod-network",
    calico_iptables_backend: "Auto",
  },
  20: { calico_pool_blocksize: "26", calico_pool_blocksize_ipv6: "122", "NAT with routers": "on" },
  28: { calico_vxlan_mode_ipv6: "Always", calico_node_cpu_limit: "0" },
};

/** Where the age is in doubt, their newer value is safe. */
const harmless: readonly Name[] = ["calico_iptables_backend", "calico_node_cpu_limit"];

const valuesAt = (release: number): Values =>
  Object.entries(changes).reduce(
    (values, [since, changed]) => (Number(since) <= release ? { ...values, ...changed } : values),
    earliest,
  );

function valuesOf({ release, checkout }: Candidate): Values {
  if (!checkout) return valuesAt(release);
  const { defaults } = checkout;
  // What a checkout does not spell out is as it was before 2.19. NAT changed in the same release as the block size.
  const implied = { ...valuesAt(Math.min(release, 18)), ...("calico_pool_blocksize" in defaults && changes[20]) };
  const plain = (name: string) => /^[\w.-]+$/.exec(textOf(defaults[name]) ?? "")?.[0];
  const values = mapRecord(implied, (value, name) => plain(name) ?? value) as Values;
  // For a while, this default was a word that Felix does not know.
  return values.calico_iptables_backend === "Iptables" ? { ...values, calico_iptables_backend: "Legacy" } : values;
}

/** Remembers which defaults the import has relied on, as the inventory's age matters only for those. */
export class RoleDefaults {
  private readonly age: Age;
  private readonly older: Values;
  private readonly newer: Values;
  private readonly used = new Set<Name>();

  constructor(private readonly cluster: Cluster) {
    this.age = ageOf(cluster);
    const [older, newer = older] = this.age.candidates;
    [this.older, this.newer] = [valuesOf(older), valuesOf(newer)];
  }

  /** Whether the role may be one from before VXLAN, which reads `ipip` and `ipip_mode`. */
  get predatesVxlan(): boolean {
    return this.older.calico_ipip_mode === "Always";
  }

  /** Whether the role's versions start with a v, as they did before 2.28. */
  get prefixesVersions(): boolean {
    return this.age.candidates[0].release < 28;
  }

  /** The Calico that each candidate installs: a checkout's whole version, or else a minor. Empty if one is unknown. */
  get calicoVersions(): string[] {
    const versions = this.age.candidates.map(({ release, checkout }) => {
      if (checkout) return /^v?(\d+\.\d+\.\d+)$/.exec(textOf(checkout.defaults.calico_version) ?? "")?.[1];
      return `3.${calicoOf(release)}${release <= oldestRelease ? " or earlier" : ""}`;
    });
    return versions.every((version) => version !== undefined) ? [...new Set(versions)] : [];
  }

  standard(name: Name): string {
    if (!harmless.includes(name)) this.used.add(name);
    return this.newer[name];
  }

  /** The variable, or else its default. */
  get(name: Name, written: Setting = this.cluster.vars.get(name)): Setting {
    return written.isSet ? written : written.or(this.standard(name));
  }

  /** Says which sign has decided, or asks if none has and it matters. */
  conclude(): void {
    const { why } = this.age;
    const used = [...this.used];
    const open = used.filter((name) => this.older[name] !== this.newer[name]);
    if (open.length > 0) {
      const differences = open.map((name) => `${name} (${this.older[name]} or ${this.newer[name]})`);
      const options = this.age.candidates.map(({ release }) => `--kubespray 2.${release}`);
      throw new InputError(
        `The inventory's age is in doubt: ${why}. That decides ${listWords(differences)}. ` +
          `Name the release that last ran on the cluster, such as ${listWords(options, "or")}.`,
      );
    }
    if (used.length === 0) return;
    const values = listWords(used.map((name) => `${name} is ${this.newer[name]}`));
    const cure = this.cluster.context.kubespray === undefined ? " For another release, use --kubespray." : "";
    const subject = this.age.candidates.length > 1 ? "Either way" : "So";
    this.cluster.context.journal.notes.add(`calico: ${why}. ${subject} ${values}.${cure}`);
  }
}
