import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { needsCluster } from "../../support/cluster";
import { FlannelCluster } from "../../support/flannel";
import type { LabMesh } from "../../support/mesh";
import { holdAt } from "../../support/rollout";
import { skipped } from "../../support/skip";

describe.skipIf(skipped("flannel's host-gw", ...needsCluster))("a cluster on host-gw with nftables, and a zone", () => {
  let site: FlannelCluster;
  let mesh: LabMesh;
  const wayToB = () => mesh.host("a").run("ip route get 10.244.1.9");
  const flannelState = () =>
    site.onAll("ip route; ip rule; ls /etc/cni/net.d; cat /proc/sys/net/ipv4/conf/eth0/rp_filter");

  beforeAll(async () => {
    site = await FlannelCluster.create(["a", "b"], { backend: "host-gw", nftables: true });
    mesh = site.mesh;
    await mesh.lab.cable("eno2", site.hosts);
    expect(await mesh.brokenPairs({ seconds: 10 })).toEqual([]);
    await site.import();
    mesh.args.zones = { rack: { transferCidr: "10.244.255.0/24", interfaces: { a: "eno2", b: "eno2" } } };
  });
  afterAll(() => site.dispose());

  it("is back on flannel after a power cut in the middle of the take-over", async () => {
    const before = await flannelState();
    const hold = await holdAt(mesh.host("b"), "verify");
    const failure = mesh.configured.upFailure();
    await hold.reached();
    await mesh.host("b").reboot();
    await hold.release();
    await failure;
    await mesh.discardPod("b");
    await mesh.host("b").run("systemctl start flanneld; while [ -d /var/lib/kubenet/trial ]; do sleep 0.2; done");
    expect(await mesh.brokenPairs({ seconds: 10 })).toEqual([]);
    expect(await flannelState()).toEqual(before);
  });

  it("moves to the zone with no packet lost, and fits a pod whose namespace has no name, as under Docker", async () => {
    const a = mesh.host("a");
    const pod = await a.startPod("pod-docker");
    const process = pod.spawn("echo $$; exec sleep 600");
    await process.waitFor(/\d\n/);
    await a.run(["ip", "netns", "del", pod.name]);

    expect(await mesh.lossesDuring(() => mesh.up())).toEqual([]);
    expect(await wayToB()).toContain("via 10.244.255.2 dev eno2");
    expect(await a.run(`nsenter -t ${process.output().trim()} -n ip link show eth0`)).toContain("mtu 1420");
    await process.stop();
  });

  it("loses flannel's routes and table when adopt is removed, under either rollout", async () => {
    await site.stopFlannel();
    Object.assign(mesh.args, { adopt: false, rollout: "steps" });
    expect(await mesh.lossesDuring(() => mesh.up())).toEqual([]);
    expect(await wayToB()).toContain("via 10.244.255.2 dev eno2 src");
    expect((await site.onAll("ip route show dev eth0; ip rule; nft list tables")).join()).not.toMatch(
      /10\.244|5183|flannel/,
    );
    expect(await site.onAll("cat /proc/sys/net/ipv4/conf/eth0/rp_filter")).toEqual(["1\n", "1\n"]);
  });

  it("can still go back: with adopt set again, flannel comes in beside the mesh, and stays when that goes", async () => {
    Object.assign(mesh.args, { adopt: true, rollout: "atomic" });
    await mesh.up();
    // b is destroyed before it has noticed flannel.
    await mesh.host("b").run("systemctl stop kubenet.timer");
    await site.startFlannel();
    await mesh.host("a").run("kubenet sync");
    expect(await wayToB()).toContain("dev eno2");
    await mesh.stack.destroy();
    expect(await wayToB()).toContain(`via ${mesh.host("b").address} dev eth0`);
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await site.onAll("ls /etc/cni/net.d")).toEqual(Array(2).fill("10-flannel.conflist\n"));
  });
});
