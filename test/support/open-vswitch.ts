// Debian's Open vSwitch and the plugins of ovs-cni, for a host with Debian 12.
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../tools/run";
import { goProgram } from "../../tools/toolchain";
import type { Host } from "./lab";
import { extractPackage } from "./lab/image";

/** Its bridges need `datapath_type=netdev`, which works without the kernel's module. */
export async function startOpenVswitch(host: Host): Promise<void> {
  const copy = 'tar --create -C "$1" usr | tar --extract --skip-old-files -C "$2"';
  await run("sh", ["-ec", copy, "sh", await extractPackage("openvswitch-switch"), host.rootPath]);
  await host.run(`
    mkdir -p /etc/openvswitch /run/openvswitch
    ovsdb-tool create
    systemd-run --quiet ovsdb-server --remote=punix:/var/run/openvswitch/db.sock
    ovs-vsctl --retry --no-wait init
    systemd-run --quiet /usr/lib/openvswitch-switch/ovs-vswitchd`);
}

export async function installOvsPlugins(host: Host): Promise<void> {
  const folder = await goProgram("ovs-cni");
  for (const plugin of await readdir(folder)) {
    await host.writeFile(`/opt/cni/bin/${plugin}`, await readFile(path.join(folder, plugin)), "755");
  }
}
