// What needs 802.1Q or ipvlan in the kernel.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { MultusAttachmentArgs } from "../../../packages/multus";
import { Cluster, needsCluster } from "../../support/cluster";
import { eventually, type Host, Lab, reaches } from "../../support/lab";
import { goToBuild, installCurrentPlugins, linkOf, MultusProgram, podWith } from "../../support/multus";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("ipvlan and VLANs", ...needsCluster, goToBuild))("a node on Debian's kernel", () => {
  let lab: Lab, vm: Host, program: MultusProgram;

  const at = (address: string) => ({ static: { addresses: [{ address: `${address}/24` }] } });
  const tagged = { macvlan: { master: "eno2", vlanId: 30 }, ipam: at("10.30.0.5") };
  const up = (attachments: Record<string, MultusAttachmentArgs>) =>
    program.with({ install: false, crd: true, nodes: { vm: vm.connection }, attachments });

  /** The pod's link, once it has reached the router of its subnet. */
  async function linkThatWorks(attachment: MultusAttachmentArgs) {
    const pod = await podWith(vm, "net", attachment);
    try {
      expect(await reaches(pod, pod.address.replace(/\d+$/, "1"), { seconds: 20 })).toBe(true);
      return (await linkOf(pod, "eth0")).linkinfo;
    } finally {
      await pod.remove();
    }
  }

  // The router is on the far end of the cable, inside the same kernel: only that one can read tags.
  const startRouter = () =>
    vm.run(`
      ip netns add router
      ip link set far0 netns router
      ip -n router link set far0 up
      ip -n router address add 10.1.0.1/24 dev far0
      for id in 30 31 32; do
        ip -n router link add link far0 name v$id up type vlan id $id
        ip -n router address add 10.$id.0.1/24 dev v$id
      done`);

  beforeAll(async () => {
    lab = await Lab.create();
    let cluster: Cluster;
    [vm, cluster] = await Promise.all([lab.addVirtualMachine("vm"), Cluster.create(lab)]);
    await (await lab.cable("eno2", [vm])).add(vm, { nicName: "far0" });
    await startRouter();
    await cluster.addFakeNode("vm");
    cluster.startFakeKubelet();
    program = await MultusProgram.create(cluster);
  });
  afterAll(async () => {
    await program.stack.dispose();
    await lab.dispose();
  });

  it("gets the VLAN links behind macvlan and ipvlan, and their pods' frames are tagged", async () => {
    const shared = { ipvlan: { master: "eno2", vlanId: 31 }, ipam: at("10.31.0.5") };
    await up({ tagged, shared }).up();
    expect(await linkThatWorks(tagged)).toMatchObject({ info_kind: "macvlan" });
    expect(await linkThatWorks(shared)).toMatchObject({ info_kind: "ipvlan" });
    expect((await linkOf(vm, "eno2.30")).addr_info).toEqual([]);
  });

  it("runs the vlan plugin", async () => {
    const own = { vlan: { master: "eno2", vlanId: 32, mtu: 1400 }, ipam: at("10.32.0.5") };
    expect(await linkThatWorks(own)).toMatchObject({ info_kind: "vlan", info_data: { id: 32 } });
  });

  it.each(["l2", "l3", "l3s"] as const)("runs ipvlan in mode %s", async (mode) => {
    // In the routed modes nothing answers ARP for the pod, and the node's own routes carry its packets.
    const { address } = await linkOf(vm, "eno2");
    await vm.run(
      `ip route replace 10.1.0.0/24 dev eno2; ip -n router neighbour replace 10.1.0.5 lladdr ${address} dev far0`,
    );
    const attachment = { ipvlan: { master: "eno2", mode }, ipam: at("10.1.0.5") };
    expect(await linkThatWorks(attachment)).toMatchObject({ info_kind: "ipvlan", info_data: { mode } });
  });

  it("removes a link that no attachment needs any more, and keeps one that the node made itself", async () => {
    await vm.run("ip link add link eno2 name eno2.32 up type vlan id 32");
    await up({ tagged, theirs: { macvlan: { master: "eno2", vlanId: 32 } } }).up();
    await up({ tagged }).up();
    expect(await vm.run("ls /sys/class/net | grep eno2 | xargs")).toBe("eno2 eno2.30 eno2.32\n");
  });

  it("has the link back after a reboot", async () => {
    await vm.reboot();
    await eventually(async () => expect((await linkOf(vm, "eno2.30")).flags).toContain("UP"), { timeout: 120_000 });
    await startRouter();
    expect(await linkThatWorks(tagged)).toMatchObject({ info_kind: "macvlan" });
  });

  it("has no link, unit or program left after destroy", async () => {
    await program.stack.destroy();
    expect(
      await vm.run("ls -R /sys/class/net /etc/systemd/system /usr/local/sbin /var/lib | grep -E 'eno2\\.|podnet' || :"),
    ).toBe("");
  });

  it("keeps its program in /opt/bin where /usr is read-only", async () => {
    await vm.run("mount --bind -o ro /usr /usr");
    await up({ tagged }).up();
    expect(await vm.run("systemctl cat podnet-vlan-eno2.30")).toContain("ExecStart=/opt/bin/podnet-vlan ");
    expect(await linkThatWorks(tagged)).toMatchObject({ info_kind: "macvlan" });
    await program.stack.destroy();
    expect(await vm.run("umount --lazy /usr; ls -A /opt/bin")).toBe("");
  });

  it("names the package of a module that the kernel lacks", async () => {
    await vm.run("modprobe -r ipvlan; find /lib/modules/ -name 'ipv[lt]a[np].ko*' -delete; depmod");
    const output = await up({ shared: { ipvlan: { master: "eno2" }, ipam: at("10.1.0.5") } }).upFailure();
    expect(output).toMatch(
      /vm: the kernel \S+ has no ipvlan module, which attachment shared needs.*Install linux-image-/,
    );
  });

  it("gives a bridge's port its VLANs, and moves a NIC in by its PCI address", async () => {
    await vm.run("rm -r /opt/cni/bin");
    await installCurrentPlugins(vm);
    await podWith(vm, "access", { bridge: { bridge: "br1", vlan: 30, preserveDefaultVlan: false } });
    await podWith(vm, "trunk", { bridge: { bridge: "br1", vlanTrunk: [{ id: 7 }, { minID: 40, maxID: 42 }] } });
    expect(await vm.run("bridge -compressvlans vlan")).toMatch(/veth\w+ +30 PVID[^]*\s7\s+40-42/);

    const [kernelpath = "", pciBusID] =
      /^.*\/([\d:.a-f]{12})\/virtio\d+/.exec(await vm.run("readlink -f /sys/class/net/eno2")) ?? [];
    for (const hostDevice of [{ pciBusID }, { kernelpath }]) {
      await vm.run("ip -n router neighbour flush all");
      await linkThatWorks({ hostDevice, ipam: at("10.1.0.5") });
    }
  });
});
