import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../../tools/run";
import { mountRoot, type DiskSettings } from "./disk";
import { eventually } from "./eventually";
import { Host, type HostSettings } from "./host";
import { quote, type Background, type Command, type CommandOptions, type Shell } from "./shell";
import type { Port } from "./switch";

export interface VirtualSettings extends HostSettings, DiskSettings {
  /** Where QEMU and ssh run. */
  lab: Shell;
  keyFile: string;
  kernel: string;
}

const networkUnit = `[Unit]
Requires=sys-subsystem-net-devices-eth0.device
After=sys-subsystem-net-devices-eth0.device
Wants=network.target
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/ip -batch /etc/lab-network
[Install]
WantedBy=multi-user.target
`;

/** A host with Debian's own kernel, under QEMU. Commands go over SSH, so they need eth0. It has no `namespace`. */
export class VirtualHost extends Host {
  private qemu?: Background;
  private sharedConnection?: Background;

  constructor(private readonly settings: VirtualSettings) {
    super(settings);
  }

  get rootPath(): string {
    throw new Error(`The disk of ${this.name} is not mounted on this machine. Use readFile and writeFile.`);
  }

  override wrap(argv: readonly string[]): string[] {
    return this.settings.lab.wrap([...this.ssh(), argv.map(quote).join(" ")]);
  }

  /** A signal to ssh would leave the command running, so it goes to the command's process group as well. */
  override spawn(command: Command, options?: CommandOptions): Background {
    const pidFile = `/run/lab-${randomUUID()}.pid`;
    const argv = typeof command === "string" ? ["sh", "-ec", command] : command;
    const background = super.spawn(["sh", "-c", 'echo $$ >"$0"; exec "$@"', pidFile, ...argv], options);
    return {
      ...background,
      stop: async (signal = "SIGTERM") => {
        await this.attempt(`kill -s ${signal.replace("SIG", "")} -- -$(cat ${pidFile})`);
        return background.stop(signal);
      },
    };
  }

  override async start(): Promise<void> {
    if (this.qemu) return;
    if (!existsSync(this.file("disk"))) await this.makeDisk();
    for (const port of this.ports) await this.connect(port);
    const qemu = this.settings.lab.spawn(this.qemuLine());
    this.qemu = qemu;
    try {
      await qemu.waitFor(/Started .*ssh\.service/, { timeout: 600_000 });
      for (const port of this.ports) await this.showCarrier(port);
      // Under emulation, a handshake for every command would take seconds.
      this.sharedConnection = this.settings.lab.spawn([...this.ssh("-M"), "echo connected; exec sleep infinity"]);
      await this.sharedConnection.waitFor(/^connected$/m, { timeout: 120_000 });
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** A power cut, but only after what was written has reached the disk. */
  override async stop(): Promise<void> {
    if (!this.qemu) return;
    await this.attempt(["sync"], { timeoutMs: 30_000 });
    await this.sharedConnection?.stop();
    await this.qemu.stop("SIGKILL");
    this.qemu = undefined;
    for (const port of this.ports) await port.disconnect();
  }

  override async addPort(port: Port): Promise<void> {
    await this.writeFile(...linkFile(port));
    await this.run("udevadm control --reload");
    this.ports.push(port);
    await this.connect(port);
    await this.monitor(`netdev_add ${netdev(port)}\ndevice_add ${device(port)}`);
    await eventually(() => this.run(["ip", "link", "show", port.nic.name]), { interval: 1000 });
  }

  protected async wipeDisk(): Promise<void> {
    await rm(this.settings.folder, { recursive: true });
  }

  private async makeDisk(): Promise<void> {
    const root = this.file("root");
    this.hostKey = await mountRoot(this.settings, this.name);
    const files: [string, string][] = [
      ["/etc/lab-network", this.uplink.setupCommands().join("\n") + "\n"],
      ["/etc/systemd/system/lab-network.service", networkUnit],
      ...this.ports.map(linkFile),
    ];
    for (const [file, content] of files) {
      await mkdir(path.dirname(root + file), { recursive: true });
      await writeFile(root + file, content);
    }
    await run("systemctl", ["--root", root, "enable", "lab-network.service"]);
    await run("mke2fs", ["-q", "-t", "ext4", "-d", root, this.file("disk"), "3G"]);
    await run("umount", ["--lazy", root]);
    await writeFile(this.file("known_hosts"), `${this.name} ${this.hostKey}\n`);
  }

  /** The cloud kernel has NVMe and ext4 built in, so it needs no initrd. */
  private qemuLine(): string[] {
    const kernelArgs = "root=/dev/nvme0n1 rw console=ttyS0 loglevel=3 mitigations=off cryptomgr.notests";
    return [
      ...["qemu-system-x86_64", "-accel", "tcg", "-m", "1024", "-nodefaults", "-display", "none", "-serial", "stdio"],
      ...["-monitor", `unix:${this.file("monitor")},server,nowait`, "-device", "virtio-rng-pci"],
      ...["-kernel", this.settings.kernel, "-append", `${kernelArgs} systemd.show_status=1`],
      ...["-drive", `file=${this.file("disk")},format=raw,if=none,id=disk,cache=unsafe`],
      ...["-device", "nvme,drive=disk,serial=disk"],
      ...this.ports.flatMap((port) => ["-netdev", netdev(port), "-device", device(port)]),
    ];
  }

  private async connect(port: Port): Promise<void> {
    await port.connectTap(() => this.showCarrier(port));
  }

  /** Unlike a veth, a tap does not tell its other end that it is down. */
  private showCarrier(port: Port): Promise<void> {
    return this.monitor(`set_link ${port.link} ${port.plugged ? "on" : "off"}`);
  }

  private async monitor(commands: string): Promise<void> {
    await run("socat", ["-t", "30", "-", `UNIX-CONNECT:${this.file("monitor")}`], { input: `${commands}\n` });
  }

  private ssh(...flags: string[]): string[] {
    const { host, ssh } = this.connection;
    return [
      ...["ssh", ...flags, "-F", "none", "-S", this.file("ssh"), "-i", this.settings.keyFile, "-p", String(ssh.port)],
      ...[`-oUserKnownHostsFile=${this.file("known_hosts")}`, `-oHostKeyAlias=${this.name}`],
      ...["-oBatchMode=yes", "-oConnectTimeout=60", "-oLogLevel=ERROR", `root@${host}`],
    ];
  }

  private file(name: string): string {
    return path.join(this.settings.folder, name);
  }
}

function netdev({ link }: Port): string {
  return `tap,id=${link},ifname=${link},script=no,downscript=no`;
}

function device({ link, mac }: Port): string {
  return `virtio-net-pci,netdev=${link},mac=${mac},romfile=`;
}

/** Has udev name the NIC. */
function linkFile({ mac, nic }: Port): [file: string, content: string] {
  return [
    `/etc/systemd/network/10-${nic.name}.link`,
    `[Match]\nPermanentMACAddress=${mac}\n[Link]\nName=${nic.name}\nMTUBytes=${nic.mtu ?? 1500}\n`,
  ];
}
