import type { ContivNetworkArgs } from "../../../packages/contiv";
import { Cluster, needsCluster } from "../cluster";
import { Fakes } from "../contiv/fakes";
import { addContivHost } from "../contiv/hosts";
import { type Host, Lab } from "../lab";
import { addRivalNetwork, ClusterSite, isControlPlane } from "./cluster-site";
import { failing, filesExist, type Subject } from "./site";

const moduleFile = "/etc/modules-load.d/openvswitch.conf";
const authorityFile = "/etc/contiv/etcd/ca.crt";
const manifestFile = "/etc/kubernetes/contiv/contiv.yaml";
const fromNetplugin = ["/opt/cni/bin/contivk8s", "/etc/cni/net.d/1-contiv.conf"];
const onEveryNode = [moduleFile, "/opt/cni/bin/loopback", "/opt/cni/bin/portmap", ...fromNetplugin];
const onControlPlane = [
  authorityFile,
  manifestFile,
  ...["contiv-etcd.env", "member.crt", "member.key"].map((file) => `/etc/contiv/etcd/${file}`),
  ...["auth_proxy_cert.pem", "auth_proxy_key.pem"].map((file) => `/var/contiv/${file}`),
];

/** Contiv with the fakes for netmaster, its etcd and the API proxy. Host a is the control plane. */
export class ContivSite extends ClusterSite {
  protected readonly component = "ContivNetwork";
  readonly fakes = new Fakes();

  static async boot(names: readonly string[]): Promise<ContivSite> {
    const lab = await Lab.create();
    const [cluster, ...hosts] = await Promise.all([Cluster.create(lab), ...names.map((n) => addContivHost(lab, n))]);
    const site = new ContivSite(cluster, hosts);
    for (const host of hosts) await site.fakes.serveOn(host, { etcd: true });
    return site.open();
  }

  protected args(): ContivNetworkArgs {
    return {
      version: "1.2.1",
      acceptEndOfLife: true,
      containerRuntime: "docker",
      podCidr: "10.233.64.0/18",
      serviceCidr: "10.233.0.0/18",
      apiServer: { host: this.lab.address, port: 6443 },
      nodes: this.eachNode((host) => ({
        host: host.address,
        ...(isControlPlane(host) && { address: host.address, controlPlane: true }),
      })),
      networks: { blue: { subnet: "10.240.0.0/24" } },
    };
  }

  protected override async admit(node: string, host: Host): Promise<void> {
    await super.admit(node, host);
    this.fakes.netmaster.netplugins.add(node);
    for (const file of fromNetplugin) await host.writeFile(file, "{}", "755");
  }

  protected faultsOf(host: Host): Promise<string[]> {
    return failing(host, filesExist(...onEveryNode, ...(isControlPlane(host) ? onControlPlane : [])));
  }

  protected identityOf(host: Host): Promise<string> {
    return host.run(["stat", "--format=%i %w", moduleFile]);
  }

  /** Netmaster's objects have no UID, so each is known by the change that made it. */
  override async objects(): Promise<Record<string, string>> {
    const made = new Map<string, string>();
    for (const [position, change] of this.fakes.netmaster.changes.entries()) {
      const [method, name = ""] = change.split(" ");
      if (method === "DELETE") made.delete(name);
      else if (!made.has(name)) made.set(name, `change ${position}`);
    }
    const authority = await this.host("a").readFile(authorityFile);
    return { ...(await super.objects()), ...Object.fromEntries(made), "etcd's authority": authority };
  }

  obstruct = addRivalNetwork;

  override async dispose(): Promise<void> {
    this.fakes.close();
    await super.dispose();
  }
}

export const contiv: Subject<ContivSite> = {
  title: "ContivNetwork",
  needs: needsCluster,
  sharesHosts: false,
  // Not a setting of the ConfigMap: the toolchain's language host drops the `protect: false` that lets it be replaced.
  change: { args: { images: { ovs: "registry.example/ovs:next" } }, shownBy: `grep -q ovs:next ${manifestFile}` },
  failingChanges: { "etcd.configDir cannot be written": { etcd: { configDir: "/proc/contiv" } } },
  boot: (names) => ContivSite.boot(names),
};
