import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";

const everyFailure = { args: ["--continue-on-error"] };

describe.skipIf(skipped("what only a host can know", linuxRoot))("hosts that cannot work", () => {
  let mesh: LabMesh;

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3, d: 4 });
    await mesh.lab.cable("eno2", [mesh.host("a"), mesh.host("b")]);
  });
  afterAll(() => mesh.dispose());

  it("are refused in the first step, with every cause, and stay unchanged", async () => {
    mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { a: "eno2", b: "eno7", d: "eth0" } } };
    await mesh.host("d").run("ip address add 10.9.0.77/24 dev eth0");
    await mesh.host("c").run("ip address add 10.9.0.4/24 dev eth0");
    await mesh.host("a").run("ip link set eth0 mtu 1400; ip link set eno2 up; ip address add 172.18.77.1/24 dev eno2");
    await mesh.host("b").writeFile("/etc/cni/net.d/10-flannel.conflist", "{}");
    const squatter = mesh.host("b").spawn("socat -d -d -u UDP-RECV:51820 -");
    await squatter.waitFor(/data transfer loop/);
    await mesh.host("c").run("mv /run/systemd/system /run/systemd/hidden");
    await mesh.host("d").run("ip link add kube-br0 type bridge");
    const before = await Promise.all([...mesh.hosts.values()].map(networkOf));

    const output = await mesh.configured.upFailure(everyFailure);
    expect(output).toContain("a: this host cannot join the mesh, and is unchanged:");
    expect(output).toContain("eth0 has an MTU of 1400, too small for the mesh's 1420. Set mtu to 1320 or less.");
    expect(output).toContain("its network 172.18.77.0/24 on eno2 collides with 172.18.0.0/16");
    expect(output).toContain("it has no NIC eno7");
    expect(output).toContain("its zone address 10.9.0.4 is another machine's on eth0");
    expect(output).toContain("/etc/cni/net.d/10-flannel.conflist sorts before 10-kubenet.conflist");
    expect(output).toContain("UDP port 51820 is taken");
    expect(output).toContain("it does not run systemd");
    expect(output).toContain("something else has made kube-br0");
    expect(await Promise.all([...mesh.hosts.values()].map(networkOf))).toEqual(before);

    await squatter.stop();
    await mesh.host("a").run("ip address flush dev eno2");
    await mesh.host("b").run("rm /etc/cni/net.d/*");
    await mesh.host("c").run("mv /run/systemd/hidden /run/systemd/system; ip address flush dev eth0 to 10.9.0.0/24");
    await mesh.host("d").run("ip link del kube-br0; ip address flush dev eth0 to 10.9.0.0/24");
  });

  it("fail the verify step with the pair, the path and the likely cause", async () => {
    mesh.args.mtu = 1320;
    mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { a: "eno3", b: "eno3" } } };
    const cable = await mesh.lab.cable("eno3", [mesh.host("a"), mesh.host("b")]);
    await cable.drop(mesh.host("b"));
    // Unlike a wire, a veth carries a batch of datagrams as one, which c's limit on length would drop.
    await mesh.host("b").run("ip link set eth0 gso_max_segs 1");
    await mesh.host("c").run(`iptables -A INPUT -p udp -s ${mesh.host("a").address} -j DROP`);
    await mesh
      .host("c")
      .run(`iptables -A INPUT -p udp -s ${mesh.host("b").address} -m length --length 1341:65535 -j DROP`);
    await mesh
      .host("d")
      .run("nft 'add table ip own; add chain ip own forward { type filter hook forward priority 0; policy drop; }'");

    const output = await mesh.configured.upFailure(everyFailure);
    expect(output).toContain(
      "a cannot reach b (172.18.2.254) by zone rack: 10.9.0.2 does not answer on eno3. Check the cable",
    );
    expect(output).toContain(
      "a cannot reach c (172.18.3.254) by tunnel: nothing comes back from 192.0.2.3:51820. A firewall probably blocks UDP",
    );
    expect(output).toMatch(
      /b cannot reach c .* small packets pass, but not those of 1320 bytes.* set mtu to 1280 or less/,
    );
    expect(output).toMatch(/d cannot reach a .* the host gets through, but its pods do not/);
    expect(output).toContain(
      "d drops its pods' packets by the policy `drop` of the chain forward in nftables' table ip own.",
    );
    expect(output).not.toMatch(/[abc] drops its pods/);
    expect(output).toMatch(/a cannot reach d .* that host answers, but its pods do not. Look there/);

    await cable.replug(mesh.host("b"));
    await mesh.host("c").run("iptables -D INPUT 1");
    await mesh.host("d").run("nft delete table ip own");
  });

  it("work with the mtu that the error names", async () => {
    mesh.args.mtu = 1280;
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
    const [server, client] = [await mesh.pod("c"), await mesh.pod("b")];
    const sink = server.spawn("socat -d -d -u TCP-LISTEN:9000 - | wc -c");
    await sink.waitFor(/listening/);
    await client.run(`head -c 5000000 /dev/zero | socat -u - TCP:${server.address}:9000`);
    expect((await sink.done).stdout.trim()).toBe("5000000");
  });

  it.each([
    ["reject", 4],
    ["reject with icmp type admin-prohibited", 4],
    ["drop", 6],
    ["reject", 6],
  ])("are found out if one forwards pings and has `%s` for all else of IPv%i", async (verdict, family) => {
    if (family === 6 && !mesh.args.podCidrV6) {
      mesh.args.podCidrV6 = "fd00:18::/48";
      await mesh.up();
    }
    const [a, d] = [mesh.host("a"), mesh.host("d")];
    const table = `table ${family === 4 ? "ip" : "ip6"} own`;
    const rules = `type filter hook forward priority 0; meta l4proto { icmp, icmpv6 } accept; ${verdict};`;
    await d.run(`nft '${table} { chain forward { ${rules} }; }'`);
    const [verified, status] = await Promise.all([a.attempt("kubenet verify"), mesh.status("b")]);
    await d.run(`nft delete ${table}`);

    expect(verified.status).toBe(1);
    expect(verified.stderr).toMatch(/a: pings pass to the pods of d \(\S+\), but UDP does not.*nft list ruleset/);
    expect(status).toMatchObject({ healthy: false, peers: { a: { state: "up" }, d: { state: "down" } } });
    expect(await a.attempt("kubenet verify")).toMatchObject({ status: 0, output: "" });
  });

  it("do not take a peer that misses several datagrams, as a busy one does, for a firewall", async () => {
    const fiveOfSix = "FORWARD -p udp --dport 33434 -m statistic --mode nth ! --every 6 --packet 5 -j DROP";
    await mesh
      .host("d")
      .run(`iptables -I ${fiveOfSix} -o kube-br0 -s ${(await mesh.outputs()).nodes.a?.podCidr ?? ""}`);
    const verified = await mesh.host("a").attempt("kubenet verify");
    await mesh.host("d").run("iptables -D FORWARD 1");
    expect(verified).toMatchObject({ status: 0 });
  });

  it("refuse a second mesh, even one that adopts, and survive its removal", async () => {
    const rival = await TestStack.create({ namespace: mesh.lab.namespace, name: "rival", plugins: ["command"] });
    const before = await networkOf(mesh.host("d"));
    const nodes = { d: mesh.node("d") };
    rival.configure({ mesh: { podCidr: "10.50.0.0/16", adopt: true, ssh: mesh.lab.ssh, nodes } });
    expect(await rival.upFailure()).toContain("it belongs to the mesh podnet/test/mesh");
    await rival.destroy();
    await rival.dispose();
    expect(await networkOf(mesh.host("d"))).toEqual(before);
  });

  it("refuse a range that would swallow the way back to the SSH client", async () => {
    const nic = "$(ip -o address show to 192.0.2.254 | cut -d ' ' -f 2)";
    await mesh.lab.run(`ip address add 10.100.0.5/32 dev lo; ip route add 192.0.2.4 dev ${nic} src 10.100.0.5`);
    mesh.args.serviceCidr = "10.96.0.0/12";
    const output = await mesh.configured.upFailure();
    mesh.args.serviceCidr = undefined;
    await mesh.lab.run("ip address del 10.100.0.5/32 dev lo");
    expect(output).toContain("10.96.0.0/12 would swallow the SSH path from 10.100.0.5");
  });

  it("refuse one machine under two names before any network changes", async () => {
    const before = await networkOf(mesh.host("d"));
    mesh.args.nodes.twin = { index: 9, host: mesh.host("d").address6, behindNat: true };
    expect(await mesh.configured.upFailure()).toContain("nodes.d: has the same key as twin");
    mesh.drop("twin");
    await mesh.up();
    expect(await networkOf(mesh.host("d"))).toEqual(before);
  });
});
