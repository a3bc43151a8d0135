import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Host } from "../../support/lab";
import { breakOurChains, LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const everyFailure = { args: ["--continue-on-error"] };
const keyFile = "/var/lib/kubenet/kube-wg0.privatekey";

/** Runs the real containerd, with its CNI settings as given. */
async function startContainerd(host: Host, settings: string): Promise<void> {
  await host.writeFile(
    "/etc/containerd/config.toml",
    `version = 2\n[plugins."io.containerd.grpc.v1.cri".cni]\n${settings}\n`,
  );
  await host.run("systemctl restart containerd");
}

describe.skipIf(skipped("hosts that differ from ours", linuxRoot)).each(["steps", "atomic"] as const)(
  "hosts with a read-only /usr, and a runtime with folders of its own, under %s",
  (rollout) => {
    let mesh: LabMesh;
    let sealed: Host, moved: Host;
    let untouched: string[][];
    const served = (folder = "/srv") => moved.run(`find ${folder}/cni ! -type d | sort`);

    beforeAll(async () => {
      mesh = await LabMesh.create({ sealed: 1, moved: 2 });
      [sealed, moved] = [mesh.host("sealed"), mesh.host("moved")];
      mesh.args.rollout = rollout;
      await sealed.run("mount --bind /usr /usr; mount -o remount,bind,ro /usr");
      await startContainerd(sealed, 'bin_dir = "/usr/lib/cni"');
      await startContainerd(moved, 'bin_dir = "/srv/cni/bin"\nconf_dir = "/srv/cni/net d"');
      untouched = await mesh.networks();
    });
    afterAll(() => mesh.dispose());

    it("name a stated folder that the runtime does not read, and refuse it unless pods start anyway", async () => {
      Object.assign(mesh.args, { cniBinDir: "/opt/cni/bin", cniConfigDir: "/etc/cni/net.d" });
      const output = await mesh.configured.upFailure(everyFailure);
      expect(output).toContain("moved: this host cannot join the mesh, and is unchanged");
      expect(output).toContain("- containerd reads CNI files in /srv/cni/net d, and not in /etc/cni/net.d.");
      expect(output).toContain("- containerd looks for CNI plugins in /srv/cni/bin, and not in /opt/cni/bin.");
      expect(output).toContain("warning: containerd looks for CNI plugins in /usr/lib/cni, and not in /opt/cni/bin.");
      expect((await mesh.networks())[1]).toEqual(untouched[1]);
      Object.assign(mesh.args, { cniBinDir: undefined, cniConfigDir: undefined });
    });

    it("are served in the runtime's folders and the default ones, from a program in /opt/bin", async () => {
      await mesh.up();
      expect(await mesh.brokenPairs()).toEqual([]);
      await moved.run("cmp '/srv/cni/net d/10-kubenet.conflist' /etc/cni/net.d/10-kubenet.conflist");
      for (const plugin of ["bridge", "host-local", "loopback", "portmap"])
        await moved.run(`CNI_COMMAND=VERSION /srv/cni/bin/${plugin}`);

      await sealed.run("ip link del kube-br0; systemctl start kubenet.service; /opt/bin/kubenet status");
      expect(await mesh.stack.podnet("status")).toMatchObject({ code: 0 });
    });

    it("are unhealthy once another file sorts first where the runtime reads", async () => {
      const other = '/srv/cni/net d/05-"other\\.conflist';
      await moved.writeFile(other, "{}");
      const fault = `${other} sorts before 10-kubenet.conflist, so new pods use that network`;
      expect(await mesh.status("moved")).toMatchObject({ healthy: false, faults: [fault] });
      await moved.run(["mv", other, "/srv/cni/net d/00-multus.conf"]);
      expect(await mesh.status("moved")).toMatchObject({ healthy: true });
      await moved.run("rm /srv/cni/*/00-multus.conf");
    });

    it("follow a runtime that moves", async () => {
      await startContainerd(moved, 'bin_dir = "/srv/cni/bin"\nconf_dir = "/srv/cni/later"');
      mesh.node("moved").instanceId = "again";
      await mesh.up();
      expect((await served()).match(/.*conflist/g)).toEqual(["/srv/cni/later/10-kubenet.conflist"]);
    });

    it("name a peer's rule that rejects only what comes in, and keep the runtime's file", async () => {
      await startContainerd(sealed, 'bin_dir = "/usr/lib/cni"\nconf_dir = "/srv/cni/later"');
      await moved.run(
        `nft 'table ip own { chain in { type filter hook forward priority 0; ct state new iifname "kube-wg0" reject; }; }'`,
      );
      mesh.args.cniConfigDir = "/srv/cni/later";
      const output = await mesh.configured.upFailure();
      expect(output).toMatch(/moved drops its pods' packets by `ct state new iifname "kube-wg0" reject.* table ip own/);
      expect(output).not.toContain("sealed drops");
      await moved.run("nft delete table ip own; test -s /srv/cni/later/10-kubenet.conflist");
    });

    it("keep nothing after the mesh is gone", async () => {
      for (const name of mesh.hosts.keys()) await mesh.discardPod(name);
      await mesh.stack.destroy();
      expect(await mesh.networks()).toEqual(untouched);
      expect([await served(), await sealed.run("ls /opt/bin")]).toEqual(["", ""]);
    });
  },
);

describe.skipIf(skipped("hosts that differ from ours", linuxRoot))("hosts with two NICs and a firewall", () => {
  let mesh: LabMesh;
  let a: Host, b: Host;
  const forward = (host: Host) => host.run("iptables -S FORWARD | sed '1d; s/.*-j //; s/ .*//' | xargs");

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2 });
    [a, b] = [mesh.host("a"), mesh.host("b")];
    await mesh.lab.cable("vpc0", [a, b], { mtu: 1450 });
    for (const host of [a, b]) {
      const node = mesh.node(host.name);
      await host.run(`ip link set vpc0 up; ip address add 10.1.0.${node.index}/24 dev vpc0`);
      node.endpoint = `10.1.0.${node.index}`;
    }
    await a.run(`
      iptables -N POLICY; iptables -A FORWARD -j POLICY
      iptables -A FORWARD -m comment --comment 'the "last" -j rule' -j REJECT --reject-with icmp-host-prohibited`);
    await b.run("iptables -A FORWARD -j DROP");
  });
  afterAll(() => mesh.dispose());

  it("have the MTU of their endpoint's NIC checked, be it named, in a site, or neither", async () => {
    await a.run("echo '10.1.0.1 a.internal' >>/etc/hosts");
    await b.run("echo '10.1.0.1 a.internal' >>/etc/hosts");
    mesh.node("a").endpoint = "a.internal";
    Object.assign(mesh.node("b"), { site: "cloud", siteEndpoint: "10.1.0.2", endpoint: undefined });
    const output = await mesh.configured.upFailure(everyFailure);
    for (const name of ["a", "b"])
      expect(output).toMatch(
        RegExp(`${name}: this host cannot join.*\\n.*vpc0 has an MTU of 1450.* Set mtu to 1370 or less`),
      );
    Object.assign(mesh.node("b"), { site: undefined, siteEndpoint: undefined, endpoint: "10.1.0.2" });
  });

  it("get no CNI file while their firewall cannot be set", async () => {
    mesh.args.mtu = 1370;
    await breakOurChains(b);
    expect(await mesh.configured.upFailure()).toMatch(/b: iptables refuses .* install linux-image-/);
    expect(await b.attempt("kubenet sync")).toMatchObject({ status: 1 });
    await b.run("test ! -e /etc/cni/net.d/10-kubenet.conflist; rm /usr/local/sbin/iptables-restore");
  });

  it("work though FORWARD ends in REJECT or DROP, and whatever the default route can carry", async () => {
    await a.run("ip link set eth0 mtu 1400");
    mesh.node("a").instanceId = "checked-again";
    expect(await mesh.up()).not.toContain("warning");
    expect(await mesh.brokenPairs()).toEqual([]);
    expect([await forward(a), await forward(b)]).toEqual(["POLICY KUBENET-FORWARD REJECT\n", "KUBENET-FORWARD DROP\n"]);
    expect(await a.run("kubenet sync")).toBe("");
  });

  it.each([
    ["REJECT KUBENET-FORWARD", "KUBENET-FORWARD REJECT"],
    ["REJECT POLICY KUBENET-FORWARD", "REJECT POLICY KUBENET-FORWARD"],
    ["DROP KUBENET-FORWARD", "DROP KUBENET-FORWARD"],
    ["POLICY REJECT ACCEPT", "POLICY KUBENET-FORWARD REJECT ACCEPT"],
    ["KUBENET-FORWARD POLICY REJECT", "KUBENET-FORWARD POLICY REJECT"],
  ])("turn the FORWARD rules %s into %s", async (found, wanted) => {
    await a.run(`
      systemctl stop kubenet.timer kubenet.service; iptables -F FORWARD
      for target in ${found}; do iptables -A FORWARD -j $target; done
      kubenet sync`);
    expect(await forward(a)).toBe(`${wanted}\n`);
  });

  it("name the user's own rule that drops pods' packets", async () => {
    await a.run("iptables -I FORWARD -j POLICY; iptables -A POLICY -s 172.18.0.0/16 -p udp -j REJECT");
    await b.run(
      `nft 'table inet mine { chain pods { type filter hook forward priority 0; udp dport > 1024 drop; }; }'`,
    );
    // A rule for the host's own ports, which is busy all the while.
    await b.run("iptables -N GUARD; iptables -A INPUT -j GUARD; iptables -A GUARD -s 192.0.2.254 -p icmp -j DROP");
    const noise = mesh.lab.spawn(`ping -i 0.02 -w 120 ${b.address}`);
    const [fromA, fromB] = await Promise.all([a, b].map((host) => host.attempt("kubenet verify")));
    await noise.stop();
    expect(fromB?.stderr).not.toContain("GUARD");
    expect(fromA?.stderr).toContain(
      "a drops its pods' packets by `iptables -A POLICY -s 172.18.0.0/16 -p udp -j REJECT",
    );
    expect(fromB?.stderr).toContain(
      "b drops its pods' packets by `udp dport > 1024 drop` of the chain pods in nftables' table inet mine.",
    );
    await a.run("iptables -F POLICY");
    await b.run("nft delete table inet mine");
    expect(await b.run("nft list tables")).not.toContain("trace");
  });

  it("name a rule that drops only what comes in, when `kubenet trace` watches a peer's probes", async () => {
    await b.run("iptables -I FORWARD -i kube-wg0 -m conntrack --ctstate NEW -j DROP");
    const trace = b.spawn("kubenet trace");
    const probes = a.spawn("ip netns exec kubenet-probe ping -i 0.2 -w 120 172.18.2.254");
    const { stdout } = await trace.done;
    await probes.stop();
    await b.run("iptables -D FORWARD 1");
    expect(stdout).toContain("by `iptables -A FORWARD -i kube-wg0 -m conntrack --ctstate NEW -j DROP`");
  });

  it("pass though a peer loses the probes that it should send back, and a harmless rule is busy", async () => {
    await a.run("iptables -A POLICY -i kube-br0 -m conntrack --ctstate NEW -j DROP");
    await b.run("iptables -t raw -A PREROUTING -s 192.0.2.254 -p icmp -j DROP");
    const noise = mesh.lab.spawn(`ping -i 0.02 -w 120 ${b.address}`);
    const traced = await b.attempt("kubenet verify");
    const guessed = await b.attempt("mv /usr/sbin/nft /root; trap 'mv /root/nft /usr/sbin' EXIT; kubenet verify");
    await noise.stop();
    const lost = await a.run("iptables -vxnL POLICY | awk '/DROP/ { print $1 }'; iptables -F POLICY");
    await b.run("iptables -t raw -F PREROUTING");
    expect(Number(lost)).toBeGreaterThan(0);
    expect(traced).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect(guessed).toMatchObject({ status: 0, stderr: "" });
    expect(guessed.stdout).toContain("by what is probably");
  });

  it("name a rule by its counter where there is no nft", async () => {
    await a.run("iptables -A POLICY -p udp -j DROP; mv /usr/sbin/nft /root");
    const { stderr } = await a.attempt("kubenet verify");
    await a.run("iptables -F POLICY; mv /root/nft /usr/sbin");
    expect(stderr).toContain("a drops its pods' packets by what is probably `iptables -A POLICY -p udp -j DROP`");
  });

  it("warn where the way to a peer is narrower than the mesh", async () => {
    await a.run("ip link set vpc0 mtu 1400");
    await b.run("ip link set vpc0 mtu 1400");
    expect(await a.run("kubenet verify")).toMatch(/10\.1\.0\.2 leaves by vpc0.* Set mtu to 1320 or less/);
    for (const host of [a, b]) await host.run("ip link set vpc0 mtu 1450");
  });

  it("are refused IPv6 while it is disabled, and the command in the error lets it through", async () => {
    await b.run("sysctl -w net.ipv6.conf.all.disable_ipv6=1");
    const before = await mesh.networks();
    mesh.args.podCidrV6 = "fd00:18::/48";
    const output = await mesh.configured.upFailure(everyFailure);
    expect(await mesh.networks()).toEqual(before);

    await b.run(/IPv6 is disabled.* run `(.*)`/.exec(output)?.[1] ?? "false");
    await mesh.up();
    for (const name of ["a", "b"]) await mesh.discardPod(name);
    expect(await mesh.brokenPairs({ family: 6, seconds: 10 })).toEqual([]);
  });

  it("name their own rule that drops only the UDP that comes in over IPv6, with no peer's check under way", async () => {
    const rule = "FORWARD -i kube-wg0 -p udp -m conntrack --ctstate NEW -j DROP";
    await b.run(`ip6tables -I ${rule}`);
    const { status, stderr } = await b.attempt("kubenet verify");
    await b.run(`ip6tables -D ${rule}`);
    expect(stderr).toContain(`b drops its pods' packets by \`ip6tables -A ${rule}\``);
    expect(status).toBe(1);
    expect(await b.run("ip netns exec kubenet-probe ip6tables -t mangle -S OUTPUT")).toBe("-P OUTPUT ACCEPT\n");
  });

  it.each([
    [
      "wg fails",
      "printf '#!/bin/sh\\n[ $1 != pubkey ] && exec /usr/bin/wg $*' >/usr/local/sbin/wg; chmod +x /usr/local/sbin/wg",
      "rm /usr/local/sbin/wg",
    ],
    ["the file is damaged", `sed -i 's/^/x/' ${keyFile}`, `sed -i 's/^x//' ${keyFile}`],
  ])("keep their key when %s", async (instanceId, harm, mend) => {
    const key = await b.readFile(keyFile);
    await b.run(harm);
    mesh.node("b").instanceId = instanceId;
    expect(await mesh.configured.upFailure()).toContain(
      `b: wg cannot use the key in ${keyFile}, which is left as it is`,
    );
    await b.run(mend);
    expect(await b.readFile(keyFile)).toBe(key);
  });

  it("keep their live key when its file cannot be read", async () => {
    await b.run(`mv ${keyFile} /root/key`);
    expect((await b.attempt("kubenet sync")).stderr).toContain(`cannot read a key from ${keyFile}`);
    await b.run(`mv /root/key ${keyFile}`);
    expect(await b.run("wg show kube-wg0 private-key")).toBe(await b.readFile(keyFile));
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("give the system's own reason for a write that fails", async () => {
    await b.run("mount -t tmpfs -o ro empty /etc/cni/net.d");
    expect((await b.attempt("kubenet sync")).stderr).toContain(
      "10-kubenet.conflist (Read-only file system). Mend that",
    );
  });
});
