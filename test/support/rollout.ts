// Stopping an atomic rollout at a chosen point.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Running } from "../../tools/run";
import { eventually, type Host } from "./lab";
import type { LabMesh } from "./mesh";

export const phases = ["stage", "switch", "verify", "confirm"] as const;
export type Phase = (typeof phases)[number];

/** A call that a host makes in that phase alone, and what becomes of it once the host is let go. */
const calls: Record<Phase, { program: string; args: string; then?: string }> = {
  stage: { program: "mkdir", args: "*/staged/next*" },
  switch: { program: "systemctl", args: '"start kubenet.timer"' },
  verify: { program: "wg", args: '"show kube-wg0 endpoints"' },
  // It fails, as if the request had never come.
  confirm: { program: "flock", args: '"-w 60 8"', then: "exit 1" },
};

export interface Hold {
  reached(): Promise<unknown>;
  release(): Promise<unknown>;
}

/** Makes the host stop in the middle of that phase of the next rollout. */
export async function holdAt(host: Host, phase: Phase): Promise<Hold> {
  const { program, args, then = ":" } = calls[phase];
  const shim = `/usr/local/sbin/${program}`;
  const script = `#!/bin/sh
    case "$*" in ${args}) if [ ${phase} = stage ] || [ -d /var/lib/kubenet/trial ]; then
      : >/run/held; while [ ! -L ${shim} ]; do sleep 0.1; done; ${then}
    fi ;; esac
    exec /usr/bin/${program} "$@"`;
  await host.run(["rm", "-f", "/run/held", shim]);
  await host.writeFile(shim, script, "755");
  return {
    reached: () => eventually(() => host.run("test -f /run/held"), { timeout: 180_000, what: `the ${phase} phase` }),
    // A shell that has found the shim remembers its path, so the program must stay there.
    release: () => host.run(`ln -sf /usr/bin/${program} ${shim}.new; mv ${shim}.new ${shim}`),
  };
}

function childrenOf(parent: number): number[] {
  const { stdout } = spawnSync("pgrep", ["--parent", String(parent)], { encoding: "utf8" });
  return (stdout.match(/\d+/g) ?? []).map(Number);
}

const descendantsOf = (pid: number): number[] => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

/** As when a CI job is cancelled: Pulumi, its plugins and their children end with no last word. */
export async function killAll({ child, done }: Running): Promise<void> {
  const pids = child.pid === undefined ? [] : [child.pid, ...descendantsOf(child.pid)];
  for (const pid of pids.reverse()) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
  await done;
}

/** Kills the CLI alone, and returns once the command plugin has followed. */
export async function killPulumi({ child }: Running): Promise<void> {
  const children = child.pid === undefined ? [] : childrenOf(child.pid);
  const plugins = children.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("command"));
  child.kill("SIGKILL");
  await eventually(() => plugins.every((pid) => childrenOf(pid).length === 0), { what: "the plugin to end" });
}

/** Waits until no host has a change open, and all pods reach each other. */
export async function settled(mesh: LabMesh): Promise<void> {
  const isSettled = async () => {
    for (const node of Object.keys(mesh.args.nodes)) await mesh.host(node).run("test ! -d /var/lib/kubenet/trial");
    return (await mesh.brokenPairs({ seconds: 1 })).length === 0;
  };
  await eventually(isSettled, { timeout: 240_000, interval: 1000, what: "the hosts to settle" });
}
