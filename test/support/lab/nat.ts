import { Machine, type MachineSettings } from "./machine";
import { labAddress } from "./switch";

/** A home router: it masquerades a private /24 on lan0 behind its public `address`, and drops what nobody asked for. */
export class Nat extends Machine {
  private members = 0;

  constructor(
    settings: MachineSettings,
    readonly bridge: string,
    /** The LAN's first three octets. */
    private readonly prefix: string,
  ) {
    super(settings);
  }

  get lanCidr(): string {
    return `${this.prefix}.0/24`;
  }

  get lanAddress(): string {
    return `${this.prefix}.254`;
  }

  nextAddress(): string {
    return `${this.prefix}.${++this.members}`;
  }

  override async start(): Promise<void> {
    if (this.connected) return;
    await super.start();
    await this.run("sysctl -qw net.ipv4.ip_forward=1; nft -f -", { stdin: rules });
  }

  /** Forwards a public UDP port to a machine on the LAN. */
  async forwardUdp(publicPort: number, to: Machine, port = publicPort): Promise<void> {
    await this.addForward(`udp dport ${publicPort} dnat to ${to.address}:${port}`);
  }

  /** Lets the lab's namespace, and nobody else, reach a host's sshd. */
  async forwardSsh(publicPort: number, address: string): Promise<void> {
    await this.addForward(`ip saddr ${labAddress} tcp dport ${publicPort} dnat to ${address}:22`);
  }

  private async addForward(rule: string): Promise<void> {
    await this.run(["nft", `add rule ip router forwards iifname eth0 ${rule}`]);
  }
}

// Without the input chain, a stray packet would leave a conntrack entry that makes the router rewrite a source port.
const rules = `
table ip router {
  chain forwards { type nat hook prerouting priority dstnat; }
  chain hide { type nat hook postrouting priority srcnat; oifname eth0 masquerade; }
  chain input {
    type filter hook input priority filter
    iifname eth0 ct state new meta l4proto != icmp drop
  }
  chain transit {
    type filter hook forward priority filter; policy drop
    iifname lan0 accept
    ct state established,related accept
    ct status dnat accept
  }
}
`;
