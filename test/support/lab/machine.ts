import { run } from "../../../tools/run";
import { Shell } from "./shell";
import { addNamespace, ip, type Port } from "./switch";

export interface MachineSettings {
  name: string;
  namespace: string;
  address: string;
  address6: string;
  uplink: Port;
}

/** A bare network namespace with NICs on the lab's switch. Commands in it see this machine's files and programs. */
export class Machine extends Shell {
  readonly name: string;
  readonly namespace: string;
  readonly address: string;
  /** Empty behind a NAT, and on a cable unless one was given. */
  readonly address6: string;
  /** eth0. */
  readonly uplink: Port;
  protected readonly ports: Port[];
  protected connected = false;

  constructor(settings: MachineSettings) {
    super();
    this.name = settings.name;
    this.namespace = settings.namespace;
    this.address = settings.address;
    this.address6 = settings.address6;
    this.uplink = settings.uplink;
    this.ports = [settings.uplink];
  }

  wrap(argv: readonly string[]): string[] {
    return ["ip", "netns", "exec", this.namespace, ...argv];
  }

  async start(): Promise<void> {
    if (this.connected) return;
    await addNamespace(this.namespace);
    this.connected = true;
    await ip(this.namespace, ["link set lo up"]);
    for (const port of this.ports) await port.connect(this.namespace);
  }

  async stop(): Promise<void> {
    if (!this.connected) return;
    this.connected = false;
    for (const port of this.ports) await port.disconnect();
    await run("ip", ["netns", "delete", this.namespace]);
  }

  async addPort(port: Port): Promise<void> {
    this.ports.push(port);
    if (this.connected) await port.connect(this.namespace);
  }
}
