import { spawn, type ChildProcess } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import path from "node:path";
import { run, tryRun } from "../../../tools/run";
import { mountRoot, type DiskSettings } from "./disk";
import { eventually } from "./eventually";
import { Host, type HostSettings } from "./host";

export interface ContainerSettings extends HostSettings, DiskSettings {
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
    if (!existsSync(this.rootPath)) this.hostKey = await mountRoot(this.settings, this.name);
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
