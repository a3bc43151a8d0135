import { spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import type { Socket } from "node:net";
import path from "node:path";
import { run, tryRun } from "../../../tools/run";

const labsFolder = "/var/tmp/podnet-labs";
const teardownScript = path.join(__dirname, "teardown.sh");

/** A lab's id and folder, and the promise that nothing named after them outlives this process. */
export class Workspace {
  readonly id = `podnet-${process.pid}-${randomBytes(3).toString("hex")}`;
  readonly folder = path.join(labsFolder, this.id);
  /** Where hosts get their cgroups: one folder in each hierarchy. */
  readonly cgroupParents = findCgroupParents();
  private watchdog?: ChildProcess;

  static async create(): Promise<Workspace> {
    const workspace = new Workspace();
    await mkdir(workspace.folder, { recursive: true, mode: 0o700 });
    await writeFile(workspace.path("cgroups"), workspace.cgroupParents.join("\n") + "\n");
    workspace.startWatchdog();
    await sweep();
    return workspace;
  }

  path(...parts: string[]): string {
    return path.join(this.folder, ...parts);
  }

  /** Lets the lab outlive this process, and returns the command that removes it. */
  keep(): string {
    writeFileSync(this.path("keep"), "");
    this.watchdog?.kill();
    return `sh ${teardownScript} ${this.folder}`;
  }

  async dispose(): Promise<void> {
    await run("sh", [teardownScript, this.folder], { detached: true });
    this.watchdog?.kill();
  }

  /** The watchdog's input closes however this process ends, SIGKILL included, which no handler could cover. */
  private startWatchdog(): void {
    this.watchdog = spawn("sh", ["-c", 'read -r _; exec sh "$0" "$1"', teardownScript, this.folder], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    this.watchdog.unref();
    (this.watchdog.stdin as Socket).unref();
  }
}

/** Removes the labs whose owner and watchdog were both killed. */
async function sweep(): Promise<void> {
  for (const id of await readdir(labsFolder)) {
    const owner = /^podnet-(\d+)-/.exec(id)?.[1];
    const folder = path.join(labsFolder, id);
    if (owner && !existsSync(`/proc/${owner}`) && !existsSync(path.join(folder, "keep"))) {
      await tryRun("sh", [teardownScript, folder]);
    }
  }
}

/** With cgroup v1, hosts stay below this process and within its limits. With v2, only the root can delegate to them. */
function findCgroupParents(): string[] {
  const rows = (file: string, separator: string) =>
    readFileSync(file, "utf8")
      .split("\n")
      .map((line) => line.split(separator));
  const memberships = rows("/proc/self/cgroup", ":");
  return rows("/proc/self/mounts", " ").flatMap(([, target = "", type, options = ""]) => {
    if (!target.startsWith("/sys/fs/cgroup")) return [];
    if (type === "cgroup2") return [target];
    if (type !== "cgroup") return [];
    const own = memberships.find(([, names = ""]) => options.split(",").includes(names.split(",")[0] ?? ""));
    const nested = path.resolve(target, `.${own?.[2] ?? ""}`);
    return [existsSync(nested) ? nested : target];
  });
}
