// Images around the programs in PODNET_CALICO_BIN, with each at the path where upstream's images have it.
import { existsSync } from "node:fs";
import { chmod, cp, mkdir, mkdtemp, readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../../tools/run";
import type { Cluster } from "../../support/cluster";
import type { ImageSpec } from "../../support/cluster/images";
import { prepareLab } from "../../support/lab";
import { calicoBin } from "../../support/calico";

export const registry = "localhost";

/** All that the probe pods may run. Upstream strips its image of most programs, ping among them, but keeps these. */
const probePrograms = ["bash", "cat", "grep", "sleep"].map((name) => `/usr/bin/${name}`);

/** Makes the folders that calico-node mounts. A machine has them; a lab host's /sys is a tmpfs of its own. */
export const machineFolders =
  "mount -o remount,bind,rw /sys; mkdir /lib/modules /sys/fs/bpf; mount -t bpf bpf /sys/fs/bpf";

export const programAt = (name: string): string => path.join(calicoBin ?? "", name);

export const hasPrograms = (...names: string[]): boolean =>
  calicoBin !== undefined && names.every((name) => existsSync(programAt(name)));

/** Calico's own BIRD, and the folder with confd's `conf.d` and `templates`. */
export const hasBird = hasPrograms("bird", "bird6", "birdcl", "confd");

class Tree {
  constructor(readonly root: string) {}

  async copy(source: string, target: string): Promise<void> {
    await cp(source, path.join(this.root, target), { recursive: true });
  }

  async script(target: string, text: string): Promise<void> {
    await mkdir(path.dirname(path.join(this.root, target)), { recursive: true });
    await writeFile(path.join(this.root, target), text, { mode: 0o755 });
  }

  /** Programs of the lab's hosts, with the libraries that they load. */
  async borrow(patterns: string): Promise<void> {
    const hosts = await prepareLab();
    const list = `ls -d ${patterns}; ldd ${patterns} | grep -o '[[:space:]]/[^ :]*' | tr -d '[:blank:]'`;
    const pack = `(${list}) | sort -u | tar --create --dereference --files-from=-`;
    await run("sh", ["-c", 'chroot "$1" sh -c "$2" | tar --extract --directory "$3"', "sh", hosts, pack, this.root]);
  }
}

async function fillNode(tree: Tree): Promise<void> {
  await tree.borrow(
    "/usr/sbin/ip*tables-nft* /usr/sbin/ipset /usr/sbin/nft /usr/sbin/conntrack /usr/sbin/ip /usr/lib/*/xtables/*",
  );
  await tree.borrow(probePrograms.join(" "));
  await symlink("iptables-nft", path.join(tree.root, "usr/sbin/iptables"));
  await tree.copy(programAt("calico-node"), "bin/calico-node");
  await tree.script("bin/start-node", await readFile(path.join(__dirname, "start-node.sh"), "utf8"));
  await tree.script("etc/protocols", await readFile(path.join(await prepareLab(), "etc/protocols"), "utf8"));
  if (!hasBird) return;
  for (const name of ["bird", "bird6", "birdcl"]) await tree.copy(programAt(name), `bin/${name}`);
  await tree.copy(programAt("confd"), "etc/calico/confd");
  await mkdir(path.join(tree.root, "etc/calico/confd/config"), { recursive: true });
  // confd and the probes speak to runit, which this image does without.
  await tree.script("bin/sv", '#!/bin/sh\n[ "$1" != hup ] || killall -HUP "$2"\necho run\n');
}

async function fillCni(tree: Tree): Promise<void> {
  for (const name of ["calico", "install"]) await tree.copy(programAt(name), `opt/cni/bin/${name}`);
  await symlink("calico", path.join(tree.root, "opt/cni/bin/calico-ipam"));
}

async function fillControllers(tree: Tree): Promise<void> {
  await tree.copy(programAt("kube-controllers"), "usr/bin/kube-controllers");
  if (hasPrograms("check-status")) await tree.copy(programAt("check-status"), "usr/bin/check-status");
  else await tree.script("usr/bin/check-status", "#!/bin/sh\npidof kube-controllers\n");
  await mkdir(path.join(tree.root, "status"));
  await chmod(path.join(tree.root, "status"), 0o777);
}

const imageAdder =
  (cluster: Cluster) => async (name: string, fill: (tree: Tree) => Promise<void>, spec: Partial<ImageSpec>) => {
    const folder = await mkdtemp(path.join(cluster.lab.folder, "image-"));
    await chmod(folder, 0o755);
    await fill(new Tree(folder));
    await cluster.addImage({ name: `${registry}/calico/${name}:v3.32.1`, folder, busybox: true, ...spec });
  };

/** Images in which each of Calico's programs does nothing, and succeeds. They have no busybox for a probe to lean on. */
export async function addStandInImages(cluster: Cluster): Promise<void> {
  const programs = ["bin/calico-node", "opt/cni/bin/install", "opt/cni/bin/calico-ipam", "usr/bin/check-status"];
  async function fill(tree: Tree): Promise<void> {
    await tree.borrow(probePrograms.join(" "));
    for (const program of programs) await tree.script(program, "#!/usr/bin/bash\n");
  }
  const idle = { busybox: false, cmd: ["sleep", "infinity"] };
  const add = imageAdder(cluster);
  await Promise.all([
    add("node", fill, idle),
    add("cni", fill, idle),
    add("kube-controllers", fill, { ...idle, user: "999" }),
  ]);
}

export async function addCalicoImages(cluster: Cluster): Promise<void> {
  const add = imageAdder(cluster);
  await add("node", fillNode, { cmd: ["start-node"] });
  await add("cni", fillCni, {});
  // The controllers too end when their settings change.
  await add("kube-controllers", fillControllers, {
    user: "999",
    cmd: ["sh", "-c", "while :; do kube-controllers; sleep 1; done"],
  });
  if (!hasPrograms("calico-typha")) return;
  await add("typha", (tree) => tree.copy(programAt("calico-typha"), "bin/calico-typha"), {
    user: "999",
    cmd: ["calico-typha"],
  });
}
