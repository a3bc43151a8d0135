import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Cable, eventually, type Host, type Machine, reaches, sourceSeenBy, startPing } from "../../support/lab";
import { connectExternalPeer, LabMesh, makeWireGuardKey } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("the mesh across real NAT", linuxRoot))("a cloud site, an office, a home and a laptop", () => {
  let mesh: LabMesh;
  let officeCable: Cable;
  let laptop: Host;
  let laptopKey: string;
  let printer: Machine;
  const pathOf = async (from: string, to: string) => (await mesh.status(from)).peers[to]?.path;
  const officePaths = () => Promise.all([pathOf("desk1", "desk2"), pathOf("desk2", "desk1")]);

  beforeAll(async () => {
    mesh = await LabMesh.create({ cloud1: 1, cloud2: 2 });
    const { lab } = mesh;
    const [office, home] = [await lab.addNat("office"), await lab.addNat("router")];
    for (const [name, index, behind] of [
      ["desk1", 11, office],
      ["desk2", 12, office],
      ["home", 21, home],
    ] as const) {
      mesh.enlist(await lab.addHost(name, { behind }), {
        index,
        behindNat: true,
        relay: index === 21 ? "cloud2" : "cloud1",
      });
    }
    laptop = await lab.addHost("laptop", { behind: home });
    const { privateKey, publicKey } = await makeWireGuardKey(laptop);
    laptopKey = privateKey;

    await lab.cable("vpc0", [mesh.host("cloud1"), mesh.host("cloud2")]);
    for (const number of [1, 2]) {
      await mesh.host(`cloud${number}`).run(`ip link set vpc0 up; ip address add 10.1.0.${number}/24 dev vpc0`);
      Object.assign(mesh.node(`cloud${number}`), { site: "cloud", siteEndpoint: `10.1.0.${number}` });
    }
    officeCable = await lab.cable("eno2", [mesh.host("desk1"), mesh.host("desk2")]);
    const lan = await lab.cable("lan0", [mesh.host("home")]);
    await mesh.host("home").run("ip link set lan0 up; ip address add 10.7.0.1/24 dev lan0");
    printer = await lab.addMachine("printer", { cable: lan, address: "10.7.0.9" });
    mesh.node("home").routes = ["10.7.0.0/24"];

    mesh.args.zones = {
      office: { transferCidr: "10.9.0.0/24", interfaces: { desk1: "eno2", desk2: "eno2" }, fallback: true },
    };
    mesh.args.externalPeers = { laptop: { index: 200, publicKey } };
    mesh.args.usePresharedKey = true;
    for (const host of mesh.hosts.values())
      await host.run("sysctl -qw net.ipv4.conf.all.rp_filter=1; iptables -P FORWARD DROP");
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("connects all pods, through the same relay both ways where neither end can be dialled", async () => {
    expect(await mesh.brokenPairs()).toEqual([]);
    expect([await pathOf("desk2", "home"), await pathOf("home", "desk2")]).toEqual(["relay cloud1", "relay cloud1"]);
    const client = await mesh.pod("home");
    expect(await sourceSeenBy(await mesh.pod("desk2"), client)).toBe(client.address);
  });

  it("tunnels over private endpoints inside a site, and over public ones to the rest", async () => {
    expect((await mesh.status("cloud1")).peers.cloud2).toMatchObject({
      path: "tunnel in site cloud",
      endpoint: "10.1.0.2:51820",
    });
    expect((await mesh.status("home")).peers.cloud2?.endpoint).toBe(`${mesh.host("cloud2").address}:51820`);
  });

  it("reaches a LAN that knows nothing of the mesh from every pod", async () => {
    for (const name of Object.keys(mesh.args.nodes))
      expect(await sourceSeenBy(printer, await mesh.pod(name))).toBe("10.7.0.1");
  });

  it("lets wg-quick on a laptop reach pods and the LAN", async () => {
    await connectExternalPeer(laptop, (await mesh.outputs()).externalPeers.laptop?.config ?? "", laptopKey);
    for (const name of Object.keys(mesh.args.nodes))
      expect(await sourceSeenBy(await mesh.pod(name), laptop)).toBe("172.18.0.200");
    expect(await reaches(laptop, printer.address, { size: 1420 })).toBe(true);
    expect((await mesh.status("cloud1")).peers.laptop?.state).toBe("up");
  });

  it("moves a zone's pair to its relay when one side loses carrier, and back", async () => {
    const bystander = await startPing(await mesh.pod("desk1"), (await mesh.pod("cloud1")).address);
    await officeCable.unplug(mesh.host("desk2"));
    await eventually(async () => expect(await officePaths()).toEqual(["relay cloud1", "relay cloud1"]));
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await mesh.status("desk1")).toMatchObject({ healthy: true, peers: { desk2: { state: "fallen-back" } } });

    await officeCable.replug(mesh.host("desk2"));
    await eventually(async () => expect(await officePaths()).toEqual(["zone office", "zone office"]));
    expect(await mesh.host("desk1").run("ip route get 172.18.12.2")).toContain("dev eno2");
    expect(await bystander.stop()).toMatchObject({ lost: 0 });
  });

  it("turns on IPv6 and revokes the laptop with no IPv4 packet lost, and keeps an advertised default route", async () => {
    const cloud2 = mesh.host("cloud2");
    await cloud2.run("ip -6 route del default");
    await mesh.lab.run(["python3", "-c", advertiseRouter]);
    await eventually(async () => expect(await cloud2.run("ip -6 route show default")).toContain("proto ra"));
    const pairs = [
      ["home", "cloud2"],
      ["home", "desk1"],
      ["desk1", "desk2"],
    ] as const;
    const pings = await Promise.all(
      pairs.map(async ([from, to]) =>
        startPing(await mesh.pod(from), (await mesh.pod(to)).address, { intervalMs: 50 }),
      ),
    );

    Object.assign(mesh.args, { podCidrV6: "fd00:18::/48", externalPeers: undefined });
    await mesh.up();
    for (const ping of pings) expect(await ping.stop()).toMatchObject({ lost: 0 });
    expect(await cloud2.run("ip -6 route show default")).toContain("proto ra");
    const lateNic = "ip tuntap add late0 mode tap; kubenet sync >/dev/null; sysctl -n net.ipv6.conf.late0.accept_ra";
    expect(await cloud2.run(lateNic)).toBe("2\n");
    expect(await reaches(laptop, (await mesh.pod("cloud1")).address, { seconds: 1 })).toBe(false);

    for (const name of Object.keys(mesh.args.nodes)) await mesh.discardPod(name);
    expect(await mesh.brokenPairs({ family: 6, seconds: 10 })).toEqual([]);
    const client = await mesh.pod("desk1");
    expect(client.address6).toBe("fd00:18:0:b::2");
    expect(await sourceSeenBy(await mesh.pod("home"), client, (await mesh.pod("home")).address6)).toBe(client.address6);
    expect(await mesh.host("desk1").run("ip route get fd00:18:0:c::2")).toContain("dev eno2");
  });

  it("finds the nodes behind NAT again after its own reboot", async () => {
    const cloud2 = mesh.host("cloud2");
    await cloud2.run("kubenet sync");
    await cloud2.reboot();
    await eventually(() =>
      cloud2.run("wg show kube-wg0 endpoints | grep -c none | grep -x 0; test -e /run/kubenet/lock"),
    );
    expect(await reaches(cloud2, "172.18.21.1", { seconds: 20 })).toBe(true);
    await cloud2.run("ip link set vpc0 up; ip address add 10.1.0.2/24 dev vpc0");
  });

  it("reaches a node behind NAT again after that node's reboot, with no pod there calling first", async () => {
    await mesh.host("desk2").reboot();
    expect(await reaches(await mesh.pod("cloud1"), "172.18.12.254", { seconds: 60 })).toBe(true);
  });

  it("refuses a route that would swallow another host's network or the SSH path, and leaves that host alone", async () => {
    await mesh.host("desk1").run("ip address add 10.8.0.1/24 dev eth0");
    mesh.node("home").routes = ["10.7.0.0/24", "10.8.0.0/16", "192.0.2.254/32"];
    mesh.args.verify = false;
    const output = await mesh.configured.upFailure({ args: ["--continue-on-error"] });
    expect(output).toContain("desk1: the route 10.8.0.0/16 would swallow this host's network 10.8.0.0/24 on eth0");
    expect(output).toContain("desk2: the route 192.0.2.254/32 would swallow the SSH path from 192.0.2.254");
    expect(await mesh.host("desk2").run("ip route")).not.toContain("10.8.0.0");
  });
});

/** One router advertisement on the lab's switch, good for half an hour. */
const advertiseRouter = `
import socket, struct, subprocess
nic = subprocess.check_output("ip -o address show to 192.0.2.254", shell=True).split()[1].decode()
s = socket.socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
s.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
s.sendto(struct.pack("!BBHBBHII", 134, 0, 0, 64, 0, 1800, 0, 0), ("ff02::1", 0, 0, socket.if_nametoindex(nic)))
`;
