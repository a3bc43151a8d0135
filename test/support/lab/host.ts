import { Machine, type MachineSettings } from "./machine";
import { Pod, type PodOptions } from "./pods";

/** How to reach a host's sshd from the lab's namespace. */
export interface Connection {
  host: string;
  ssh: { port: number };
}

export interface HostSettings extends MachineSettings {
  connection: Connection;
}

/**
 * A Debian machine with systemd and sshd; commands run there as root. Over SSH, `root`, `admin` (sudo with no
 * password) and `guest` (no sudo) all take the lab's key, and the last two the lab's password as well.
 */
export abstract class Host extends Machine {
  readonly connection: Connection;
  /** sshd's public key, as in authorized_keys. `rebuild` changes it. */
  hostKey = "";

  constructor(settings: HostSettings) {
    super(settings);
    this.connection = settings.connection;
  }

  /** The host's disk, as this machine sees it. */
  abstract readonly rootPath: string;

  protected abstract wipeDisk(): Promise<void>;

  /** A power cut and a new start: the disk stays; processes, links, routes and rules go. */
  async reboot(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Replaces the machine with a new one at the same address. */
  async rebuild(): Promise<void> {
    await this.stop();
    await this.wipeDisk();
    await this.start();
  }

  async writeFile(file: string, content: string | Buffer, mode = "644"): Promise<void> {
    await this.run(["sh", "-ec", 'mkdir -p "${1%/*}/"; cat >"$1"; chmod "$2" "$1"', "sh", file, mode], {
      stdin: content,
    });
  }

  readFile(file: string): Promise<string> {
    return this.run(["cat", file]);
  }

  /** Makes a network namespace on this host and has the CNI plugins wire it. */
  startPod(name: string, options?: PodOptions): Promise<Pod> {
    return Pod.start(this, name, options);
  }

  /**
   * Gives apt a signed, offline repository with these packages, or with all that the image carries: wireguard-tools,
   * wireguard-go, containernetworking-plugins, iputils-ping and iptables. apt learns of it at its next update.
   */
  async serveDebs(names: readonly string[] = []): Promise<void> {
    await this.run(["/usr/local/sbin/serve-debs", ...names]);
  }

  /** On Debian 13: moves the files into a signed RPM, in an offline repository that is dnf's only one. */
  async serveRpm(name: string, files: readonly string[]): Promise<void> {
    await this.run(["/usr/local/sbin/serve-rpm", name, ...files]);
  }
}
