import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Cable, eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("zones that fall back", linuxRoot))("a zone with a tunnel standing by", () => {
  let mesh: LabMesh;
  let cable: Cable;

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2 });
    cable = await mesh.lab.cable("eno2", [...mesh.hosts.values()]);
    mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { a: "eno2", b: "eno2" }, fallback: true } };
    // Nothing but the checks then asks for a handshake.
    mesh.args.keepaliveSeconds = 0;
    for (const host of mesh.hosts.values()) await host.run("sysctl -qw net.ipv4.conf.all.rp_filter=1");
  });
  afterAll(() => mesh.dispose());

  it("is neither green nor healthy while that tunnel is blocked", async () => {
    await mesh.host("b").run("iptables -A INPUT -p udp -j DROP");
    expect(await mesh.configured.upFailure()).toContain(
      `a has no tunnel to b for zone rack to fall back on: nothing comes back from ${mesh.host("b").address}:51820`,
    );
    expect(await mesh.status("a")).toMatchObject({ healthy: false, peers: { b: { state: "no-fallback" } } });

    await mesh.host("b").run("iptables -F INPUT");
    expect(await mesh.up()).not.toContain("warning");
    expect(await mesh.status("a")).toMatchObject({ healthy: true, peers: { b: { state: "up", path: "zone rack" } } });
  });

  it("moves to the tunnel when one side loses carrier, which `up` warns of", async () => {
    await cable.unplug(mesh.host("b"));
    await eventually(async () => expect(await mesh.brokenPairs({ seconds: 1 })).toEqual([]));
    expect((await mesh.status("a")).peers.b).toMatchObject({ state: "fallen-back", path: "tunnel" });

    mesh.args.keepaliveSeconds = 10;
    expect(await mesh.up()).toMatch(
      /Diagnostics:[^]*warning: The zone link is down, and traffic has fallen back, for: b/,
    );
  });
});
