import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually, type Host, startPing } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("endpoints that roam", linuxRoot))("two hosts with several ways to each other", () => {
  let mesh: LabMesh;
  let a: Host, b: Host;
  const endpoints = () =>
    Promise.all([a, b].map(async (host) => (await host.run("wg show kube-wg0 endpoints | cut -f 2")).trim()));
  const publicEndpoints = () => [`${b.address}:51820`, `${a.address}:51820`];
  const theOnlyPeer = "$(wg show kube-wg0 peers)";

  /** As a packet from there would. The timers are stopped, so that only the test repairs. */
  async function roam(...addresses: [string, string]): Promise<void> {
    for (const host of [a, b]) await host.run("systemctl stop kubenet.timer kubenet.service");
    await a.run(`wg set kube-wg0 peer ${theOnlyPeer} endpoint ${addresses[0]}:51820`);
    await b.run(`wg set kube-wg0 peer ${theOnlyPeer} endpoint ${addresses[1]}:51820`);
  }

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2 });
    [a, b] = [mesh.host("a"), mesh.host("b")];
    await mesh.lab.cable("vpc0", [a, b]);
    for (const host of [a, b]) {
      const { index } = mesh.node(host.name);
      await host.run(`ip link set vpc0 up; ip address add 10.1.0.${index}/24 dev vpc0`);
      Object.assign(mesh.node(host.name), { site: "cloud", siteEndpoint: host.address6 });
    }
    mesh.args.podCidrV6 = "fd00:18::/48";
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("carry both families over an IPv6 underlay", async () => {
    expect(await endpoints()).toEqual([`[${b.address6}]:51820`, `[${a.address6}]:51820`]);
    expect([await mesh.brokenPairs(), await mesh.brokenPairs({ family: 6, seconds: 10 })]).toEqual([[], []]);
  });

  it("leave their site under traffic, and again if a late packet pulls them back", async () => {
    const [podA, podB] = [await mesh.pod("a"), await mesh.pod("b")];
    const pings = [await startPing(podA, podB.address), await startPing(podB, podA.address)];
    for (const name of ["a", "b"]) Object.assign(mesh.node(name), { site: undefined, siteEndpoint: undefined });
    await mesh.up();
    for (const ping of pings) expect(await ping.stop()).toMatchObject({ lost: 0 });

    await roam(`[${b.address6}]`, `[${a.address6}]`);
    for (const host of [a, b]) await host.run("kubenet verify");
    expect(await endpoints()).toEqual(publicEndpoints());
  });

  it("keep an endpoint that they have learned while it works, and not after", async () => {
    await roam("10.1.0.2", "10.1.0.1");
    expect(await a.run("kubenet sync")).toBe("");

    await b.run("ip address flush dev vpc0");
    expect(await a.run("kubenet sync")).toContain(`endpoint ${b.address}:51820`);
    await b.run("kubenet sync");
    expect(await endpoints()).toEqual(publicEndpoints());
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("dial again when two handshakes have crossed, from the end with the lower key only", async () => {
    const end = async (host: Host) => ({
      host,
      key: await host.run("wg show kube-wg0 public-key"),
      drop: (match = "") => host.run(`nft add rule inet crossing in udp dport 51820 ${match} drop`),
      hasHeard: async () => Number(await host.run("wg show kube-wg0 transfer | cut -f 2")) > 0,
    });
    const ends = [await end(a), await end(b)].sort((one, other) => (one.key < other.key ? -1 : 1));

    // Each end gets the other's call and nothing more, which is the state that a crossing leaves.
    for (const { host, drop } of ends) {
      await host.run(
        "nft 'add table inet crossing; add chain inet crossing in { type filter hook input priority 0; }'",
      );
      await drop("@th,64,8 != 1");
    }
    for (const { host } of ends) await host.run(`wg set kube-wg0 peer ${theOnlyPeer} remove; kubenet sync`);
    await Promise.all(ends.map(({ hasHeard, drop }) => eventually(hasHeard).then(() => drop())));

    const verifies = ends.map(({ host }) => host.spawn("kubenet verify"));
    // By the time that they ping, both have decided.
    for (const { host } of ends) await eventually(() => host.run("pgrep -x ping"));
    expect(await Promise.all(ends.map(({ hasHeard }) => hasHeard()))).toEqual([false, true]);
    for (const { host } of ends) await host.run("nft delete table inet crossing");
    for (const { done } of verifies) expect(await done).toMatchObject({ status: 0, output: "" });
  });

  it("keep a session that carries traffic, though a busy host's first probes time out", async () => {
    // Pings fail until the verify step has tried the peer's own address, after which it would renew the session.
    const slowPing = `#!/bin/sh
      [ ! -f /run/tried ] || exec /usr/bin/ping "$@"
      case "$*" in *172.18.0.2) : >/run/tried ;; esac
      sleep 1; exit 1`;
    await a.writeFile("/usr/local/sbin/ping", slowPing, "755");
    // A peer that is made anew counts from zero.
    const received = async () => Number(await a.run("wg show kube-wg0 transfer | cut -f 2"));
    await b.run("ping -fq -c 200 -s 1300 172.18.0.1");
    const losses = await mesh.lossesDuring(async () => {
      const before = await received();
      await a.run("kubenet verify; rm /usr/local/sbin/ping /run/tried");
      expect(await received()).toBeGreaterThan(before);
    }, [["b", "a"]]);
    expect(losses).toEqual([]);
  });

  it("replace a session that carries one way only, though the deaf end's keepalives arrive", async () => {
    const deafUntilTheNextHandshake = `table ip deaf {
      set shaken { type ipv4_addr; flags dynamic; }
      chain in {
        type filter hook input priority 0
        udp dport 51820 @th,64,8 != 4 add @shaken { ip saddr }
        udp dport 51820 ip saddr != @shaken drop
      }
    }`;
    // An end whose own last packet went unanswered would dial again by itself.
    await b.run("ping -c 1 172.18.0.1");
    await b.run("nft -f -", { stdin: deafUntilTheNextHandshake });
    expect(await a.attempt("kubenet verify")).toMatchObject({ status: 0, output: "" });
    expect(await a.run("kubenet sync")).toBe("");
    await b.run("nft delete table ip deaf");
  });

  it.each([
    ["address", { endpoint: "192.0.2.77" }, "192.0.2.77:51820"],
    ["port", { endpointPort: 4000 }, ":4000"],
  ])("warn of an endpoint that has moved to a dead %s, while the old session goes on", async (_, change, named) => {
    const ping = await startPing(await mesh.pod("b"), (await mesh.pod("a")).address);
    Object.assign(mesh.node("b"), change);
    const warning = (await mesh.up()).split("\n").find((line) => line.includes("not at its endpoint"));
    await ping.stop();
    expect(warning).toContain(`b answers from ${b.address}:51820`);
    expect(warning).toContain(named);
    // A repair that tried the dead endpoint again would cut the pair until b speaks.
    expect(await a.run("kubenet sync")).toBe("");
    expect(await mesh.brokenPairs()).toEqual([]);

    Object.assign(mesh.node("b"), { endpoint: undefined, endpointPort: undefined });
    expect(await mesh.up()).not.toContain("not at its endpoint");
  });
});
