import type { MultusAttachmentsArgs } from "../../../packages/multus";
import { Cluster, needsCluster } from "../cluster";
import { type Host, Lab, mixedRelease } from "../lab";
import { ClusterSite } from "./cluster-site";
import { failing, filesExist, type Subject } from "./site";

const leased = { macvlan: { master: "eno2" }, ipam: { dhcp: {} } };

/** Multus with an attachment that needs the DHCP daemon, and one that needs a file on each node. */
class MultusSite extends ClusterSite {
  protected readonly component = "MultusAttachments";
  // Running pods need their plugins in order to stop.
  protected override readonly staysBehind = /^\/opt\//;

  static async boot(names: readonly string[]): Promise<MultusSite> {
    const lab = await Lab.create();
    const booting = names.map((name, position) => lab.addHost(name, { debian: mixedRelease(position) }));
    const [cluster, ...hosts] = await Promise.all([Cluster.create(lab), ...booting]);
    await lab.cable("eno2", hosts);
    for (const host of hosts) {
      await host.run("ip link set eno2 up");
      await host.writeFile("/etc/cni/net.d/10-primary.conflist", "{}");
    }
    return new MultusSite(cluster, hosts).open();
  }

  protected args(): MultusAttachmentsArgs {
    return {
      version: "4.3.0",
      nodes: this.eachNode((host) => ({ host: host.address })),
      attachments: { leased, own: { macvlan: {}, nodes: this.eachNode(() => ({ master: "eno2" })) } },
    };
  }

  protected override secondArgs(): MultusAttachmentsArgs {
    return { install: false, nodes: this.args().nodes, attachments: { guests: leased } };
  }

  protected faultsOf(host: Host): Promise<string[]> {
    return failing(host, {
      ...filesExist("/opt/cni/bin/macvlan", "/opt/cni/bin/dhcp", "/etc/cni/multus/net.d/own.conflist"),
      "the DHCP daemon does not run": "systemctl is-active podnet-dhcp; test -S /run/cni/dhcp.sock",
    });
  }

  /** A daemon that was started again has lost its leases. */
  protected identityOf(host: Host): Promise<string> {
    return host.run("systemctl show --property MainPID --value podnet-dhcp");
  }

  async obstruct(host: Host): Promise<() => Promise<unknown>> {
    await host.run("ip link set eno2 down");
    return () => host.run("ip link set eno2 up");
  }
}

export const multus: Subject = {
  title: "MultusAttachments",
  needs: needsCluster,
  sharesHosts: true,
  change: { args: { cniBinDir: "/opt/plugins" }, shownBy: "systemctl cat podnet-dhcp | grep -qF /opt/plugins/dhcp" },
  failingChanges: {
    "cniBinDir cannot be written": { cniBinDir: "/proc/cni" },
    "the DHCP daemon is turned off while it is needed": { provide: { dhcpDaemon: false } },
  },
  boot: (names) => MultusSite.boot(names),
};
