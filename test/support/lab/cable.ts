import type { Machine } from "./machine";
import { Port, type Switch } from "./switch";

/** A private switch between some machines. */
export class Cable {
  private readonly ports = new Map<Machine, Port>();

  constructor(
    private readonly on: Switch,
    readonly bridge: string,
    readonly nicName: string,
    readonly mtu?: number,
  ) {}

  /** Gives one more machine a NIC here, down and with no address. */
  async add(machine: Machine, { nicName = this.nicName, mtu = this.mtu } = {}): Promise<void> {
    const port = new Port(this.on, { name: nicName, bridge: this.bridge, mtu });
    this.ports.set(machine, port);
    await machine.addPort(port);
  }

  /** Pulls the plug at the switch: this machine loses its carrier, and the others notice nothing. */
  unplug(machine: Machine): Promise<void> {
    return this.portOf(machine).change({ plugged: false });
  }

  /** Drops this machine's traffic both ways, while its carrier stays. */
  drop(machine: Machine): Promise<void> {
    return this.portOf(machine).change({ dropping: true });
  }

  /** Undoes both `unplug` and `drop`. */
  replug(machine: Machine): Promise<void> {
    return this.portOf(machine).change({ plugged: true, dropping: false });
  }

  private portOf(machine: Machine): Port {
    const port = machine.uplink.nic.bridge === this.bridge ? machine.uplink : this.ports.get(machine);
    if (!port) throw new Error(`${machine.name} is not on the cable ${this.nicName}.`);
    return port;
  }
}
