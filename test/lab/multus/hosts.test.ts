// The steps over SSH. The cluster's nodes are fake here, so that only these steps can find a fault.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { MultusAttachmentArgs, MultusAttachmentsArgs } from "../../../packages/multus";
import { Cluster, needsCluster } from "../../support/cluster";
import { eventually, type Host, Lab, pendingReloads, reaches } from "../../support/lab";
import { MultusProgram, podWith } from "../../support/multus";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("Multus's steps on hosts", ...needsCluster))("what attachments need of a node", () => {
  let lab: Lab, cluster: Cluster, host: Host, program: MultusProgram;

  const leased = { macvlan: { master: "eno2" }, ipam: { dhcp: {} } };
  const own = { macvlan: {}, nodes: { w1: { master: "eno2" } } };
  const argsWith = (attachments: Record<string, MultusAttachmentArgs>): MultusAttachmentsArgs => ({
    install: false,
    crd: true,
    nodes: { w1: host.connection },
    attachments,
  });
  const daemonId = () => host.run("systemctl show --property MainPID --value podnet-dhcp");
  const files = () =>
    host.run("find /etc/cni /etc/systemd/system /usr/local/sbin /var/lib/podnet ! -type d 2>/dev/null | sort");
  let filesBefore: string;

  beforeAll(async () => {
    lab = await Lab.create();
    [host, cluster] = await Promise.all([lab.addHost("w1", { debian: 13 }), Cluster.create(lab)]);
    await cluster.addFakeNode("w1");
    cluster.startFakeKubelet();
    program = await MultusProgram.create(cluster);

    const server = await lab.addHost("server");
    const cable = await lab.cable("eno2", [host, server]);
    for (const nicName of ["eno3", "eno4"]) await cable.add(host, { nicName });
    await host.run("ip link set eno2 up; ip link add br0 up type bridge; ip link set eno4 master br0 up");
    await server.writeFile(
      "/etc/udhcpd.conf",
      "interface eno2\nstart 10.56.0.100\nend 10.56.0.109\nlease_file /run/leases\noption subnet 255.255.255.0\n",
    );
    await server.run("ip address add 10.56.0.1/24 dev eno2; ip link set eno2 up");
    server.spawn("exec busybox udhcpd -f -a 1");
    await host.writeFile("/etc/cni/net.d/10-primary.conflist", "{}");
    filesBefore = await files();
  });
  afterAll(async () => {
    await program.stack.dispose();
    await lab.dispose();
  });

  it("refuses a node on which Multus or an attachment could not work, before it changes and before any DaemonSet", async () => {
    await host.run("systemctl enable --quiet containerd; sysctl -qw net.ipv6.conf.default.disable_ipv6=1");
    const six = { bridge: { bridge: "br6", isGateway: true }, ipam: { hostLocal: { subnet: "fd00:57::/64" } } };
    const args = { ...argsWith({ six }), install: true, version: "4.3.0", distribution: "k3s" as const };
    const output = await program.with(args).upFailure({ args: ["--continue-on-error"] });
    expect(output).toMatch(/w1: containerd looks for CNI plugins in .*Set cniBinDir to \/usr\/lib\/cni,/);
    expect(output).toContain("Set cniConfigDir to /etc/cni/net.d,");
    expect(output).toContain("attachment six needs it. Set the sysctl net.ipv6.conf.default.disable_ipv6 to 0.");
    expect(await cluster.list("daemonset")).toEqual([]);
    await host.run("systemctl disable --quiet containerd; test ! -e /var/lib/rancher");
    expect(await files()).toBe(filesBefore);
    await program.stack.destroy();
  });

  it("names the node and everything that it lacks in one failure, and writes no configuration", async () => {
    const args = argsWith({
      absent: { macvlan: { master: "eno9" } },
      down: { macvlan: { master: "eno3" } },
      jumbo: { macvlan: { master: "eno2", mtu: 9000 } },
      port: { macvlan: { master: "eno4" } },
      tagged: { macvlan: { master: "eno2", vlanId: 30 } },
      uplink: { hostDevice: { device: "eth0" } },
      wide: { bridge: { bridge: "br0", portIsolation: true }, ipam: { hostLocal: { subnet: "10.57.0.0/24" } } },
      leased,
      own,
    });
    await host.run("mkdir -p /opt/cni/bin; cp /usr/lib/cni/bridge /opt/cni/bin");
    const provide = { plugins: false, dhcpDaemon: false, vlanLinks: false };
    const output = await program.with({ ...args, provide }).upFailure();
    for (const lack of [
      "absent needs the NIC eno9, and this node has only: br0 eno2 eno3 eno4 eth0.",
      "absent needs the CNI plugin macvlan in /opt/cni/bin",
      "down needs the NIC eno3, which is down",
      "jumbo needs an MTU of 9000, and eno2 has 1500",
      "port needs the NIC eno4, which is a port of br0",
      "tagged needs the link eno2.30 for VLAN 30 of eno2",
      "uplink would move eth0 into a pod",
      "wide has one hostLocal range for all nodes, but eno4 joins br0 to other nodes",
      "wide sets portIsolation, which the bridge plugin in /opt/cni/bin is too old to know",
      "leased needs the CNI DHCP daemon at /run/cni/dhcp.sock",
    ]) {
      expect(output).toContain(`w1: attachment ${lack}`);
    }
    expect(await files()).toBe(`${filesBefore}/var/lib/podnet/multus/owner\n`);
    expect(await cluster.list("net-attach-def")).toEqual([]);
  });

  it("links the plugins and runs the DHCP daemon, so that a pod gets a lease", async () => {
    await program.with(argsWith({ leased, own })).up();
    expect(await host.run("ls /opt/cni/bin | xargs")).toBe("bridge dhcp macvlan\n");
    const pod = await podWith(host, "first", leased);
    expect(pod.address).toMatch(/^10\.56\.0\.10\d$/);
    expect(await reaches(pod, "10.56.0.1")).toBe(true);
    expect(await host.run("systemctl show --property NeedDaemonReload --value podnet-dhcp")).toBe("no\n");
    expect(program.stack.stateText()).not.toContain("PRIVATE KEY");
    expect(await pendingReloads([host])).toEqual([]);
  });

  it("keeps the daemon running for another stack that needs it, and removes the rest", async () => {
    const before = await daemonId();
    const other = await MultusProgram.create(cluster, "other");
    await other.with(argsWith({ also: leased })).up();
    expect(await files()).toContain("own.conflist");
    await program.stack.destroy();
    await program.stack.dispose();
    program = other;
    expect(await daemonId()).toBe(before);
    expect(await files()).not.toContain("own.conflist");
  });

  it("has the daemon back after a reboot", async () => {
    await host.reboot();
    await host.run("ip link set eno2 up");
    await eventually(() => host.run("test -S /run/cni/dhcp.sock"));
    expect((await podWith(host, "second", leased)).address).toMatch(/^10\.56\.0\.10\d$/);
  });

  it("leaves the node as it was, but for the plugins that running pods need in order to stop", async () => {
    await program.stack.destroy();
    expect(await files()).toBe(filesBefore);
    expect(await host.run("systemctl show --property NeedDaemonReload --value ssh")).toBe("no\n");
    expect(await host.run("ps -eo args")).not.toContain("dhcp daemon");
    expect(await pendingReloads([host])).toEqual([]);
    expect(await host.run("ls /opt/cni/bin | xargs")).toBe("bridge dhcp macvlan\n");
  });
});
