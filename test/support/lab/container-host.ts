import { spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { run, tryRun } from "../run";
import { eventually } from "./eventually";
import { Host, type HostSettings } from "./host";
import { generateKey } from "./keys";

export interface ContainerSettings extends HostSettings {
  folder: string;
  /** The read-only layers of the disk, the topmost first. */
  layers: string[];
  cgroupParents: string[];
}

const environment = ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LANG=C.UTF-8"];

/** A host that shares this machine's kernel. Commands enter its namespaces directly, with no SSH. */
export class ContainerHost extends Host {
  readonly rootPath: string;
  private readonly cgroups: string[];
  private container?: ChildProcess;
  private initPid?: number;

  constructor(private readonly settings: ContainerSettings) {
    super(settings);
    this.rootPath = path.join(settings.folder, "root");
    this.cgroups = settings.cgroupParents.map((parent) => path.join(parent, this.namespace));
  }

  override wrap(argv: readonly string[]): string[] {
    if (this.initPid === undefined) throw new Error(`${this.name} is not running.`);
    const namespaces = ["--mount", "--uts", "--ipc", "--net", "--pid"];
    return ["nsenter", `--target=${this.initPid}`, ...namespaces, "env", "-i", ...environment, ...argv];
  }

  /** Returns once sshd listens. */
  override async start(): Promise<void> {
    if (this.container) return;
    if (!existsSync(this.rootPath)) await this.makeDisk();
    await super.start();

    const logFile = path.join(this.settings.folder, "boot.log");
    const log = openSync(logFile, "w");
    const args = [path.join(__dirname, "boot.sh"), this.rootPath, this.namespace, this.name, ...this.cgroups];
    const container = spawn("sh", args, { detached: true, stdio: ["ignore", log, log] });
    closeSync(log);
    container.unref();
    this.container = container;

    await eventually(() => hasEnded(container) || this.sshdListens(), {
      timeout: 180_000,
      interval: 50,
      what: `sshd on ${this.name}`,
    });
    if (hasEnded(container)) throw new Error(`${this.name} did not boot:\n${await readFile(logFile, "utf8")}`);
  }

  /** A power cut. */
  override async stop(): Promise<void> {
    const { container, initPid } = this;
    if (!container) return;
    this.container = this.initPid = undefined;
    if (!hasEnded(container) && initPid !== undefined) process.kill(initPid, "SIGKILL");
    await eventually(() => hasEnded(container), { interval: 20, what: `${this.name} to stop` });
    await super.stop();
    await tryRun("find", [...this.cgroups, "-depth", "-type", "d", "-delete"]);
  }

  protected async wipeDisk(): Promise<void> {
    await run("umount", ["--lazy", this.rootPath]);
    await rm(this.settings.folder, { recursive: true });
  }

  private async makeDisk(): Promise<void> {
    const { folder, layers } = this.settings;
    for (const part of ["upper", "work", "root"]) await mkdir(path.join(folder, part), { recursive: true });
    const options = `lowerdir=${layers.join(":")},upperdir=${folder}/upper,workdir=${folder}/work,volatile`;
    await run("mount", ["-t", "overlay", "overlay", "-o", options, this.rootPath]);

    const etc = (file: string) => path.join(this.rootPath, "etc", file);
    await writeFile(etc("hostname"), `${this.name}\n`);
    await writeFile(etc("hosts"), `127.0.0.1 localhost\n::1 localhost\n127.0.1.1 ${this.name}\n`);
    await writeFile(etc("machine-id"), `${randomBytes(16).toString("hex")}\n`);
    this.hostKey = (await generateKey(etc("ssh/ssh_host_ed25519_key"))).publicKey;
  }

  private sshdListens(): boolean {
    this.initPid ??= this.findInit();
    if (this.initPid === undefined) return false;
    return /:0016 0+:0000 0A/.test(readFileSync(`/proc/${this.initPid}/net/tcp`, "utf8"));
  }

  private findInit(): number | undefined {
    const isInit = (pid: string) => /^NSpid:.*\t1$/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
    const pid = this.cgroups
      .map((cgroup) => path.join(cgroup, "payload/init.scope/cgroup.procs"))
      .filter((file) => existsSync(file))
      .flatMap((file) => readFileSync(file, "utf8").match(/\d+/g) ?? [])
      .find(isInit);
    return pid === undefined ? undefined : Number(pid);
  }
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}
