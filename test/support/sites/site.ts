import { type Host, type Lab, pendingReloads } from "../lab";
import type { Requirement } from "../skip";
import { secret, type StackOptions, TestStack } from "../stack";
import { program, type ResourceOptions } from "./program";

/** A component, as the suites that run against all of them know it. */
export interface Subject<S extends Site = Site> {
  readonly title: string;
  readonly needs: readonly Requirement[];
  /** Whether several stacks may use one host. */
  readonly sharesHosts: boolean;
  /** Args that can change on a live network, and a script that succeeds on host a only while they are in force. */
  readonly change: { readonly args: object; readonly shownBy: string };
  /** Args that pass every check, and then fail on the hosts. By what goes wrong. */
  readonly failingChanges: Readonly<Record<string, object>>;
  /** Boots a host for each name. None is a node yet. */
  boot(names: readonly string[]): Promise<S>;
}

/** What must outlast an operation. */
export interface Snapshot {
  /** By host. */
  readonly identities: Record<string, string>;
  readonly objects: Record<string, string>;
}

const listFiles = "find /etc /opt /usr/local /var/contiv /var/lib/kubenet /var/lib/podnet ! -type d 2>/dev/null || :";

/**
 * One component on lab hosts, seen only from outside: by what the hosts, the pods and the cluster have and do.
 * A test changes the nodes, `changes` and `options`, and calls `up`.
 */
export abstract class Site {
  /** Laid over the component's args. */
  changes: object = {};
  options: ResourceOptions = {};
  /** Laid over the component's `ssh`, which is root with the lab's key. */
  login: object = {};
  /** The host of each node, by the node's name. */
  readonly nodes = new Map<string, Host>();
  private readonly stacks: TestStack[] = [];
  private readonly filesAtBoot = new Map<Host, Set<string>>();

  /** The name of the exported class. */
  protected abstract readonly component: string;
  /** The files that the component leaves on a removed host by design. */
  protected readonly staysBehind?: RegExp;

  protected constructor(
    readonly lab: Lab,
    readonly hosts: readonly Host[],
    private readonly stackOptions: StackOptions,
  ) {}

  /** The args for the current nodes, without `ssh`. */
  protected abstract args(): object;

  /** What a node's host lacks, or cannot do. */
  protected abstract faultsOf(host: Host): Promise<string[]>;

  /** What a host that was wiped and set up again would not have back, such as its key. */
  protected abstract identityOf(host: Host): Promise<string>;

  /** What lives outside the hosts' files, by kind and name. A value changes if the object is made anew. */
  abstract objects(): Promise<Record<string, string>>;

  /** Makes a late step fail on the host, and returns what mends it. */
  abstract obstruct(host: Host): Promise<() => Promise<unknown>>;

  /** What a second stack on the same hosts would be given. */
  protected secondArgs(): object {
    return this.args();
  }

  get stack(): TestStack {
    const [first] = this.stacks;
    if (!first) throw new Error("The site has not been opened.");
    return first;
  }

  /** The stack, with the current nodes, changes and options as its config. */
  get configured(): TestStack {
    return this.configure(this.stack, { ...this.args(), ...this.changes }, this.options);
  }

  up(): Promise<string> {
    return this.configured.up();
  }

  /** Another stack, configured for the same hosts unless `changes` says otherwise. */
  async addSecondStack(changes: object = {}): Promise<TestStack> {
    return this.configure(await this.addStack("staging"), { ...this.secondArgs(), ...changes }, {});
  }

  host(name: string): Host {
    const host = this.hosts.find((candidate) => candidate.name === name);
    if (!host) throw new Error(`The lab has no host ${name}.`);
    return host;
  }

  /** Lists a host as a node, in place of any name that it had. */
  async enlist(hostName: string, node = hostName): Promise<void> {
    this.drop(hostName);
    this.nodes.set(node, this.host(hostName));
    await this.admit?.(node, this.host(hostName));
  }

  /** Does for a new node what the machines and pods that the lab lacks would do. */
  protected admit?(node: string, host: Host): Promise<void>;

  drop(hostName: string): void {
    for (const [node, host] of this.nodes) if (host.name === hostName) this.nodes.delete(node);
  }

  /** Empty if every node's host has all that the component put there, and it works. */
  async faults(): Promise<string[]> {
    const found = [...this.nodes.values()].map(async (host) =>
      (await this.faultsOf(host)).map((fault) => `${host.name}: ${fault}`),
    );
    return [...(await Promise.all(found)).flat(), ...(await pendingReloads(this.nodes.values()))];
  }

  /** Empty if the host is clean. */
  async leftoversOn(hostName: string): Promise<string[]> {
    const host = this.host(hostName);
    const isNew = (file: string) => !this.filesAtBoot.get(host)?.has(file);
    const files = (await filesOf(host)).filter((file) => isNew(file) && !this.staysBehind?.test(file));
    return [...files, ...(await pendingReloads([host]))];
  }

  async snapshot(): Promise<Snapshot> {
    const identities = [...this.nodes.values()].map(async (host) => [host.name, await this.identityOf(host)] as const);
    return { identities: Object.fromEntries(await Promise.all(identities)), objects: await this.objects() };
  }

  async dispose(): Promise<void> {
    for (const stack of this.stacks) await stack.dispose();
    await this.lab.dispose();
  }

  /** The last part of booting: the hosts as they are now count as clean. */
  protected async open(): Promise<this> {
    for (const host of this.hosts) this.filesAtBoot.set(host, new Set(await filesOf(host)));
    await this.addStack("production");
    return this;
  }

  /** An entry for each node. */
  protected eachNode<T>(entry: (host: Host) => T): Record<string, T> {
    return Object.fromEntries([...this.nodes].map(([node, host]) => [node, entry(host)]));
  }

  private async addStack(name: string): Promise<TestStack> {
    // The state is then written once a call, and not for every step.
    const env = { PULUMI_SKIP_CHECKPOINTS: "true" };
    const { namespace } = this.lab;
    const stack = await TestStack.create({ ...this.stackOptions, source: program, name, namespace, env });
    this.stacks.push(stack);
    return stack;
  }

  private configure(stack: TestStack, args: object, options: ResourceOptions): TestStack {
    const ssh = { privateKey: secret(this.lab.ssh.privateKey), ...this.login };
    return stack.configure({ component: this.component, args: { ...args, ssh }, options });
  }
}

async function filesOf(host: Host): Promise<string[]> {
  return (await host.run(listFiles)).split("\n").filter(Boolean);
}

/** The faults of those scripts that fail on the host. */
export async function failing(host: Host, scriptsByFault: Record<string, string>): Promise<string[]> {
  const faults: string[] = [];
  for (const [fault, script] of Object.entries(scriptsByFault)) {
    if ((await host.attempt(script)).status !== 0) faults.push(fault);
  }
  return faults;
}

/** For `failing`. */
export const filesExist = (...files: string[]): Record<string, string> =>
  Object.fromEntries(files.map((file) => [`${file} is missing`, `test -s ${file}`]));
