import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually, type Host, sourceSeenBy } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("relays that stand by", linuxRoot))("two nodes behind NAT, with two relays", () => {
  let mesh: LabMesh;
  let first: Host;
  const pair = [["home", "shop"]] as const;
  const paths = async () => [
    (await mesh.status("home")).peers.shop?.path,
    (await mesh.status("shop")).peers.home?.path,
  ];

  async function expectPairOn(relay: string): Promise<void> {
    await eventually(async () => expect(await mesh.brokenPairs({ nodes: ["home", "shop"], seconds: 1 })).toEqual([]));
    await eventually(async () => expect(await paths()).toEqual([`relay ${relay}`, `relay ${relay}`]));
  }

  /** In place of a wait for the timers. */
  const sync = (...names: string[]) => Promise.all(names.map((name) => mesh.host(name).run("kubenet sync")));

  beforeAll(async () => {
    mesh = await LabMesh.create({ first: 1, second: 2 });
    first = mesh.host("first");
    // The lower index's list holds for the pair.
    for (const [name, index, debian, relay] of [
      ["home", 11, 12, "first"],
      ["shop", 56, 13, "second"],
    ] as const) {
      const behind = await mesh.lab.addNat(`${name}-nat`);
      mesh.enlist(await mesh.lab.addHost(name, { behind, debian }), { index, behindNat: true, relay });
    }
    // So that one hop of the standby path is no tunnel.
    await mesh.lab.cable("eno2", [mesh.host("second"), mesh.host("shop")]);
    mesh.args.zones = { mall: { transferCidr: "10.9.0.0/24", interfaces: { second: "eno2", shop: "eno2" } } };
    mesh.args.rollout = "atomic";
    for (const host of mesh.hosts.values())
      await host.run("sysctl -qw net.ipv4.conf.all.rp_filter=1; iptables -P FORWARD DROP");
    await mesh.up();
    Object.assign(mesh.node("home"), { relay: undefined, relays: ["first", "second"] });
  });
  afterAll(() => mesh.dispose());

  it("refuses a standby that passes nothing on between the two", async () => {
    const second = mesh.host("second");
    await second.run("iptables -I FORWARD -i kube-wg0 -o eno2 -j DROP");
    expect(await mesh.configured.upFailure()).toContain(
      "home cannot reach shop through second, which is one of their relays: second answers, but passes nothing on",
    );
    await second.run("iptables -D FORWARD 1");
  });

  it("gets a standby with no packet lost, and then has nothing to repair", async () => {
    expect(await mesh.lossesDuring(() => mesh.up(), pair)).toEqual([]);
    expect(await mesh.status("home")).toMatchObject({ healthy: true, peers: { shop: { state: "up" } } });
    await expectPairOn("first");
    expect((await sync(...mesh.hosts.keys())).join("")).toBe("");
  });

  it("moves to the standby by itself when the relay dies, and back when it returns", async () => {
    await first.stop();
    await expectPairOn("second");
    expect(await mesh.status("shop")).toMatchObject({
      faults: ["the relay first passes nothing on to home"],
      peers: { home: { state: "fallen-back" } },
    });
    const client = await mesh.pod("home");
    expect(await sourceSeenBy(await mesh.pod("shop"), client)).toBe(client.address);

    await first.start();
    await mesh.discardPod("first");
    await expectPairOn("first");
  });

  it.each(["home", "shop"])("agrees on the standby when only %s has lost the relay", async (name) => {
    const rule = `OUTPUT -d ${first.address} -p udp -j DROP`;
    await mesh.host(name).run(`iptables -A ${rule}`);
    await sync("home", "shop");
    await expectPairOn("second");

    // The way back must not wait for either timer, since the pair is cut while one end has moved and the other has not.
    for (const end of pair[0]) await mesh.host(end).run("systemctl stop kubenet.timer");
    await mesh.host(name).run(`iptables -D ${rule}`);
    await expectPairOn("first");
    for (const end of pair[0]) {
      await eventually(async () =>
        expect(await mesh.host(end).run("systemctl list-units")).not.toContain("kubenet-relays"),
      );
      await mesh.host(end).run("systemctl start kubenet.timer");
    }
  });

  it("takes a relay that answers, but has lost its rules, for dead", async () => {
    await first.run("systemctl stop kubenet.timer kubenet.service; iptables -t nat -F; iptables -F FORWARD");
    await sync("home", "shop");
    await expectPairOn("second");
    await first.run("kubenet sync; systemctl start kubenet.timer");
    await expectPairOn("first");
  });

  // kube-proxy drops what connection tracking finds invalid, and a relay has missed all that went through the other one.
  it("keeps a TCP connection going when the pair returns to a relay that remembers it", async () => {
    await first.run("iptables -I FORWARD -m conntrack --ctstate INVALID -j DROP");
    const [server, client] = [await mesh.pod("shop"), await mesh.pod("home")];
    const linePerMegabyte = "SYSTEM:while head -c 1M /dev/zero && echo; do sleep 0.05; done";
    const sender = server.spawn(["socat", "-d", "-d", "TCP-LISTEN:7000", linePerMegabyte]);
    await sender.waitFor(/listening on/);
    const receiver = client.spawn(`socat -u TCP:${server.address}:7000 - | stdbuf -o0 tr -d '\\0'`);
    const receive = async (megabytes: number) => {
      const goal = receiver.output().length + megabytes;
      await eventually(() => receiver.output().length >= goal);
    };

    await receive(1);
    await mesh.host("home").run(`iptables -A OUTPUT -d ${first.address} -p udp -j DROP`);
    await sync("home", "shop");
    await receive(20);
    await mesh.host("home").run("iptables -F OUTPUT");
    await expectPairOn("first");
    await receive(20);
    await Promise.all([sender.stop(), receiver.stop()]);
  });

  it("is unhealthy while the standby is dead, and stays on the relay that works", async () => {
    await mesh.host("shop").run("iptables -I INPUT -i eno2 -j DROP; iptables -I FORWARD -i eno2 -j DROP");
    expect(await mesh.lossesDuring(() => sync("home", "shop"), pair)).toEqual([]);
    expect(await mesh.status("home")).toMatchObject({
      healthy: false,
      faults: ["the relay second passes nothing on to shop"],
      peers: { shop: { state: "up", path: "relay first" }, second: { state: "up" } },
    });
    await mesh.host("shop").run("iptables -D INPUT 1; iptables -D FORWARD 1");
  });

  it("finds the standby at boot, and deploys around a dead relay that is marked offline", async () => {
    await first.stop();
    await mesh.discardPod("home");
    await mesh.host("home").reboot();
    await sync("shop");
    await expectPairOn("second");

    mesh.node("first").offline = true;
    expect(await mesh.lossesDuring(() => mesh.up(), pair)).toEqual([]);
    expect(await mesh.status("home")).toMatchObject({ healthy: true, peers: { shop: { path: "relay second" } } });
  });

  it("leaves no rule on a node that is one of several relays no longer", async () => {
    expect(await mesh.host("second").run("iptables -t nat -S")).toContain("KUBENET-PREROUTING");
    mesh.node("home").relays = ["second"];
    await mesh.up();
    expect(await mesh.host("second").run("iptables -t nat -S")).not.toMatch(/PREROUTING -j|SNAT/);
  });
});
