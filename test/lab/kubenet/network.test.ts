import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Machine, pendingReloads, reaches, sourceSeenBy } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("the mesh on real hosts", linuxRoot))("a mesh with tunnels and two zones", () => {
  let mesh: LabMesh;
  let outside: Machine;
  let before: string[][];
  const names = ["master", "dione", "helene", "rhea"];
  const networks = () => Promise.all(names.map((name) => networkOf(mesh.host(name))));

  beforeAll(async () => {
    mesh = await LabMesh.create({ master: 100, dione: 101, helene: 102, rhea: 120 });
    outside = await mesh.lab.addMachine("outside");
    await mesh.lab.cable(
      "eno2",
      ["dione", "helene", "rhea"].map((name) => mesh.host(name)),
      { mtu: 9000 },
    );
    await mesh.lab.cable(
      "eno3",
      ["master", "dione"].map((name) => mesh.host(name)),
    );
    mesh.args.serviceCidr = "172.18.192.0/18";
    mesh.args.zones = {
      encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2", rhea: "eno2" } },
      uplink: { transferCidr: "10.9.0.0/24", interfaces: { master: "eno3", dione: "eno3" } },
    };
    mesh.node("helene").endpoint = mesh.host("helene").address6;
    mesh.node("master").endpoint = mesh.host("master").address6;
    Object.assign(mesh.node("rhea"), { endpoint: "rhea.example", listenPort: 51999 });

    for (const host of mesh.hosts.values()) {
      await host.run(
        `echo ${mesh.host("rhea").address} rhea.example >>/etc/hosts; sysctl -qw net.ipv4.conf.all.rp_filter=1`,
      );
    }
    await mesh.host("master").run("iptables -P FORWARD DROP; iptables -A FORWARD -s 203.0.113.0/24 -j ACCEPT");
    await mesh.host("dione").run("iptables-legacy -P FORWARD DROP");
    await mesh
      .host("helene")
      .run("iptables -P FORWARD DROP; update-alternatives --quiet --set iptables /usr/sbin/iptables-legacy");
    await mesh.host("rhea").run("ip link set eno2 up; ip address add 10.77.0.1/24 dev eno2");
    await mesh.host("rhea").writeFile("/etc/cni/net.d/99-loopback.conf", "{}");
    before = await networks();
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("connects all pods, under FORWARD DROP in either back end and strict rp_filter", async () => {
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await mesh.host("master").run("iptables -S FORWARD")).toBe(
      "-P FORWARD DROP\n-A FORWARD -s 203.0.113.0/24 -j ACCEPT\n-A FORWARD -j KUBENET-FORWARD\n",
    );
  });

  it("leaves systemd with no reload pending", async () => {
    expect(await pendingReloads(mesh.hosts.values())).toEqual([]);
  });

  it("gives the Ansible role's addresses", async () => {
    expect((await mesh.pod("dione")).address).toBe("172.18.101.2");
    expect(await networkOf(mesh.host("dione"))).toEqual(
      expect.arrayContaining([
        "address kube-wg0 172.18.0.101/24",
        "address eno2 172.18.191.101/24",
        "address eno3 10.9.0.101/24",
      ]),
    );
  });

  it("routes zone peers over the zone, with no WireGuard entry and no larger MTU", async () => {
    expect(await mesh.host("helene").run("ip route get 172.18.120.2; ip route get 172.18.0.120")).toMatch(
      /(via 172.18.191.120 dev eno2[^]*){2}/,
    );
    expect(await mesh.host("dione").run("wg show kube-wg0 peers")).toBe("");
    expect(await (await mesh.pod("dione")).run("ip link show eth0")).toContain("mtu 1420");
  });

  it("dials IPv6 and DNS endpoints", async () => {
    const { peers } = await mesh.status("master");
    expect(peers.helene?.endpoint).toBe(`[${mesh.host("helene").address6}]:51820`);
    expect(peers.rhea?.endpoint).toMatch(/:51999$/);
    expect((await mesh.outputs()).nodes.rhea?.endpoint).toBe("rhea.example:51999");
  });

  it("keeps a pod's address over tunnels and zones, and masquerades what leaves", async () => {
    const helene = await mesh.pod("helene");
    expect(await sourceSeenBy(await mesh.pod("master"), helene)).toBe(helene.address);
    expect(await sourceSeenBy(await mesh.pod("dione"), helene)).toBe(helene.address);
    expect(await sourceSeenBy(outside, helene)).toBe(helene.host.address);
  });

  it("lets hosts reach pods and tunnel addresses, and pods reach the hosts' own addresses", async () => {
    const { nodes } = await mesh.outputs();
    for (const name of ["master", "dione"]) {
      expect(await reaches(mesh.host("helene"), (await mesh.pod(name)).address)).toBe(true);
      expect(await reaches(mesh.host("helene"), nodes[name]?.tunnelAddress ?? "")).toBe(true);
      expect(await reaches(await mesh.pod("helene"), mesh.host(name).address)).toBe(true);
    }
  });

  it("forwards nothing from outside that a pod did not ask for", async () => {
    await outside.run(`ip route add 172.18.100.0/24 via ${mesh.host("master").address}`);
    expect(await reaches(outside, (await mesh.pod("master")).address, { seconds: 1 })).toBe(false);
  });

  it("keeps private keys on the hosts, and the SSH key out of the state", async () => {
    const [mode, key = "", publicKey] = (
      await mesh
        .host("dione")
        .run("cd /var/lib/kubenet; stat -c %a *.privatekey; cat *.privatekey; wg show kube-wg0 public-key")
    ).split("\n");
    expect(mode).toBe("600");
    expect((await mesh.outputs()).nodes.dione).toMatchObject({ publicKey, ready: true });
    expect(mesh.stack.stateText()).not.toContain(key);
    expect(mesh.stack.stateText()).not.toContain(mesh.lab.ssh.privateKey.split("\n")[2]);
  });

  it("finds nothing to do the second time, in a preview or on a host", async () => {
    expect(await mesh.configured.preview()).toMatchObject({ changes: [], warnings: [] });
    for (const host of mesh.hosts.values())
      expect(await host.attempt("kubenet sync")).toMatchObject({ status: 0, output: "" });
  });

  it("repairs one setting of a peer and keeps the others", async () => {
    const master = mesh.host("master");
    const peers = "wg show kube-wg0 allowed-ips; wg show kube-wg0 persistent-keepalive";
    const right = await master.run(peers);
    await master.run(
      "wg set kube-wg0 peer $(wg show kube-wg0 peers | head -n 1) persistent-keepalive 11; kubenet sync",
    );
    expect((await master.run(peers)).split("\n").sort()).toEqual(right.split("\n").sort());
  });

  it("shows each peer's path, handshake and traffic, and fails when one is gone", async () => {
    const master = mesh.host("master");
    const status = await mesh.status("master");
    expect(status).toMatchObject({
      healthy: true,
      peers: { dione: { path: "zone uplink" }, helene: { path: "tunnel" } },
    });
    expect(status.peers.helene?.lastHandshake).toBeGreaterThan(Date.now() / 1000 - 200);
    expect(status.peers.helene?.receivedBytes).toBeGreaterThan(1420);
    expect(await master.run("kubenet status")).toMatch(/^helene +up +tunnel +\d+ s ago +\d+ +\d+ /m);

    await mesh.host("rhea").run("iptables -A INPUT -p udp -j DROP; ip6tables -A INPUT -p udp -j DROP");
    const { status: exit, stdout } = await master.attempt("kubenet status --prometheus");
    await mesh.host("rhea").run("iptables -F INPUT; ip6tables -F INPUT");
    expect(exit).toBe(1);
    expect(stdout).toContain('kubenet_peer_up{peer="rhea",path="tunnel"} 0');
    expect(stdout).toContain('kubenet_peer_up{peer="helene",path="tunnel"} 1');
  });

  it("is unhealthy where the host gets through but its pods do not, or the last repair failed", async () => {
    const dione = mesh.host("dione");
    await dione.run(
      "nft 'add table ip other; add chain ip other out { type filter hook forward priority 0; policy drop; }'",
    );
    expect(await mesh.status("dione")).toMatchObject({ healthy: false, peers: { helene: { state: "down" } } });
    await dione.run("nft delete table ip other");

    await dione.run("systemctl stop kubenet.timer kubenet.service; ip link set eno3 down name gone");
    await dione.attempt("systemctl start kubenet.service");
    const { faults } = await mesh.status("dione");
    await dione.run("ip link set gone name eno3; systemctl start kubenet.service kubenet.timer");
    expect(faults).toEqual(["kubenet.timer is not running", expect.stringContaining("the last repair failed")]);
  });

  it("leaves the hosts as it found them", async () => {
    await Promise.all(names.map((name) => mesh.discardPod(name)));
    await mesh.stack.destroy();
    expect(await networks()).toEqual(before);
    const leftovers =
      "systemctl list-units --all --plain --no-legend 'kubenet*'; ls -d /var/lib/kubenet /run/kubenet 2>/dev/null || :";
    for (const host of mesh.hosts.values()) expect(await host.run(leftovers)).toBe("");
    expect(await pendingReloads(mesh.hosts.values())).toEqual([]);
  });
});
