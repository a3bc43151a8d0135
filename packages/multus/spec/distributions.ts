import type { MultusDistribution } from "../args";

interface Folders {
  readonly cniConfigDir: string;
  readonly cniBinDir: string;
  /** Where the links in `cniBinDir` lead. */
  readonly linkedDirs: readonly string[];
}

// Debian's and Fedora's packages of the reference plugins.
const packagedDirs = ["/usr/lib/cni", "/usr/libexec/cni"];

const standard: Folders = { cniConfigDir: "/etc/cni/net.d", cniBinDir: "/opt/cni/bin", linkedDirs: packagedDirs };

export const distributions: Record<MultusDistribution, Folders> = {
  kubeadm: standard,
  rke2: standard,
  k3s: {
    cniConfigDir: "/var/lib/rancher/k3s/agent/etc/cni/net.d",
    cniBinDir: "/var/lib/rancher/k3s/data/cni",
    linkedDirs: [...packagedDirs, "/var/lib/rancher/k3s/data"],
  },
  microk8s: {
    cniConfigDir: "/var/snap/microk8s/current/args/cni-network",
    cniBinDir: "/var/snap/microk8s/current/opt/cni/bin",
    linkedDirs: packagedDirs,
  },
};
