import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Cable, eventually, reaches } from "../../support/lab";
import { forbidDialling, LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("self-repair", linuxRoot))("with no `up`, hosts", () => {
  let mesh: LabMesh;
  let cable: Cable;
  const names = ["a", "b", "c", "d", "quiet"];
  const setName = (host: string, address: string) =>
    mesh.host(host).run(`sed -i /d.example/d /etc/hosts; ${address && `echo ${address} d.example >>/etc/hosts`}`);
  const healed = (nodes = names) =>
    eventually(async () => expect(await mesh.brokenPairs({ nodes, seconds: 1 })).toEqual([]), { timeout: 90_000 });

  beforeAll(async () => {
    // d gets Debian 12: the wireguard-go of 13 does not answer from a second address at which it is dialled.
    mesh = await LabMesh.create({ a: 1, b: 2, d: 4, c: 3, quiet: 5 });
    cable = await mesh.lab.cable("eno2", [mesh.host("a"), mesh.host("b")]);
    mesh.args.zones = { rack: { transferCidr: "172.18.191.0/24", interfaces: { a: "eno2", b: "eno2" } } };
    mesh.node("d").endpoint = "d.example";
    for (const name of names) await setName(name, mesh.host("d").address);
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("restore deleted links with their pods, routes, a flapped zone NIC and a flushed firewall", async () => {
    await mesh.host("c").run("iptables -P FORWARD DROP");
    await healed();
    const before = await Promise.all(names.map((name) => networkOf(mesh.host(name))));
    await cable.unplug(mesh.host("a"));
    await mesh.host("a").run("ip link set eno2 down; ip address flush dev eno2");
    await cable.replug(mesh.host("a"));
    await mesh.host("b").run("ip link del kube-wg0");
    await mesh
      .host("c")
      .run(
        "iptables -F; iptables -t nat -F; iptables -t nat -X; ip route del 172.18.0.0/16; sysctl -qw net.ipv4.ip_forward=0",
      );
    await mesh
      .host("d")
      .run(
        "ip link del kube-br0; rm /etc/cni/net.d/*; wg set kube-wg0 listen-port 1 peer $(wg show kube-wg0 peers | head -n 1) remove",
      );

    await eventually(async () =>
      expect(await Promise.all(names.map((name) => networkOf(mesh.host(name))))).toEqual(before),
    );
    await healed();
    expect(await mesh.host("c").run("journalctl -o cat -u kubenet.service")).toContain(
      "iptables: setting KUBENET-FORWARD",
    );
  });

  it("bring their pods back to a bridge that the CNI plugin has made anew", async () => {
    const host = mesh.host("c");
    await host.run("systemctl stop kubenet.timer kubenet.service; ip link del kube-br0");
    const newcomer = await host.startPod("newcomer");
    await host.run("kubenet sync; systemctl start kubenet.timer");
    for (const pod of [await mesh.pod("c"), newcomer]) expect(await reaches(pod, "172.18.1.254")).toBe(true);
  });

  it("do not mind a starting pod that makes the bridge or its address a moment before they do", async () => {
    const host = mesh.host("c");
    const ipAfterThePlugin = `#!/bin/sh
      case "$*" in
      "link add kube-br0 "*) /sbin/ip link add kube-br0 type bridge ;;
      "-force -batch -") /sbin/ip address replace 172.18.3.1/24 dev kube-br0 ;;
      esac
      exec /sbin/ip "$@"`;
    await host.run("systemctl stop kubenet.timer kubenet.service; ip link del kube-br0");
    await host.writeFile("/usr/local/sbin/ip", ipAfterThePlugin, "755");
    await host.run("kubenet sync && rm /usr/local/sbin/ip && systemctl start kubenet.timer");
    expect(await reaches(await mesh.pod("c"), "172.18.1.254")).toBe(true);
  });

  it("change and log nothing when there is nothing to do", async () => {
    const host = mesh.host("quiet");
    const lastRun = () => host.run("systemctl show -P ExecMainExitTimestampMonotonic kubenet.service");
    await eventually(async () => Number(await lastRun()) > 0);
    expect(await host.run("journalctl -q -u kubenet.service")).toBe("");

    await host.run("touch /tmp/mark");
    const events = host.spawn("ip -4 monitor address route & nft monitor & wait");
    await host.run("systemctl start kubenet.service");
    expect((await events.stop()).output).toBe("");
    expect(await host.run("find /var/lib/kubenet /etc/cni -newer /tmp/mark; journalctl -q -u kubenet.service")).toBe(
      "",
    );
  });

  it("are healthy as soon as a change that made a repair fail is reverted", async () => {
    mesh.args.cniConfigDir = "/proc/cni";
    await mesh.configured.upFailure();
    const repairs = await Promise.all(names.map((name) => mesh.host(name).attempt("systemctl start kubenet.service")));
    expect(repairs.some(({ status }) => status !== 0)).toBe(true);
    mesh.args.cniConfigDir = undefined;
    await mesh.up();
    for (const name of names) expect((await mesh.status(name)).faults).toEqual([]);
  });

  it("come back from a reboot with the same key, even if one endpoint does not resolve", async () => {
    const host = mesh.host("a");
    const key = await host.run("wg show kube-wg0 public-key");
    // Neither side may know where the other is, or the name would not be needed.
    await forbidDialling(mesh.host("d"), host);
    await mesh.discardPod("a");
    await setName("a", "");
    await host.run("rm /var/lib/kubenet/endpoints");
    await host.reboot();
    await healed(["a", "b", "c"]);
    expect(await host.run("wg show kube-wg0 public-key")).toBe(key);
    expect(await host.run("journalctl -b -o cat -u kubenet.service")).toContain("a: cannot resolve d.example");
    expect(await reaches(host, "172.18.0.4", { seconds: 1 })).toBe(false);
  });

  it("follow a name that starts to resolve, or that moves", async () => {
    await mesh.host("d").run("ip address add 192.0.2.44/24 dev eth0");
    for (const name of ["a", "quiet"]) await setName(name, "192.0.2.44");
    await mesh
      .host("d")
      .run(
        `iptables -F OUTPUT; iptables -A OUTPUT -s ${mesh.host("d").address} -d ${mesh.host("a").address},${mesh.host("quiet").address} -j DROP`,
      );
    await healed();
    for (const name of ["a", "quiet"]) expect((await mesh.status(name)).peers.d?.endpoint).toBe("192.0.2.44:51820");
  });
});
