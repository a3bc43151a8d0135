import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually, sourceSeenBy } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("firewalls and network managers", linuxRoot))("beside other software", () => {
  let mesh: LabMesh;

  beforeAll(async () => {
    // Only the hosts with Debian 12, the first and the third, have firewalld.
    mesh = await LabMesh.create({ firewalld: 2, ufw: 1, nm: 3, networkd: 4 });
    await mesh.lab.cable("eno2", [mesh.host("nm"), mesh.host("networkd")]);
    mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { nm: "eno2", networkd: "eno2" } } };
    await mesh
      .host("networkd")
      .writeFile("/etc/systemd/network/eno2.network", "[Match]\nName=eno2\n[Network]\nAddress=10.77.0.4/24\n");
    await Promise.all([
      mesh.host("ufw").run("ufw allow 22/tcp; ufw --force enable"),
      mesh.host("firewalld").run("systemctl start firewalld"),
      mesh.host("nm").run("systemctl start NetworkManager"),
      mesh.host("networkd").run("systemctl start systemd-networkd"),
    ]);
  });
  afterAll(() => mesh.dispose());

  it("ufw, firewalld and DHCP on a zone NIC stop `up`, and the commands in the error let it through", async () => {
    const output = await mesh.configured.upFailure({ args: ["--continue-on-error"] });
    for (const name of ["ufw", "firewalld"]) {
      const commands = new RegExp(`${name} would block the mesh. Run: (.*)`).exec(output)?.[1];
      expect(commands, output).toContain("51820/udp");
      await mesh.host(name).run(commands ?? "");
    }
    await mesh.host("nm").run(/finds no DHCP on eno2.* Run: (.*)/.exec(output)?.[1] ?? "false");
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);

    const outside = await mesh.lab.addMachine("outside");
    const client = await mesh.pod("nm");
    for (const name of ["ufw", "firewalld"]) {
      const pod = await mesh.pod(name);
      expect(await sourceSeenBy(pod, client)).toBe(client.address);
      expect(await sourceSeenBy(pod.host, client, pod.address.replace(/\d+$/, "1"))).toBe(client.address);
      expect(await sourceSeenBy(outside, pod)).toBe(pod.host.address);
    }
  });

  it("the mesh outlives a restart of each", async () => {
    await Promise.all([
      mesh.host("ufw").run("ufw reload"),
      mesh.host("firewalld").run("firewall-cmd --complete-reload"),
      mesh.host("nm").run("systemctl restart NetworkManager"),
      mesh.host("networkd").run("systemctl restart systemd-networkd; networkctl reconfigure eno2"),
    ]);
    await eventually(async () => expect(await mesh.brokenPairs({ seconds: 1 })).toEqual([]), { timeout: 90_000 });
    expect(await mesh.host("nm").run("nmcli -t -f DEVICE,STATE device")).toMatch(
      /kube-br0:unmanaged[^]*kube-wg0:unmanaged/,
    );
    expect(await mesh.host("nm").run("nmcli -g GENERAL.STATE device show eno2")).not.toContain("connecting");
    expect(await mesh.host("networkd").run("ip -4 address show eno2")).toContain("10.77.0.4/24");
  });
});
