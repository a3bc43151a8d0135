import { availableParallelism } from "node:os";
import path from "node:path";
import { run } from "../../../tools/run";
import { Cable } from "./cable";
import { ContainerHost } from "./container-host";
import type { Host, HostSettings } from "./host";
import { type DebianRelease, prepareLab, prepareVirtualMachine } from "./image";
import { generateKey } from "./keys";
import { Machine, type MachineSettings } from "./machine";
import { Nat } from "./nat";
import { Shell } from "./shell";
import { labAddress, labAddress6, Port, Switch } from "./switch";
import { VirtualHost } from "./virtual-host";
import { Workspace } from "./workspace";

interface UplinkOptions {
  /** By default the first free one from 192.0.2.1, or on the NAT's LAN. */
  address?: string;
  /** Of eth0. */
  mtu?: number;
  behind?: Nat;
}

export interface HostOptions extends UplinkOptions {
  /** 12 by default. 13 also has gawk as its awk, needrestart, sudo-rs, dnf, and cloud-init and AppArmor switched off. */
  debian?: DebianRelease;
}

export interface VirtualMachineOptions extends HostOptions {
  /** A folder to lay over its disk. Under emulation, large files take minutes to send over SSH. */
  files?: string;
}

export interface MachineOptions extends UplinkOptions {
  /** Puts eth0 on this cable instead of the lab's switch. `address` is then needed; it is a /24 unless it says. */
  cable?: Cable;
  /** On a cable: a /64 unless it says. */
  address6?: string;
  /** On a cable: the default route. */
  gateway?: string;
}

/** A network with no way out. Commands on the lab itself run in the switch's namespace, at 192.0.2.254. */
export class Lab extends Shell {
  readonly name = "the lab";
  readonly address = labAddress;
  readonly address6 = labAddress6;
  /** Of the users `admin` and `guest`. */
  readonly password = "lab-password";
  readonly namespace: string;
  /** For files that should go with the lab. */
  readonly folder: string;
  /** The file that holds `ssh.privateKey`. */
  readonly keyFile: string;
  private readonly names = new Set<string>();
  private readonly addresses = new Set<string>();
  private readonly bootLanes = Array.from({ length: 2 * availableParallelism() }, () => Promise.resolve());
  private readonly layers = new Map<DebianRelease, Promise<string[]>>();
  private nats = 0;

  private constructor(
    private readonly workspace: Workspace,
    private readonly network: Switch,
    readonly ssh: { privateKey: string },
  ) {
    super();
    this.namespace = workspace.id;
    this.folder = workspace.folder;
    this.keyFile = workspace.path("key");
  }

  static async create(): Promise<Lab> {
    await prepareLab();
    const workspace = await Workspace.create();
    const network = await Switch.create(workspace.id);
    const { privateKey } = await generateKey(workspace.path("key"));
    return new Lab(workspace, network, { privateKey });
  }

  wrap(argv: readonly string[]): string[] {
    return ["ip", "netns", "exec", this.namespace, ...argv];
  }

  /** Boots a host, and returns when its sshd answers. Calls may overlap; addresses follow their order. */
  async addHost(name: string, options: HostOptions = {}): Promise<Host> {
    const host = new ContainerHost({
      ...this.placeHost(name, options),
      folder: this.workspace.path("hosts", name),
      layers: await this.layersOf(options),
      cgroupParents: this.workspace.cgroupParents,
    });
    await options.behind?.forwardSsh(host.connection.ssh.port, host.address);
    await this.inTurn(() => host.start());
    return host;
  }

  /** Boots a host with Debian's own kernel under QEMU. It is slow, but has WireGuard, ipvlan, 802.1Q and Open vSwitch. */
  async addVirtualMachine(name: string, options: VirtualMachineOptions = {}): Promise<Host> {
    const placed = this.placeHost(name, options);
    const { kernel, layer } = await prepareVirtualMachine();
    const host = new VirtualHost({
      ...placed,
      folder: this.workspace.path("hosts", name),
      layers: [...(options.files ? [options.files] : []), layer, ...(await this.layersOf(options))],
      lab: this,
      keyFile: this.keyFile,
      kernel,
    });
    await options.behind?.forwardSsh(host.connection.ssh.port, host.address);
    await host.start();
    return host;
  }

  /** Adds a bare namespace, to play the outside or a device on a LAN. Addresses count down from 192.0.2.253. */
  async addMachine(name: string, options: MachineOptions = {}): Promise<Machine> {
    const machine = new Machine(this.place(name, options, "down"));
    await machine.start();
    return machine;
  }

