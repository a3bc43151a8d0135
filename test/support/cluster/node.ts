import { copyFile, mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import type { Host } from "../lab";
import { VirtualHost } from "../lab/virtual-host";
import type { ControlPlane } from "./control-plane";
import { busyboxImage } from "./images";

export interface JoinOptions {
  /** The kubelet's --node-ip; by default the host's address. For dual stack, two with a comma. */
  nodeIp?: string;
  labels?: Record<string, string>;
  /** Which of Debian's CNI plugins to copy to /opt/cni/bin, where the containerd of Debian 12 looks. By default all. */
  cniPlugins?: string[];
}

const containerdConfig = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${busyboxImage}"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
`;

/** What a kubelet needs in a container. */
export const kubeletSettings = {
  cgroupsPerQOS: false,
  enforceNodeAllocatable: ["none"],
  failSwapOn: false,
  resolvConf: "",
  featureGates: { KubeletInUserNamespace: true },
  // The disk is this machine's: however full it is, no pod or image may be thrown out.
  evictionHard: { "memory.available": "0%", "nodefs.available": "0%", "imagefs.available": "0%" },
  imageGCHighThresholdPercent: 100,
  localStorageCapacityIsolation: false,
  nodeStatusUpdateFrequency: "4s",
};

/** The zeros keep kube-proxy from sizing the machine's conntrack table. */
export const proxySettings = {
  oomScoreAdj: 0,
  conntrack: { maxPerCore: 0, min: 0, tcpEstablishedTimeout: "0s", tcpCloseWaitTimeout: "0s" },
};

const kubeletConfig = {
  apiVersion: "kubelet.config.k8s.io/v1beta1",
  kind: "KubeletConfiguration",
  authentication: { x509: { clientCAFile: "/etc/kubernetes/ca.crt" } },
  ...kubeletSettings,
};

const proxyConfig = (name: string, podCidr?: string) => ({
  apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
  kind: "KubeProxyConfiguration",
  clientConnection: { kubeconfig: "/etc/kubernetes/kube-proxy.conf" },
  hostnameOverride: name,
  mode: "iptables",
  clusterCIDR: podCidr,
  ...proxySettings,
});

export const daemonUnit = (command: string) => `[Unit]
After=containerd.service
[Service]
ExecStart=/usr/local/bin/${command}
Restart=always
RestartSec=1
[Install]
WantedBy=multi-user.target
`;

const prepareUnit = `[Unit]
Before=containerd.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh /etc/kubernetes/prepare-node.sh
[Install]
RequiredBy=containerd.service
`;

/** Starts containerd, as a service that survives a reboot. */
export async function installRuntime(host: Host): Promise<void> {
  await host.writeFile("/etc/containerd/config.toml", containerdConfig);
  await host.writeFile("/etc/kubernetes/prepare-node.sh", await readFile(path.join(__dirname, "prepare-node.sh")));
  await host.writeFile("/etc/systemd/system/prepare-node.service", prepareUnit);
  await host.run("systemctl --quiet enable prepare-node containerd; systemctl restart containerd");
}

/** Puts the kubelet and kube-proxy into the file system at `root`. */
export async function copyNodePrograms(binaries: string, root: string): Promise<void> {
  const folder = path.join(root, "usr/local/bin");
  await mkdir(folder, { recursive: true });
  for (const program of ["kubelet", "kube-proxy"]) {
    await copyFile(path.join(binaries, program), path.join(folder, program));
  }
}

/** Installs containerd, the kubelet and kube-proxy as services that survive a reboot, and starts containerd. */
export async function installNode(
  plane: ControlPlane,
  host: Host,
  options: JoinOptions & { nodeIp: string; podCidr?: string },
): Promise<void> {
  const { authority, server } = plane;
  const kubelet = await authority.issue(`kubelet-${host.name}`, `/O=system:nodes/CN=system:node:${host.name}`);
  const proxy = await authority.issue(`proxy-${host.name}`, "/CN=system:kube-proxy");
  const kubeletFlags = "--config=/etc/kubernetes/kubelet.json --kubeconfig=/etc/kubernetes/kubelet.conf";
  const files = {
    "/etc/kubernetes/ca.crt": authority.own.cert,
    "/etc/kubernetes/kubelet.conf": authority.kubeconfig(server, kubelet),
    "/etc/kubernetes/kubelet.json": JSON.stringify(kubeletConfig),
    "/etc/kubernetes/kube-proxy.conf": authority.kubeconfig(server, proxy),
    "/etc/kubernetes/kube-proxy.json": JSON.stringify(proxyConfig(host.name, options.podCidr)),
    "/etc/systemd/system/kubelet.service": daemonUnit(`kubelet ${kubeletFlags} --node-ip=${options.nodeIp}`),
    "/etc/systemd/system/kube-proxy.service": daemonUnit("kube-proxy --config=/etc/kubernetes/kube-proxy.json"),
  };
  for (const [file, content] of Object.entries(files)) await host.writeFile(file, content);
  // A virtual machine boots with them, since its disk is not mounted here.
  if (!(host instanceof VirtualHost)) await copyNodePrograms(plane.binaries, host.rootPath);

  await host.run(`
    mkdir -p /opt/cni/bin /etc/cni/net.d
    for plugin in ${options.cniPlugins?.join(" ") ?? "$(ls /usr/lib/cni)"}; do
      [ -e "/opt/cni/bin/$plugin" ] || cp "/usr/lib/cni/$plugin" /opt/cni/bin
    done
    systemctl --quiet enable kubelet kube-proxy`);
  await installRuntime(host);
}
