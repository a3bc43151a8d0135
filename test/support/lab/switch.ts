import { run } from "../../../tools/run";

export const labAddress = "192.0.2.254";
export const labAddress6 = "2001:db8::fe";

/** Runs `ip` commands in a namespace, in one process. */
export async function ip(namespace: string, commands: readonly string[]): Promise<void> {
  await run("ip", ["-n", namespace, "-batch", "-"], { input: commands.join("\n") + "\n" });
}

/** Makes a network namespace that has inherited none of this machine's habits. */
export async function addNamespace(namespace: string, settings: readonly string[] = []): Promise<void> {
  const defaults = ["net.ipv4.ip_forward=0", "net.ipv4.conf.all.rp_filter=0", "net.ipv4.conf.default.rp_filter=0"];
  await run("ip", ["netns", "add", namespace]);
  await run("nsenter", [`--net=/run/netns/${namespace}`, "sysctl", "-qew", ...defaults, ...settings]);
}

/** The lab's own namespace, which holds every bridge and the far end of every NIC. */
export class Switch {
  /** The bridge that every eth0 is on. */
  readonly wan = "wan";
  private links = 0;

  private constructor(readonly namespace: string) {}

  static async create(namespace: string): Promise<Switch> {
    await addNamespace(namespace, [
      "net.ipv6.conf.default.disable_ipv6=1",
      "net.bridge.bridge-nf-call-iptables=0",
      "net.bridge.bridge-nf-call-ip6tables=0",
    ]);
    const created = new Switch(namespace);
    await created.ip([
      "link set lo up",
      `link add wan address ${created.nextLink().mac} mtu 1499 type bridge mcast_snooping 0`,
      // A bridge follows its smallest port until its MTU has been changed once.
      "link set wan mtu 1500 up",
      `address add ${labAddress}/24 dev wan`,
    ]);
    await run("nsenter", [`--net=/run/netns/${namespace}`, "sysctl", "-qw", "net.ipv6.conf.wan.disable_ipv6=0"]);
    await created.ip([`address add ${labAddress6}/64 dev wan nodad`]);
    return created;
  }

  ip(commands: readonly string[]): Promise<void> {
    return ip(this.namespace, commands);
  }

  async addBridge(): Promise<string> {
    const { name } = this.nextLink();
    await this.ip([`link add ${name} arp off up type bridge mcast_snooping 0`]);
    return name;
  }

  nextLink(): { name: string; mac: string } {
    const digits = (++this.links).toString(16).padStart(4, "0");
    return { name: `link${this.links}`, mac: `02:00:00:00:${digits.slice(0, 2)}:${digits.slice(2)}` };
  }
}

export interface NicSettings {
  name: string;
  bridge: string;
  mtu?: number;
  /** With prefix lengths. A NIC with none is left down. */
  addresses?: string[];
  gateways?: string[];
}

/** A NIC and its socket on the switch. It keeps its MAC address and its faults over a reboot. */
export class Port {
  /** The link's name on the switch's side. */
  readonly link: string;
  readonly mac: string;
  private state = { plugged: true, dropping: false };
  private present = false;
  private afterChange?: () => Promise<void>;

  constructor(
    private readonly on: Switch,
    readonly nic: NicSettings,
  ) {
    ({ name: this.link, mac: this.mac } = on.nextLink());
  }

  get plugged(): boolean {
    return this.state.plugged;
  }

  /** Makes the NIC in a namespace. */
  async connect(namespace: string): Promise<void> {
    const { name, mtu = 1500 } = this.nic;
    const peer = `name ${name} address ${this.mac} mtu ${mtu} netns ${namespace}`;
    await this.on.ip([`link add ${this.link} mtu ${mtu} type veth peer ${peer}`, this.stateCommand()]);
    this.present = true;
    await ip(namespace, this.setupCommands());
  }

  /** Makes a tap on the switch instead, for a virtual machine. */
  async connectTap(afterChange: () => Promise<void>): Promise<void> {
    const { mtu = 1500 } = this.nic;
    await this.on.ip([`tuntap add ${this.link} mode tap`, `link set ${this.link} mtu ${mtu}`, this.stateCommand()]);
    this.present = true;
    this.afterChange = afterChange;
  }

  async disconnect(): Promise<void> {
    if (!this.present) return;
    this.present = false;
    // The link is gone already if a test has deleted the NIC.
    await this.on.ip([`link delete ${this.link}`]).catch(() => undefined);
  }

  async change(state: Partial<Port["state"]>): Promise<void> {
    this.state = { ...this.state, ...state };
    if (!this.present) return;
    await this.on.ip([this.stateCommand()]);
    await this.afterChange?.();
  }

  /** The `ip` commands that configure the NIC's own end. */
  setupCommands(): string[] {
    const { name, addresses = [], gateways = [] } = this.nic;
    return [
      ...addresses.map((address) => `address add ${address} dev ${name}${address.includes(":") ? " nodad" : ""}`),
      ...(addresses.length > 0 ? [`link set ${name} up`] : []),
      ...gateways.map((gateway) => `route add default via ${gateway} dev ${name}`),
    ];
  }

  private stateCommand(): string {
    const { plugged, dropping } = this.state;
    return `link set ${this.link} ${dropping ? "nomaster" : `master ${this.nic.bridge}`} ${plugged ? "up" : "down"}`;
  }
}