  /** Adds a router. The first one's LAN is 192.168.11.0/24, the next one's 192.168.12.0/24. */
  async addNat(name: string, options: Omit<UplinkOptions, "behind"> = {}): Promise<Nat> {
    const settings = this.place(name, options, "down");
    const prefix = `192.168.${10 + ++this.nats}`;
    const nat = new Nat(settings, await this.network.addBridge(), prefix);
    await nat.addPort(
      new Port(this.network, { name: "lan0", bridge: nat.bridge, addresses: [`${nat.lanAddress}/24`] }),
    );
    await nat.start();
    return nat;
  }

  /** Gives the machines a NIC on a private switch. It is down and has no address, also after a reboot. */
  async cable(nicName: string, machines: readonly Machine[], options: { mtu?: number } = {}): Promise<Cable> {
    const cable = new Cable(this.network, await this.network.addBridge(), nicName, options.mtu);
    for (const machine of machines) await cable.add(machine);
    return cable;
  }

  /** Lets the lab outlive this process, and returns the command that removes it. */
  keep(): string {
    return this.workspace.keep();
  }

  /** Ends every process in the lab and removes all of it. That also happens when this process ends. */
  dispose(): Promise<void> {
    return this.workspace.dispose();
  }

  /** The release's image, under this lab's settings. */
  private layersOf({ debian = 12 }: HostOptions): Promise<string[]> {
    const build = async () => {
      const [layer, image] = [this.workspace.path(`layer-${debian}`), await prepareLab(debian)];
      await run("sh", [path.join(__dirname, "build-layer.sh"), layer, image, `${this.keyFile}.pub`]);
      return [layer, image];
    };
    const layers = this.layers.get(debian) ?? build();
    this.layers.set(debian, layers);
    return layers;
  }

  private placeHost(name: string, options: HostOptions): HostSettings {
    const settings = this.place(name, options, "up");
    const connection = options.behind
      ? { host: options.behind.address, ssh: { port: 2200 + lastOctet(settings.address) } }
      : { host: settings.address, ssh: { port: 22 } };
    return { ...settings, connection };
  }

  private place(name: string, options: MachineOptions, counting: "up" | "down"): MachineSettings {
    if (!/^[a-z0-9][a-z0-9-]{0,39}$/i.test(name)) throw new Error(`"${name}" is not a short host name.`);
    if (this.names.has(name)) throw new Error(`The lab has a machine called ${name} already.`);
    const { bridge, address, address6 = "", gateways } = this.chooseUplink(options, counting);
    this.names.add(name);

    const withLength = (value: string, length: number) => (value.includes("/") ? value : `${value}/${length}`);
    const bare = (value: string) => value.replace(/\/.*/, "");
    const addresses = [withLength(address, 24), ...(address6 ? [withLength(address6, 64)] : [])];
    return {
      name,
      namespace: `${this.namespace}-${name}`,
      address: bare(address),
      address6: bare(address6),
      uplink: new Port(this.network, { name: "eth0", bridge, mtu: options.mtu, addresses, gateways }),
    };
  }

  private chooseUplink({ cable, behind, address, address6, gateway }: MachineOptions, counting: "up" | "down") {
    if (cable) {
      if (!address) throw new Error("A machine on a cable needs an address.");
      return { bridge: cable.bridge, address, address6, gateways: gateway ? [gateway] : [] };
    }
    if (behind)
      return { bridge: behind.bridge, address: address ?? behind.nextAddress(), gateways: [behind.lanAddress] };

    const candidates = Array.from({ length: 253 }, (_, i) => `192.0.2.${counting === "up" ? i + 1 : 253 - i}`);
    const free = candidates.filter((candidate) => !this.addresses.has(candidate));
    const chosen = address ?? free[0];
    if (!chosen) throw new Error("The lab is full.");
    if (!free.includes(chosen)) throw new Error(`${chosen} is not a free address in 192.0.2.0/24.`);
    this.addresses.add(chosen);
    return {
      bridge: this.network.wan,
      address: chosen,
      address6: `2001:db8::${lastOctet(chosen)}`,
      gateways: [labAddress, labAddress6],
    };
  }

  /** A hundred hosts that all booted at once would run into systemd's timeouts. */
  private inTurn(boot: () => Promise<void>): Promise<void> {
    const booted = (this.bootLanes.shift() ?? Promise.resolve()).then(boot);
    this.bootLanes.push(booted.catch(() => undefined));
    return booted;
  }
}

function lastOctet(address: string): number {
  return Number(address.split(".")[3]);
}
