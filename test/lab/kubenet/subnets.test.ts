import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Host, type Machine, reaches, sourceSeenBy } from "../../support/lab";
import { connectExternalPeer, LabMesh, makeWireGuardKey } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("subnets that the args name", linuxRoot))("a mesh that follows Kubernetes' subnets", () => {
  let mesh: LabMesh;
  let laptop: Host;
  let laptopKey: string;
  let printer: Machine;

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 });
    const { lab } = mesh;
    await lab.cable("eno2", [mesh.host("a"), mesh.host("b")]);
    const lan = await lab.cable("lan0", [mesh.host("b")]);
    await mesh.host("b").run("ip link set lan0 up; ip address add 10.7.0.1/24 dev lan0");
    printer = await lab.addMachine("printer", { cable: lan, address: "10.7.0.9" });
    laptop = await lab.addHost("laptop");
    const { privateKey, publicKey } = await makeWireGuardKey(laptop);
    laptopKey = privateKey;

    Object.assign(mesh.args, {
      podCidr: "10.244.0.0/16",
      podCidrV6: "fd00:18::/56",
      tunnelCidr: "172.19.0.0/24",
      tunnelCidrV6: "fd00:19::/112",
      rollout: "atomic",
      zones: { rack: { transferCidr: "10.9.0.0/24", interfaces: { a: "eno2", b: "eno2" } } },
      externalPeers: { laptop: { index: 200, publicKey } },
    });
    Object.assign(mesh.node("a"), { podCidr: "10.244.0.0/23", podCidrV6: "fd00:18::/64" });
    Object.assign(mesh.node("b"), { podCidr: "10.244.9.64/26", routes: ["10.7.0.0/24"] });
    for (const host of mesh.hosts.values())
      await host.run("sysctl -qw net.ipv4.conf.all.rp_filter=1; iptables -P FORWARD DROP; ip6tables -P FORWARD DROP");
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("gives pods addresses from those subnets, slice 0 among them, and connects them in both families", async () => {
    const pods = await Promise.all(["a", "b", "c"].map((name) => mesh.pod(name)));
    expect(pods.map(({ address, address6 }) => `${address} ${address6}`)).toEqual([
      "10.244.0.2 fd00:18::2",
      "10.244.9.66 fd00:18:0:2::2",
      "10.244.3.2 fd00:18:0:3::2",
    ]);
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await mesh.brokenPairs({ family: 6, seconds: 10 })).toEqual([]);
    for (const host of mesh.hosts.values()) expect(await host.run("kubenet sync")).toBe("");
  });

  it.each([
    ["zone", "b", 2],
    ["tunnel", "c", 3],
  ])("keeps the source between pods and tunnel addresses, across a %s", async (_, name, index) => {
    const [pod, host] = [await mesh.pod("a"), mesh.host(name)];
    expect(await sourceSeenBy(pod, host)).toBe(`172.19.0.${index}`);
    expect(await sourceSeenBy(pod, host, pod.address6)).toBe(`fd00:19::${index}`);
    expect(await sourceSeenBy(host, pod, `172.19.0.${index}`)).toBe(pod.address);
    expect(await sourceSeenBy(host, pod, `fd00:19::${index}`)).toBe(pod.address6);
  });

  it("lets an external peer reach pods, tunnel addresses and a LAN", async () => {
    await connectExternalPeer(laptop, (await mesh.outputs()).externalPeers.laptop?.config ?? "", laptopKey);
    expect(await sourceSeenBy(await mesh.pod("b"), laptop)).toBe("172.19.0.200");
    expect(await reaches(laptop, "172.19.0.3")).toBe(true);
    expect(await sourceSeenBy(printer, laptop)).toBe("10.7.0.1");
  });

  it("refuses a tunnel network that a host uses", async () => {
    mesh.args.tunnelCidr = "172.20.0.0/24";
    await mesh.host("c").run("ip address add 172.20.0.77/16 dev eth0");
    expect(await mesh.configured.upFailure()).toContain(
      "its network 172.20.0.0/16 on eth0 collides with 172.20.0.0/24",
    );
    await mesh.host("c").run("ip address del 172.20.0.77/16 dev eth0");
  });

  it("moves the tunnel network under running pods, and leaves nothing of the old one", async () => {
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await sourceSeenBy(await mesh.pod("a"), mesh.host("b"))).toBe("172.20.0.2");
    expect((await mesh.networks()).flat().filter((line) => line.includes("172.19."))).toEqual([]);
  });
});
