import { compareText, isRecord, lookUp, textOf } from "../records";
import { formatPath, listWords, type Path } from "../report";
import type { Host, Vars } from "./inventory";
import type { Journal, Origin } from "./journal";
import { Setting } from "./setting";
import { peek, Resolver, Unresolved } from "./templates";

/** Kubespray's defaults, old and current, for the variables that others tend to refer to. */
export const roleDefaults = {
  kube_pods_subnet: "10.233.64.0/18",
  kube_service_addresses: "10.233.0.0/18",
  kube_pods_subnet_ipv6: "fd85:ee78:d8a6:8607::1:0000/112",
  kube_service_addresses_ipv6: "fd85:ee78:d8a6:8607::1000/116",
  kube_network_node_prefix: "24",
  kube_apiserver_port: "6443",
  global_as_num: "64512",
  kube_config_dir: "/etc/kubernetes",
  etcd_config_dir: "/etc/ssl/etcd",
  quay_image_repo: "quay.io",
  docker_image_repo: "docker.io",
  github_image_repo: "ghcr.io",
} satisfies Vars;

/** A variable's name, or the path to a part of it. */
type Name = string | Path;

const pathOf = (name: Name): Path => (typeof name === "string" ? [name] : name);

const isEmpty = (value: unknown): boolean => value === undefined || value === null || value === "";

/** The variables of one node, or those that all nodes share. What is read here counts as carried over. */
export class Variables {
  /** Where the hosts disagree, the first one decides. */
  constructor(
    private readonly hosts: readonly Host[],
    private readonly journal: Journal,
    private readonly owner?: string,
  ) {}

  static of(host: Host, journal: Journal): Variables {
    return new Variables([host], journal, host.name);
  }

  /** A single value, as text. One that cannot be known is a problem: a default in its place could cut traffic. */
  get(name: Name): Setting {
    return this.text(pathOf(name), (origin, cause) => this.refuseUnresolved(origin, cause));
  }

  /** For what the result can do without. */
  optional(name: Name): Setting {
    return this.text(pathOf(name), (origin, cause) => this.journal.leftOut.add(origin, `${cause}.`));
  }

  /** With Kubespray's default. */
  standard(name: keyof typeof roleDefaults): Setting {
    return this.get(name).or(roleDefaults[name]);
  }

  isOn(name: Name, byDefault = false): boolean {
    return this.get(name).flag().value ?? byDefault;
  }

  /** Whether some host sets it. This does not count as reading it. */
  has(name: string | RegExp): boolean {
    return this.hosts.some(({ vars }) =>
      typeof name === "string" ? !isEmpty(lookUp(vars, name)) : Object.keys(vars).some((key) => name.test(key)),
    );
  }

  /** The first host's value, if it is plain. This does not count as reading it. */
  glance(name: string): string | undefined {
    const [first] = this.hosts;
    return first && textOf(peek(first, [name]))?.trim();
  }

  /** The keys of a mapping, sorted. */
  keys(name: Name): string[] {
    return this.stepsInto(pathOf(name), isRecord, "a mapping").sort(compareText);
  }

  /** The path of each item of a list. */
  items(name: Name): Path[] {
    return this.stepsInto(pathOf(name), Array.isArray, "a list").map((step) => [...pathOf(name), Number(step)]);
  }

  /** Lists a variable as not carried over, whatever it holds. */
  leaveOut(name: Name, reason: string): void {
    const path = pathOf(name);
    this.journal.markRead(path, "whole");
    let isSet = false;
    for (const host of this.hosts) isSet = !isEmpty(this.resolve(host, path, () => (isSet = true))) || isSet;
    if (isSet) this.journal.leftOut.add(this.originOf(path), reason);
  }

  private originOf(path: Path): Origin {
    return { path, host: this.owner };
  }

  private refuseUnresolved(origin: Origin, cause: string): void {
    this.journal.problems.add(
      origin,
      `${cause}. Write the value out, or give it with -e ${formatPath(origin.path)}=VALUE.`,
    );
  }

  private resolve(host: Host, path: Path, onUnresolved: (origin: Origin, cause: string) => void): unknown {
    if (this.journal.hasGivenUp(this.originOf(path))) return undefined;
    try {
      return new Resolver(host, roleDefaults).valueAt(path);
    } catch (error) {
      if (!(error instanceof Unresolved)) throw error;
      onUnresolved(this.originOf(path), error.message);
      return undefined;
    }
  }

  private text(path: Path, onUnresolved: (origin: Origin, cause: string) => void): Setting {
    this.journal.markRead(path, "whole");
    const texts = this.hosts.map((host) => {
      const value = this.resolve(host, path, onUnresolved);
      if (isEmpty(value)) return undefined;
      const text = textOf(value)?.trim();
      if (text === undefined)
        this.journal.problems.add(this.originOf(path), "is a list or a mapping. Give a single value.");
      return text;
    });
    const others = this.hosts.filter((_, position) => texts[position]?.toLowerCase() !== texts[0]?.toLowerCase());
    if (others.length > 0) {
      const names = listWords(
        others.map(({ name }) => name),
        "and",
        3,
      );
      const reason = `differs on ${names}. The cluster has one value, and it is that of ${this.hosts[0]?.name ?? ""}.`;
      this.journal.leftOut.add(this.originOf(path), reason);
    }
    return new Setting(texts[0], { ...this.originOf(path), isUnset: texts[0] === undefined }, this.journal);
  }

  private stepsInto(path: Path, isRightKind: (value: unknown) => boolean, kind: string): string[] {
    this.journal.markRead(path, this.journal.hasGivenUp(this.originOf(path)) ? "whole" : "partly");
    const [first] = this.hosts;
    const value = first && this.resolve(first, path, (origin, cause) => this.refuseUnresolved(origin, cause));
    if (isEmpty(value) || (typeof value === "object" && Object.keys(value ?? {}).length === 0)) return [];
    if (isRightKind(value)) return Object.keys(value as object);
    this.journal.markRead(path, "whole");
    this.journal.problems.add(this.originOf(path), `is not ${kind}. Write it as one.`);
    return [];
  }
}
