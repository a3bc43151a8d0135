import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { pendingReloads } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { holdAt } from "../../support/rollout";
import { linuxRoot, skipped } from "../../support/skip";

const rolledBack = "The change is rolled back: every host is on its last configuration.";

describe.skipIf(skipped("atomic rollouts that fail", linuxRoot))("an atomic mesh", () => {
  let mesh: LabMesh;
  const firewall = (verb: "-A" | "-D", port: number) =>
    mesh
      .host("b")
      .run(
        `iptables ${verb} INPUT -p udp --dport ${port} -j DROP; iptables ${verb} OUTPUT -p udp --dport ${port} -j DROP`,
      );

  /** Without what a first step leaves, which no rollout undoes: a claim, and a key that waits for its turn. */
  const networks = async () =>
    (await mesh.networks()).map((lines) => lines.filter((line) => !/\/owner$|\.staged-\d+$/.test(line)));

  /** The args go back afterwards, with no `up`. */
  async function failedUp(change: () => unknown): Promise<string> {
    const [args, before] = [structuredClone(mesh.args), await networks()];
    change();
    const output = await mesh.configured.upFailure();
    mesh.args = args;
    expect(await mesh.brokenPairs()).toEqual([]);
    expect((await networks()).slice(0, before.length)).toEqual(before);
    expect(await pendingReloads(mesh.hosts.values())).toEqual([]);
    return output;
  }

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 });
    await mesh.lab.cable("eno2", [mesh.host("a"), mesh.host("c")]);
    await mesh.lab.cable("eno3", [mesh.host("c")]);
    mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { a: "eno2", c: "eno2" } } };
    mesh.args.usePresharedKey = true;
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("comes from steps, goes back and comes again, with no ping lost and no host changed", async () => {
    await mesh.brokenPairs();
    const before = await mesh.networks();
    const losses = await mesh.lossesDuring(async () => {
      for (const rollout of ["atomic", "steps", "atomic"] as const) {
        mesh.args.rollout = rollout;
        await mesh.up();
      }
    });
    expect(losses).toEqual([]);
    expect(await mesh.networks()).toEqual(before);
    expect((await mesh.configured.preview()).changes).toEqual([]);
  });

  it("rolls back a port that a firewall blocks, and takes the same args once that is mended", async () => {
    await firewall("-A", 4000);
    const received = async () => Number(await mesh.host("b").readFile("/sys/class/net/kube-wg0/statistics/rx_packets"));
    const before = await received();
    const output = await failedUp(() => (mesh.args.listenPort = 4000));
    // The check after the rollback brings about 100, and more on a busy machine. The failed probes would add over 400.
    expect((await received()) - before, "the failed probes must not arrive later, in a burst").toBeLessThan(400);
    expect(output).toMatch(/a cannot reach b \(172.18.2.254\) by tunnel: nothing comes back from 192.0.2.2:4000/);
    expect(output).toMatch(/verify: \d of 3 hosts done, waiting for/);
    expect(output).toContain(rolledBack);

    await firewall("-D", 4000);
    mesh.args.listenPort = 4000;
    await mesh.up();
    expect(await mesh.host("a").run("wg show kube-wg0 listen-port")).toBe("4000\n");
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("rolls back an MTU that a path cannot carry, and the revert changes no network", async () => {
    await mesh.host("b").run("iptables -A INPUT -p udp -m length --length 1481: -j DROP");
    const output = await failedUp(() => (mesh.args.mtu = 1440));
    expect(output).toMatch(/a cannot reach b .* A link on the way is too narrow: set mtu to 14\d\d or less/);

    const before = await mesh.networks();
    expect(await mesh.lossesDuring(() => mesh.up())).toEqual([]);
    expect(await mesh.networks()).toEqual(before);
  });

  it("rolls back a wrong zone NIC", async () => {
    // The mesh leaves a NIC up, and the kernel's own route for it would count as a difference.
    await mesh.host("c").run("ip link set eno3 up");
    const interfaces = { a: "eno2", c: "eno3" };
    const output = await failedUp(() => (mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces } }));
    expect(output).toMatch(/c cannot reach a .* by zone rack: 10.9.0.1 does not answer on eno3/);
  });

  it("rolls back a removal, a rename, a new key, a new node and a new host program at once", async () => {
    await mesh.up();
    await mesh.host("a").run("echo '# An older release.' >>/usr/local/sbin/kubenet");
    const newcomer = await mesh.lab.addHost("d", { debian: 13 });
    await newcomer.run("iptables -A OUTPUT -p udp -j DROP");
    const output = await failedUp(() => {
      mesh.drop("c");
      mesh.args.zones = undefined;
      mesh.rename("b", "renamed");
      mesh.node("a").keyVersion = 2;
      mesh.enlist(newcomer, { index: 4 });
    });
    expect(output).toContain("a cannot reach d");
    expect(output).toContain(rolledBack);
    expect(
      (await networkOf(newcomer)).filter((line) =>
        /172\.18|kube-(wg0 |br0)|KUBENET|conflist|systemd.*kubenet/.test(line),
      ),
    ).toEqual([]);
  });

  it("fails before any change if one host takes no SSH while another's key is rotated, and goes on once it is offline", async () => {
    await mesh.up();
    const key = () => mesh.host("a").run("wg show kube-wg0 public-key");
    const before = await key();
    mesh.node("c").ssh = { dialErrorLimit: 1 };
    await mesh.up();
    await mesh.host("c").run("iptables -A INPUT -p tcp --dport 22 -j REJECT");
    mesh.node("a").keyVersion = 3;
    let output = "";
    expect(await mesh.lossesDuring(async () => (output = await mesh.configured.upFailure()))).toEqual([]);
    expect(output).toMatch(/c: cannot log in: .* set offline on its node.\n\s*No host's network was changed./);
    expect(await key()).toBe(before);

    mesh.node("c").offline = true;
    await mesh.up();
    expect(await key()).not.toBe(before);
    expect((await mesh.outputs()).nodes).toMatchObject({ a: { ready: true }, c: { ready: false } });

    await mesh.host("c").run("iptables -D INPUT -p tcp --dport 22 -j REJECT");
    mesh.node("c").offline = undefined;
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("says so if a host had nothing to go back to, and restores the network of one that cannot restore its program", async () => {
    await mesh.host("a").run("rm /var/lib/kubenet/view");
    await mesh.host("c").run("echo '# An older release.' >>/usr/local/sbin/kubenet");
    await mesh.host("b").writeFile("/usr/local/sbin/iptables-restore", "#!/bin/sh\nexit 1\n", "755");
    const hold = await holdAt(mesh.host("c"), "switch");
    Object.assign(mesh.args, { keepaliveSeconds: 7, masquerade: false });
    const failure = mesh.configured.upFailure();
    await hold.reached();
    await mesh.host("c").run("mkdir /usr/local/sbin/.kubenet.new");
    await hold.release();
    expect(await failure).toContain(
      "The change is rolled back, except on a, where the last configuration had been lost",
    );
    expect(await mesh.host("c").run("wg show kube-wg0 persistent-keepalive")).toMatch(/\t10$/m);
  });
});
