// Makes a lab host what upstream's packages and a registry would: a machine that is ready for kubeadm.
import { copyFile, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { run } from "../../../tools/run";
import { condaPrograms, goProgram, kubernetesBinaries } from "../../../tools/toolchain";
import { prepareLab, type Host } from "../lab";
import { busyboxSpec, importImage, packImage } from "./images";
import { daemonUnit, installRuntime } from "./node";

/** Images by the last part of their name, such as `etcd`. */
export type KubeadmImages = Map<string, Buffer>;

const onlyForControlPlane = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

const kubeletDropIn = `[Unit]
StartLimitIntervalSec=0
[Service]
RestartSec=10
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS
`;

/** What each image's command runs, where `$program` is the real one. By default that, as it is. */
const launchers: Record<string, string> = {
  etcd: 'exec $program "$@" --unsafe-no-fsync',
  // On a busy machine they would lose their lease, and restart.
  "kube-controller-manager": 'exec $program "$@" --leader-elect=false',
  "kube-scheduler": 'exec $program "$@" --leader-elect=false',
  // The CoreDNS at hand is older than kubeadm's Corefile, and the lab has no name server to forward to.
  coredns: `sed '/disable /d; /reload/d; /forward /,/}/d' "$2" | exec $program -conf stdin`,
};

/** Debian's iptables, which kube-proxy calls, and the C library, whose loader conda-forge's programs need. */
const copyFromDebian = String.raw`
  cd "$1"
  files="usr/sbin/xtables-nft-multi $(echo usr/lib/*/xtables/*)"
  libraries=$(chroot . ldd $files | sed -n 's|.*[[:space:]]/\([^ ]*\) (0x.*|\1|p' | sort -u)
  chroot . tar --create --dereference --hard-dereference $files $libraries | tar --extract --directory "$2"
  for name in iptables ip6tables; do
    for verb in "" -save -restore; do ln -s xtables-nft-multi "$2/usr/sbin/$name$verb"; done
  done`;

/** Packs the real programs under the names that kubeadm would pull. */
export async function packKubeadmImages(): Promise<KubeadmImages> {
  const binaries = await kubernetesBinaries();
  const kubeadm = (...args: string[]) => run(path.join(binaries, "kubeadm"), args);
  const version = (await kubeadm("version", "--output=short")).trim();
  const names = (await kubeadm("config", "images", "list", `--kubernetes-version=${version}`)).trim().split("\n");
  const elsewhere: Record<string, string> = {
    etcd: await goProgram("etcd"),
    coredns: await condaPrograms("coredns", "1.8.4"),
  };

  const images: KubeadmImages = new Map([["busybox", await packImage(busyboxSpec)]]);
  for (const name of names) {
    const program = path.basename(name).replace(/:.*/, "");
    const file = path.join(elsewhere[program] ?? binaries, program);
    images.set(program, await (program === "pause" ? packImage({ ...busyboxSpec, name }) : packProgram(name, file)));
  }
  return images;
}

async function packProgram(name: string, file: string): Promise<Buffer> {
  const program = path.basename(file);
  const folder = await mkdtemp(path.join(os.tmpdir(), "podnet-image-"));
  try {
    await mkdir(path.join(folder, "usr/local/bin"), { recursive: true });
    await copyFile(file, path.join(folder, program));
    const launcher = `#!/bin/sh\nprogram=/${program}\n${launchers[program] ?? 'exec $program "$@"'}\n`;
    await writeFile(path.join(folder, "usr/local/bin", program), launcher, { mode: 0o755 });
    await run("sh", ["-ec", copyFromDebian, "sh", await prepareLab(), folder]);
    return await packImage({ name, folder, busybox: true, entrypoint: [program] });
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function installKubeadm(host: Host, images: KubeadmImages, role: "control" | "worker"): Promise<void> {
  const binaries = await kubernetesBinaries();
  for (const program of ["kubeadm", "kubelet", "kubectl"]) {
    await copyFile(path.join(binaries, program), path.join(host.rootPath, "usr/local/bin", program));
  }
  await host.writeFile("/etc/systemd/system/kubelet.service", daemonUnit("kubelet"));
  await host.writeFile("/etc/systemd/system/kubelet.service.d/10-kubeadm.conf", kubeletDropIn);
  await host.run("systemctl --quiet enable kubelet");
  await installRuntime(host);
  for (const [program, archive] of images) {
    if (role === "control" || !onlyForControlPlane.includes(program)) await importImage(host, archive);
  }
}
