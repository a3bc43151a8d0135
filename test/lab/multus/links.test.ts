// Nodes without SSH that lack one thing after another, and then run ovs, its mirrors and ptp under real kubelets.
import { existsSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { MultusAttachmentArgs, MultusAttachmentsArgs } from "../../../packages/multus";
import { Cluster, needsCluster } from "../../support/cluster";
import { eventually, type Host, Lab, reaches } from "../../support/lab";
import { addImage, goToBuild, labImages, linkOf, MultusProgram, type Pods } from "../../support/multus";
import { installOvsPlugins, startOpenVswitch } from "../../support/open-vswitch";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("more links", ...needsCluster, goToBuild))("nodes without SSH", () => {
  let lab: Lab, cluster: Cluster, program: MultusProgram;
  let a: Host, b: Host;

  const attachments: Record<string, MultusAttachmentArgs> = {
    blue: { ovs: { bridge: "br-lan", vlan: 30, mtu: 1400 }, ipam: { static: {} } },
    red: { ovs: { bridge: "br-lan", vlan: 31 }, ipam: { static: {} } },
    routed: {
      ptp: { ipMasq: true, mtu: 1300 },
      ipam: { hostLocal: { subnet: "10.59.0.0/24" }, routes: [{ dst: "192.0.2.0/24" }] },
    },
  };
  const args: MultusAttachmentsArgs = { version: "4.3.0", images: labImages, attachments };
  /** A fifth of it is how long a node may take to get what a DaemonSet brings. */
  const soon = { timeoutSeconds: 40 };

  const addPrimary = (host: Host, subnet: string) =>
    host.writeFile(
      "/etc/cni/net.d/10-primary.conf",
      JSON.stringify({ cniVersion: "0.4.0", name: "primary", type: "bridge", ipam: { type: "host-local", subnet } }),
    );
  const daemonSets = async () => (await cluster.list("daemonset")).map(({ metadata }) => metadata.name);

  /** The problems that an `up` ends with. */
  async function causesOf(given: MultusAttachmentsArgs, own = program): Promise<string[]> {
    const output = await own.with(given).upFailure();
    expect(output).not.toMatch(/timed out|SKIPPED/i);
    return [...new Set(output.match(/(?<=- verify: ).*/g))];
  }

  beforeAll(async () => {
    lab = await Lab.create();
    [a, b, cluster] = await Promise.all([lab.addHost("a"), lab.addHost("b"), Cluster.create(lab)]);
    await lab.cable("eno2", [a, b]);
    await Promise.all([cluster.join(a), cluster.join(b), startOpenVswitch(a), installOvsPlugins(a)]);
    await addImage(cluster, "multus-cni:v4.3.0");
    program = await MultusProgram.create(cluster);
  });
  afterAll(async () => {
    await program.stack.dispose();
    await lab.dispose();
  });

  it("end the up before Multus is installed if one has no primary network", async () => {
    await addPrimary(a, "10.1.1.0/24");
    expect(await causesOf({ ...args, ...soon })).toEqual([
      expect.stringMatching(/^on b, \/etc\/cni\/net.d has no primary network/),
    ]);
    expect(await daemonSets()).toEqual([]);
  });

  it("end it with every NIC, module, bridge and plugin that they lack", async () => {
    await addPrimary(b, "10.1.2.0/24");
    await a.run("mkdir -p /lib/modules/$(uname -r); echo kernel/macvlan.ko: >/lib/modules/$(uname -r)/modules.dep");
    await b.run("mv /opt/cni/bin/ptp /root");
    const more = {
      lan: { macvlan: { master: "eno9" } },
      pair: { bond: { mode: "broadcast" as const, links: ["eth0", "eno2"] } },
    };
    const causes = await causesOf({ ...args, attachments: { ...attachments, ...more } });
    for (const cause of [
      "on a and b, attachment blue needs the Open vSwitch bridge br-lan",
      "on b, attachment blue needs the database of Open vSwitch",
      "attachment lan needs the NIC eno9",
      "on a and b, attachment pair would move eth0 into a pod",
      "on b, attachment routed needs the CNI plugin ptp",
    ])
      expect(causes).toContainEqual(expect.stringContaining(cause));
    // A lab's hosts share this machine's kernel, which may have the driver.
    const hasBonding = existsSync("/sys/module/bonding");
    expect(causes.filter((cause) => cause.includes("module"))).toEqual(
      hasBonding ? [] : [expect.stringContaining("on a, attachment pair needs the module bonding")],
    );
    expect(await daemonSets()).toEqual(["multus"]);
  });

  it("end it with a plugin that no DaemonSet has brought in time", async () => {
    await b.run("mv /root/ptp /opt/cni/bin");
    await startOpenVswitch(b);
    const addBridge = "ovs-vsctl add-br br-lan -- set bridge br-lan datapath_type=netdev -- add-port br-lan eno2";
    for (const host of [a, b]) await host.run(`${addBridge}; ip link set eno2 up`);
    expect(await causesOf({ ...args, ...soon })).toEqual([
      expect.stringContaining("on b, attachment blue needs the CNI plugin ovs in /opt/cni/bin. Install it"),
    ]);
    expect(await cluster.list("network-attachment-definitions")).toEqual([]);
  });

  describe("once they have it all", () => {
    const mac = "02:00:00:00:30:02";
    const pods: Pods = {
      one: { node: "a", networks: [{ name: "blue", ips: ["10.30.0.1/24"] }, { name: "routed" }] },
      two: { node: "b", networks: [{ name: "blue", ips: ["10.30.0.2/24"], mac }] },
      watched: { node: "a", networks: [{ name: "watched", ips: ["10.30.0.4/24"] }] },
      watcher: { node: "a", networks: [{ name: "watcher" }] },
      other: { node: "b", networks: [{ name: "red", ips: ["10.30.0.3/24"] }] },
    };

    const mirrored: Record<string, MultusAttachmentArgs> = {
      watched: { ...attachments.blue, sbr: {}, ovsMirrorProducer: { mirrors: [{ name: "sent", ingress: true }] } },
      watcher: { ovs: { bridge: "br-lan" }, ovsMirrorConsumer: { mirrors: [{ name: "sent" }] } },
    };

    beforeAll(async () => {
      await installOvsPlugins(b);
      await program.with({ ...args, attachments: { ...attachments, ...mirrored } }, pods).up();
    });

    it("join pods over a VLAN of Open vSwitch, and keep another VLAN apart", async () => {
      const [one, two] = await Promise.all([cluster.pod("one"), cluster.pod("two")]);
      expect(await linkOf(two, "net1")).toMatchObject({ address: mac, mtu: 1400 });
      expect(await reaches(one, "10.30.0.2", { source: "net1", seconds: 10 })).toBe(true);
      expect(await reaches(one, "10.30.0.3", { source: "net1" })).toBe(false);
    });

    it("copy what one pod sends, and not its answers, to a mirror's consumer", async () => {
      const [watched, watcher] = await Promise.all([cluster.pod("watched"), cluster.pod("watcher")]);
      const bytes = async () => {
        const [from, to] = await Promise.all([linkOf(watched, "net1"), linkOf(watcher, "net1")]);
        return { sent: from.stats64.tx.bytes, copied: to.stats64.rx.bytes };
      };
      const before = await bytes();
      expect(await reaches(watched, "10.30.0.2", { source: "10.30.0.4", size: 1400, seconds: 10 })).toBe(true);
      await eventually(async () => {
        const { sent, copied } = await bytes();
        // With the answers, it would be twice as much.
        expect(Math.round((copied - before.copied) / (sent - before.sent))).toBe(1);
      });
    });

    it("route and masquerade for a pod on ptp", async () => {
      const one = await cluster.pod("one");
      expect(await linkOf(one, "net2")).toMatchObject({ mtu: 1300 });
      expect(await reaches(one, lab.address, { source: "net2" })).toBe(true);
    });

    it("end the up of a component that only adds attachments, where another file has displaced Multus's", async () => {
      const guest = await MultusProgram.create(cluster, "guest");
      onTestFinished(() => guest.stack.dispose());
      await b.run("cp /etc/cni/net.d/10-primary.conf /etc/cni/net.d/00-first.conf");
      const own = { install: false, images: labImages, attachments: { plain: { bridge: { bridge: "br1" } } } };
      expect(await causesOf({ ...own, ...soon }, guest)).toEqual([
        expect.stringContaining("on b, pods use /etc/cni/net.d/00-first.conf, which is not Multus"),
      ]);
      await eventually(async () => {
        const left = await cluster.list("pod", { namespace: "kube-system" });
        expect(left.filter(({ metadata }) => metadata.name.startsWith("multus-needs"))).toEqual([]);
      });
    });
  });
});
