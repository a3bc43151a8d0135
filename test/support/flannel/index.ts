// A cluster that runs flannel. The two scripts here stand in for its programs, unless PODNET_FLANNEL_BIN names a folder
// with the real `flanneld` and `flannel`.
import { copyFile, readFile } from "node:fs/promises";
import path from "node:path";
import { Cluster } from "../cluster";
import type { Host } from "../lab";
import { LabMesh } from "../mesh";
import { configOf, podnet } from "../podnet";

const realPrograms = process.env.PODNET_FLANNEL_BIN;

export const flannelFile = "/etc/cni/net.d/10-flannel.conflist";
const [network, network6, serviceCidr] = ["10.244.0.0/16", "fd00:10:244::/56", "10.96.0.0/16"];

export interface FlannelOptions {
  backend?: "vxlan" | "host-gw";
  dualStack?: boolean;
  nftables?: boolean;
  /** Real kubelets and kube-proxy. Without them, the Nodes are only objects. */
  kubelets?: boolean;
}

const cniConfig = {
  name: "cbr0",
  cniVersion: "0.3.1",
  plugins: [
    { type: "flannel", delegate: { hairpinMode: true, isDefaultGateway: true } },
    { type: "portmap", capabilities: { portMappings: true } },
  ],
};

/** In place of the DaemonSet, whose init container writes the CNI file at every start. */
const unit = (environment: string) => `[Unit]
After=network.target
[Service]
Type=notify
NotifyAccess=all
Environment=${environment}
ExecStartPre=cp /etc/kube-flannel/cni-conf.json ${flannelFile}
ExecStart=/usr/local/bin/flanneld --ip-masq --kube-subnet-mgr --iface=eth0 --kubeconfig-file=/etc/kube-flannel/kubeconfig
Restart=always
[Install]
WantedBy=multi-user.target
`;

/** Strict reverse-path filtering, as RHEL has it. */
const kernelSettings = "net.ipv4.ip_forward=1\nnet.ipv4.conf.*.rp_filter=1\nnet.ipv4.conf.default.rp_filter=1\n";

export class FlannelCluster {
  private constructor(
    readonly mesh: LabMesh,
    readonly cluster: Cluster,
    private readonly options: FlannelOptions,
  ) {}

  /** The hosts get the slices 0, 1, … of flannel's network, as from Kubernetes. */
  static async create(names: readonly string[], options: FlannelOptions = {}): Promise<FlannelCluster> {
    const mesh = await LabMesh.create(Object.fromEntries(names.map((name, slice) => [name, slice + 1])));
    const site = new FlannelCluster(mesh, await Cluster.create(mesh.lab, { podCidr: network, serviceCidr }), options);
    await Promise.all(site.hosts.map((host, slice) => site.addNode(host, slice)));
    await Promise.all(site.hosts.map((host, slice) => site.install(host, slice)));
    await site.startFlannel();
    return site;
  }

  get hosts(): Host[] {
    return [...this.mesh.hosts.values()];
  }

  onAll(script: string): Promise<string[]> {
    return Promise.all(this.hosts.map((host) => host.run(script)));
  }

  startFlannel(): Promise<unknown> {
    return this.onAll("systemctl -q enable flanneld; systemctl restart flanneld");
  }

  /** As when its DaemonSet is deleted. */
  stopFlannel(): Promise<unknown> {
    return this.onAll("systemctl -q disable --now flanneld");
  }

  /** Makes the mesh's args what `podnet import` writes from this cluster. */
  async import(): Promise<void> {
    const listing = await this.cluster.kubectl([
      "get",
      "nodes,servicecidrs,configmaps",
      "-n",
      "kube-flannel",
      "--output=json",
    ]);
    const args = configOf(await podnet(["import", "nodes.json"], { "nodes.json": listing })).mesh;
    this.mesh.args = args as unknown as LabMesh["args"];
  }

  dispose(): Promise<void> {
    return this.mesh.dispose();
  }

  private async addNode(host: Host, slice: number): Promise<void> {
    const { backend = "vxlan", dualStack, kubelets } = this.options;
    const { api } = this.cluster;
    const status = { addresses: [{ type: "InternalIP", address: host.address }] };
    if (kubelets) await this.cluster.join(host);
    else await api.request("POST", "/api/v1/nodes", { metadata: { name: host.name }, status });

    const podCIDRs = [
      `10.244.${slice}.0/24`,
      ...(dualStack ? [`fd00:10:244:${slice}::/64`.replace(":0::", "::")] : []),
    ];
    const noted = {
      "backend-type": backend,
      "public-ip": host.address,
      "public-ipv6": dualStack ? host.address6 : null,
    };
    const annotations = Object.entries(noted).map(
      ([key, value]) => [`flannel.alpha.coreos.com/${key}`, value] as const,
    );
    await api.request("PATCH", `/api/v1/nodes/${host.name}`, {
      metadata: realPrograms ? {} : { annotations: Object.fromEntries(annotations) },
      spec: { podCIDR: podCIDRs[0], podCIDRs },
    });
  }

  private async install(host: Host, slice: number): Promise<void> {
    const { backend = "vxlan", dualStack = false, nftables = false } = this.options;
    const ipv6 = dualStack && { EnableIPv6: true, IPv6Network: network6 };
    const settings = `BACKEND=${backend} NFTABLES=${nftables} NETWORK=${network} NETWORK6=${dualStack ? network6 : ""}`;
    const files = {
      "/etc/kube-flannel/cni-conf.json": JSON.stringify(cniConfig, undefined, 2),
      "/etc/kube-flannel/net-conf.json": JSON.stringify({
        Network: network,
        ...ipv6,
        EnableNFTables: nftables,
        Backend: { Type: backend },
      }),
      "/etc/kube-flannel/kubeconfig": await readFile(this.cluster.kubeconfig),
      "/etc/kube-flannel/leases": this.hosts.map((one, index) => `${index} ${one.address} ${one.address6}\n`).join(""),
      "/etc/systemd/system/flanneld.service": unit(`NODE_NAME=${host.name} INDEX=${slice} ${settings}`),
      "/etc/sysctl.d/90-flannel.conf": kernelSettings,
    };
    for (const [file, content] of Object.entries(files)) await host.writeFile(file, content);
    await host.run(`
      mkdir -p /opt/cni/bin /etc/cni/net.d
      for plugin in bridge host-local loopback portmap; do [ -e /opt/cni/bin/$plugin ] || cp /usr/lib/cni/$plugin /opt/cni/bin; done
      # The containerd of Debian 13 looks there.
      ln -s /opt/cni/bin/flannel /usr/lib/cni
      /lib/systemd/systemd-sysctl --prefix=net.ipv4`);
    const programs = { "/usr/local/bin/flanneld": "flanneld.sh", "/opt/cni/bin/flannel": "plugin.sh" };
    for (const [file, standIn] of Object.entries(programs)) {
      if (realPrograms) await copyFile(path.join(realPrograms, path.basename(file)), path.join(host.rootPath, file));
      else await host.writeFile(file, await readFile(path.join(__dirname, standIn)), "755");
    }
  }
}
