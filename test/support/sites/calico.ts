import type { CalicoNetworkArgs } from "../../../packages/calico";
import { Etcd, serveCalicoctl } from "../calico";
import { Cluster, needsCluster } from "../cluster";
import { type Host, Lab } from "../lab";
import { labAddress } from "../lab/switch";
import { addRivalNetwork, ClusterSite } from "./cluster-site";
import { failing, filesExist, type Subject } from "./site";

const ranges = { podCidr: "10.233.64.0/18", serviceCidr: "10.96.0.0/16" };
const files = { ca: "/etc/ssl/etcd/ca.pem", cert: "/etc/ssl/etcd/cert.pem", key: "/etc/ssl/etcd/key.pem" };
const dropIn = "/etc/NetworkManager/conf.d/calico.conf";
const certificates = ["ca_cert.crt", "cert.crt", "key.pem"].map((file) => `/etc/calico/certs/${file}`);
const olderPool = { cidr: "10.233.96.0/19", blockSize: 26 };

// Host a serves calicoctl.
const calicoctl = { url: "http://192.0.2.1:8080/v{version}/calicoctl-linux-{arch}" };
const standIn = "/srv/calico/v3.32.1/calicoctl-linux-amd64";

export const etcdAt = (endpoint: string) => ({ etcd: { endpoints: [endpoint], files } });

/** Calico with the stand-in for calicoctl. With etcd it adopts a pool; without, it generates Typha's certificates. */
export class CalicoSite extends ClusterSite {
  protected readonly component = "CalicoNetwork";

  private constructor(
    cluster: Cluster,
    hosts: readonly Host[],
    private readonly etcd: Etcd | undefined,
  ) {
    super(cluster, hosts);
  }

  static async boot(names: readonly string[], datastore: "etcd" | "kubernetes"): Promise<CalicoSite> {
    const lab = await Lab.create();
    const [cluster, ...hosts] = await Promise.all([Cluster.create(lab, ranges), ...names.map((n) => lab.addHost(n))]);
    const site = new CalicoSite(cluster, hosts, datastore === "etcd" ? await Etcd.create(lab) : undefined);
    await serveCalicoctl(site.host("a"), { standIn: true });
    for (const host of hosts) {
      // What calico-node's installer would leave.
      for (const file of ["calico-kubeconfig", "10-calico.conflist"])
        await host.writeFile(`/etc/cni/net.d/${file}`, "{}");
    }
    if (site.etcd) await site.startEtcd(site.etcd);
    return site.open();
  }

  private async startEtcd(etcd: Etcd): Promise<void> {
    await etcd.start();
    for (const host of this.hosts) {
      const { cert, key } = await etcd.authority.issue(host.name, `/CN=${host.name}`);
      await host.writeFile(files.ca, etcd.authority.own.cert);
      await host.writeFile(files.cert, cert);
      await host.writeFile(files.key, key, "600");
    }
    const spec = { ...olderPool, ipipMode: "Always", natOutgoing: true };
    await this.host("a").run(["python3", standIn, "apply", "--filename=-"], {
      stdin: JSON.stringify({ apiVersion: "projectcalico.org/v3", kind: "IPPool", metadata: { name: "older" }, spec }),
      env: {
        DATASTORE_TYPE: "etcdv3",
        ETCD_ENDPOINTS: etcd.endpoint,
        ETCD_CA_CERT_FILE: files.ca,
        ETCD_CERT_FILE: files.cert,
        ETCD_KEY_FILE: files.key,
      },
    });
  }

  /** An empty etcd that takes the hosts' certificates too. */
  async startAnotherEtcd(): Promise<Etcd> {
    if (!this.etcd) throw new Error("This site has the Kubernetes datastore.");
    const another = this.etcd.another();
    await another.start();
    return another;
  }

  protected args(): CalicoNetworkArgs {
    const nodes = this.eachNode((host) => ({ host: host.address }));
    const common = { version: "3.32.1", ...ranges, calicoctl, nodes };
    if (!this.etcd) return { ...common, typha: { tls: { generateOn: "a" } } };
    return {
      ...common,
      ...etcdAt(this.etcd.endpoint),
      pools: {
        pods: { cidr: "10.233.64.0/19", encapsulation: "ipip" },
        older: { ...olderPool, encapsulation: "ipip", adopt: true },
      },
    };
  }

  protected faultsOf(host: Host): Promise<string[]> {
    const binDir = (this.changes as Partial<CalicoNetworkArgs>).calicoctl?.binDir ?? "/usr/local/bin";
    const wrapper = `${binDir}/calicoctl.sh`;
    return failing(host, {
      ...filesExist(`${binDir}/calicoctl`, wrapper, dropIn),
      ...(this.etcd && filesExist(...certificates)),
      ...(this.etcd && { "calicoctl.sh does not find the pool": `${wrapper} get IPPool pods` }),
    });
  }

  protected identityOf(host: Host): Promise<string> {
    return host.run(["stat", "--format=%i %w", dropIn]);
  }

  override async objects(): Promise<Record<string, string>> {
    return { ...(await super.objects()), ...(await this.etcd?.objects()) };
  }

  obstruct = addRivalNetwork;
}

const calico = {
  needs: needsCluster,
  sharesHosts: false,
  change: {
    args: { calicoctl: { ...calicoctl, binDir: "/opt/calico" } },
    shownBy: "test -x /opt/calico/calicoctl.sh",
  },
  failingChanges: { "calicoctl.binDir cannot be written": { calicoctl: { ...calicoctl, binDir: "/proc/calico" } } },
};

export const calicoOnKubernetes: Subject = {
  ...calico,
  title: "CalicoNetwork with the Kubernetes datastore",
  boot: (names) => CalicoSite.boot(names, "kubernetes"),
};

export const calicoOnEtcd: Subject<CalicoSite> = {
  ...calico,
  title: "CalicoNetwork with etcd",
  failingChanges: {
    ...calico.failingChanges,
    "etcd.endpoints leads nowhere": { ...etcdAt(`https://${labAddress}:12399`), rolloutTimeoutSeconds: 1 },
  },
  boot: (names) => CalicoSite.boot(names, "etcd"),
};
