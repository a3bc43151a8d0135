import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { needsCluster } from "../../support/cluster";
import { FlannelCluster, flannelFile } from "../../support/flannel";
import { type Pod, reaches, type Shell, sourceSeenBy } from "../../support/lab";
import type { LabMesh } from "../../support/mesh";
import { skipped } from "../../support/skip";

const leases = "/var/lib/cni/networks/cbr0";

/** Whether one datagram that fills flannel's MTU arrives, with no second try to learn the path from. */
async function largeDatagramPasses(from: Shell, to: Pod): Promise<boolean> {
  const server = to.spawn("socat -d -d -T5 -u UDP-RECVFROM:7000 - | wc -c");
  await server.waitFor(/receiving on/);
  await from.run(`head -c 1422 /dev/zero | socat -u - UDP:${to.address}:7000`);
  const hasArrived = await server.waitFor(/^1422$/m, { timeout: 10_000 }).then(
    () => true,
    () => false,
  );
  await server.stop();
  return hasArrived;
}

describe.skipIf(skipped("a take-over from flannel", ...needsCluster))("a dual-stack cluster on flannel's VXLAN", () => {
  let site: FlannelCluster;
  let mesh: LabMesh;
  /** It has the address that the mesh keeps for its probe. */
  let last: Pod;
  let asFlannelHadIt: string[][];

  const hostState = async () => {
    const rest = await site.onAll(
      `ip rule; ip -6 rule; cat /proc/sys/net/ipv4/conf/flannel.1/rp_filter; ip route show table all proto 107`,
    );
    return (await mesh.networks()).map((lines, host) => [
      ...lines.filter((line) => !line.includes("/var/lib/kubenet")),
      rest[host] ?? "",
    ]);
  };
  const dropUdp = (port: number, verb: "-I" | "-D") =>
    site.onAll(`for tool in iptables ip6tables; do $tool ${verb} INPUT -p udp --dport ${port} -j DROP; done`);
  const brokenPairs = async (seconds = 3) => [
    ...(await mesh.brokenPairs({ seconds })),
    ...(await mesh.brokenPairs({ seconds, family: 6 })),
  ];
  const mtuOf = async (pod: Shell) => /mtu (\d+)/.exec(await pod.run("ip link show eth0"))?.[1];

  beforeAll(async () => {
    site = await FlannelCluster.create(["a", "b", "c"], { dualStack: true });
    mesh = site.mesh;
    expect(await brokenPairs(10)).toEqual([]);
    await mesh.host("b").run(`printf 10.244.1.253 >${leases}/last_reserved_ip.0`);
    last = await mesh.host("b").startPod("pod-last");
    expect(last.address).toBe("10.244.1.254");
    asFlannelHadIt = await hostState();
  });
  afterAll(() => site.dispose());

  it("refuses a mesh without adopt, and names it", async () => {
    await site.import();
    mesh.args.adopt = false;
    expect(await mesh.configured.upFailure()).toMatch(
      /10-flannel.conflist sorts before.* take flannel over.* set adopt to true/,
    );
  });

  it("refuses args under which its pods could not stay, and a flannel of another kind", async () => {
    await site.import();
    Object.assign(mesh.args, {
      rollout: "steps",
      bridge: undefined,
      cniNetworkName: undefined,
      podCidrV6: undefined,
      tunnelCidrV6: undefined,
    });
    for (const [slice, node] of ["a", "b", "c"].entries())
      Object.assign(mesh.node(node), { podCidr: `10.244.${slice + 10}.0/24`, podCidrV6: undefined });
    await site.onAll(
      `ip link add flannel0 type bridge; sed -i 's/"portmap"/"calico", "dataDir": "other"/' ${flannelFile}`,
    );
    const output = await mesh.configured.upFailure();
    await site.onAll(`ip link del flannel0; cp /etc/kube-flannel/cni-conf.json ${flannelFile}`);
    expect(output).toContain("flannel has made flannel0, and only its back ends vxlan and host-gw can be taken over");
    expect(output).toContain("has the plugin calico, which the mesh would drop");
    expect(output).toContain("sets dataDir, so the mesh would not find flannel's files");
    expect(output).toContain('all hosts must leave flannel together. Set rollout to "atomic"');
    expect(output).toContain("its pods are on the bridge cni0. Set bridge to that");
    expect(output).toContain("under the name cbr0. Set cniNetworkName to that");
    expect(output).toMatch(/its pods are in 10\.244\.[0-2]\.0\/24\. Set this node's podCidr to that/);
    expect(output).toMatch(/its pods are in fd00:10:244(:[12])?::\/64\. Set this node's podCidrV6 to that/);
    expect(output).not.toContain("collides");
  });

  it("refuses a mesh that lacks one of its nodes", async () => {
    await site.import();
    mesh.drop("c");
    expect(await mesh.configured.upFailure()).toMatch(
      /a: flannel has a node with the pods 10.244.2.0\/24[^]*No host's network was changed/,
    );
  });

  it("loses no packet, and stays as it was, when the tunnels do not work", async () => {
    await site.import();
    await dropUdp(51820, "-I");
    let output = "";
    const losses = await mesh.lossesDuring(async () => (output = await mesh.configured.upFailure()));
    await dropUdp(51820, "-D");
    expect(output).toMatch(
      /a cannot reach b .*A firewall probably blocks UDP[^]*The change is rolled back: every host/,
    );
    expect(losses).toEqual([]);
    expect(await hostState()).toEqual(asFlannelHadIt);
    expect(await mtuOf(last)).toBe("1450");
  });

  it("moves to the tunnels with its pods running, and no packet lost", async () => {
    expect(await mesh.lossesDuring(() => mesh.up())).toEqual([]);
    await dropUdp(8472, "-I");
    expect(await brokenPairs()).toEqual([]);
    expect(await sourceSeenBy(last, await mesh.pod("a"))).toBe("10.244.0.2");
    expect(await reaches(mesh.host("c"), last.address)).toBe(true);
    expect(await site.onAll("ls /etc/cni/net.d")).toEqual(Array(3).fill("10-kubenet.conflist\n"));
    expect(await mesh.stack.podnet("status")).toMatchObject({ code: 0 });
  });

  it("passes large packets between old pods and new ones", async () => {
    const [near, far] = await Promise.all([mesh.host("b").startPod("pod-near"), mesh.host("a").startPod("pod-far")]);
    for (const fresh of [near, far]) {
      expect(await largeDatagramPasses(last, fresh)).toBe(true);
      expect(await largeDatagramPasses(fresh, last)).toBe(true);
    }
    await Promise.all([near.remove(), far.remove()]);
  });

  it("stays on the tunnels when flanneld starts again, or a host does", async () => {
    const a = mesh.host("a");
    await a.run(
      `systemctl restart flanneld; test -f ${flannelFile}; printf 10.244.0.253 >${leases}/last_reserved_ip.0`,
    );
    const byFlannel = await a.startPod("pod-late");
    expect(byFlannel.address).not.toBe("10.244.0.254");
    await a.run(`kubenet sync; test ! -f ${flannelFile}`);
    expect(await reaches(byFlannel, last.address)).toBe(true);
    expect(await mtuOf(byFlannel)).toBe("1420");
    await byFlannel.remove();

    await mesh.host("c").reboot();
    await mesh.discardPod("c");
    await mesh.host("c").run("systemctl start flanneld kubenet");
    expect(await brokenPairs(20)).toEqual([]);
    await Promise.all(["a", "b"].map((node) => mesh.host(node).run("iptables -D INPUT 1; ip6tables -D INPUT 1")));
  });

  it("keeps its routing rule and table when systemd-networkd reconfigures a link, and tells of a rule that is gone", async () => {
    const a = mesh.host("a");
    const steering = () => a.run("for family in -4 -6; do ip $family rule; ip $family route show table 5183; done");
    const before = await steering();
    await a.writeFile("/run/systemd/network/spare.network", "[Match]\nName=spare\n[Link]\nMTUBytes=1400\n");
    await a.run(`
      systemctl stop kubenet.timer kubenet.service
      ip link add spare type bridge
      systemctl start systemd-networkd
      until ip link show spare | grep -q 'mtu 1400'; do sleep 0.1; done
      ip rule add lookup 77
      networkctl reconfigure spare
      timeout 20 sh -c 'while ip rule | grep -q "lookup 77"; do sleep 0.1; done'
      systemctl stop systemd-networkd.socket systemd-networkd
      ip link del spare`);
    expect(await steering()).toBe(before);
    await a.run("ip rule del lookup 5183");
    expect((await mesh.status("a")).faults.join()).toContain("rule for table 5183 is missing");
    await a.run("kubenet sync; systemctl start kubenet.timer");
  });

  it("refuses a change that would bar the way back", async () => {
    Object.assign(mesh.args, { bridge: "other", cniNetworkName: "other" });
    for (const [slice, node] of ["a", "b", "c"].entries()) mesh.node(node).podCidr = `10.244.${slice + 10}.0/24`;
    const output = await mesh.configured.upFailure();
    await site.import();
    for (const setting of ["bridge", "cniNetworkName", String.raw`subnet 10\.244\.[0-2]\.0/24`])
      expect(output).toMatch(new RegExp(`${setting} cannot change while flannel shares the host`));
  });

  it("reaches a node that the mesh lacks through flannel, until it is added", async () => {
    const c = mesh.drop("c");
    await mesh.up();
    for (const family of [4, 6]) expect(await mesh.brokenPairs({ family, nodes: ["a", "b", "c"] })).toEqual([]);
    expect((await mesh.status("a")).faults.join()).toContain("only flannel reaches the pods in 10.244.2.0/24");
    mesh.args.adopt = false;
    expect(await mesh.configured.upFailure()).toContain("10.244.2.0/24. Add their node while adopt is set");

    mesh.args.adopt = true;
    mesh.args.nodes.c = c;
    await mesh.up();
    expect(await mesh.host("a").run("ip route get 10.244.2.9")).toContain("dev kube-wg0");
    expect((await mesh.status("a")).faults).toEqual([]);
  });

  it("goes back to flannel with old pods and new, when the mesh is destroyed", async () => {
    const fresh = await mesh.host("a").startPod("pod-fresh");
    await mesh.stack.destroy();
    expect(await brokenPairs()).toEqual([]);
    expect(await reaches(fresh, last.address, { size: 1450 })).toBe(true);

    // As containerd does, with the CNI file of now.
    await mesh.host("a").run(["/opt/cni/bin/flannel"], {
      stdin: JSON.stringify({ cniVersion: "0.3.1", name: "cbr0", type: "flannel" }),
      env: {
        CNI_COMMAND: "DEL",
        CNI_CONTAINERID: fresh.name,
        CNI_NETNS: fresh.netns,
        CNI_IFNAME: "eth0",
        CNI_PATH: "/opt/cni/bin",
      },
    });
    expect(await mesh.host("a").run(`ls ${leases} | grep ^10`)).toBe("10.244.0.2\n");
    expect(await hostState()).toEqual(asFlannelHadIt);
  });
});
