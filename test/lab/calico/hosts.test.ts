// The host steps on real hosts, with a real API server and a real etcd. No pod runs a container.
// calicoctl is a stand-in unless PODNET_CALICO_BIN has the real one.
import { X509Certificate } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { ranges, Site, system } from "../../engine/calico/support";
import { needsCluster } from "../../support/cluster";
import { eventually, type Host } from "../../support/lab";
import { skipped } from "../../support/skip";
import type { TestStack } from "../../support/stack";
import { Etcd, etcdFiles, nodesOf, serveCalicoctl } from "../../support/calico";

const everyFailure = { args: ["--continue-on-error"] };
const dropIn = "/etc/NetworkManager/conf.d/calico.conf";

describe.skipIf(skipped("Calico's host steps", ...needsCluster))("Calico's host steps", () => {
  let site: Site;
  let stack: TestStack;
  let a: Host, b: Host;
  let release: { url: string; sha256: string };
  let common: CalicoNetworkArgs;
  const using = (changes: Partial<CalicoNetworkArgs>) => stack.configure({ calico: { ...common, ...changes } });
  const leftOn = async (host: Host) =>
    (await host.attempt(`ls -d /usr/local/bin/calicoctl* ${dropIn} /etc/calico /var/lib/podnet`)).stdout;

  beforeAll(async () => {
    site = await Site.create();
    [a, b, stack] = await Promise.all([site.lab.addHost("a"), site.lab.addHost("b"), site.addStack()]);
    for (const { name, address } of [a, b]) await site.cluster.addFakeNode(name, { address });
    site.cluster.startFakeKubelet();
    release = await serveCalicoctl(a);
    const ssh = { ...site.lab.ssh, user: "admin" };
    common = { version: "3.32.1", ...ranges, ssh, nodes: nodesOf(a, b), calicoctl: { url: release.url } };
  });
  afterAll(() => site.dispose());

  describe("with the Kubernetes datastore", () => {
    const typha = { tls: { generateOn: "a" } };
    const links = ["cali1234", "tunl9", "vxlan.calico", "vxlan-v6.calico", "wireguard.cali", "wg-v6.cali", "other0"];
    const reloads = () => b.run("journalctl --unit NetworkManager | grep -c Reloaded || :");
    const typhaSecrets = async () =>
      (await site.cluster.list("secret", system)).filter(({ metadata }) => metadata.name.includes("typha"));

    beforeAll(async () => {
      await a.run("rm -r /etc/NetworkManager /usr/sbin/NetworkManager");
      await b.writeFile("/etc/NetworkManager/conf.d/00-own.conf", "[keyfile]\nunmanaged-devices=interface-name:eth0\n");
      await b.run("systemctl start NetworkManager");
      // What calico-node's installer would leave.
      for (const host of [a, b]) {
        for (const file of ["calico-kubeconfig", "10-calico.conflist"])
          await host.writeFile(`/etc/cni/net.d/${file}`, "{}");
      }
    });

    it("refuses hosts on which its pods could not work, before it changes them, and names each cure", async () => {
      await a.run("mount --bind -o ro /usr/local /usr/local");
      await b.run(`systemctl enable --quiet containerd; iptables -A FORWARD -j REJECT
        sysctl -qw net.ipv6.conf.all.disable_ipv6=1`);
      const output = await using({ podCidrV6: "fd00:10::/56", cni: { configDir: "/srv/net.d" } }).upFailure(
        everyFailure,
      );
      for (const cure of [
        "a: /usr/local/bin is read-only. Set calicoctl.binDir to a writable folder",
        "b: containerd looks for CNI plugins in /usr/lib/cni, and not in /opt/cni/bin. Set cni.binDir to /usr/lib/cni",
        "Set cni.configDir to /etc/cni/net.d",
        "IPv6 is turned off, and podCidrV6 needs it",
        "the iptables rule `-A FORWARD -j REJECT --reject-with icmp-port-unreachable` comes before",
      ]) {
        expect(output).toContain(cure);
      }
      expect([await leftOn(a), await leftOn(b), await site.cluster.list("daemonset", system)]).toEqual(["", "", []]);
      await stack.destroy();

      // The tests below run on what works: a link to the runtime's folder, and a rule ahead of the REJECT.
      await a.run("umount /usr/local");
      await b.run(`mkdir /opt/cni; ln -s /usr/lib/cni /opt/cni/bin
        iptables -I FORWARD -m mark --mark 0x10000/0x10000 -j ACCEPT`);
    });

    it("installs no calicoctl whose checksum is wrong", async () => {
      const sha256 = { amd64: "0".repeat(64), arm64: "0".repeat(64) };
      const output = await using({
        calicoctl: { url: release.url, sha256 },
        crds: { none: true },
        install: false,
      }).upFailure(everyFailure);
      expect(output).toContain(`has the SHA-256 ${release.sha256}, not ${sha256.amd64}. Nothing was installed.`);
      expect(await a.run("ls -A /usr/local/bin")).not.toContain("calicoctl");
    });

    it("fails where the runtime would not choose Calico", async () => {
      await a.writeFile("/etc/cni/net.d/05-other.conflist", "{}");
      const output = await using({ typha }).upFailure(everyFailure);
      expect(output).toContain("a: /etc/cni/net.d/05-other.conflist comes before 10-calico.conflist");
      await a.run("rm /etc/cni/net.d/05-other.conflist");
    });

    it("has installed calicoctl and its wrapper", async () => {
      expect(await b.run("sha256sum /usr/local/bin/calicoctl")).toContain(release.sha256);
      expect(await b.run("stat -c '%U %a' /usr/local/bin/calicoctl*")).toBe("root 755\nroot 755\n");
      await b.writeFile("/usr/local/bin/calicoctl", '#!/bin/sh\necho "$DATASTORE_TYPE $KUBECONFIG $2"', "755");
      expect(await b.run(["calicoctl.sh", "a b"])).toBe("kubernetes /etc/cni/net.d/calico-kubeconfig a b\n");
    });

    it("keeps NetworkManager off Calico's links, and off those that it left alone before", async () => {
      for (const link of links) await b.run(["ip", "link", "add", link, "up", "type", "bridge"]);
      await eventually(async () => {
        // A link that its configuration excludes cannot be handed to it.
        for (const link of ["eth0", ...links]) await b.attempt(["nmcli", "device", "set", link, "managed", "yes"]);
        const states = await b.run("nmcli --terse --fields DEVICE,STATE device");
        expect(
          states
            .match(/^.*(?=:unmanaged$)/gm)
            ?.filter((link) => link !== "lo")
            .sort(),
        ).toEqual(["eth0", ...links.slice(0, -1)].sort());
      });
      expect(await leftOn(a)).not.toContain(dropIn);
    });

    it("has made Typha's certificates, and keeps them when the steps run again", async () => {
      const secrets = await typhaSecrets();
      const subjects = secrets.map(({ data }) => {
        const [ca, own] = ["ca.crt", "tls.crt"].map((file) => new X509Certificate(atob(data[file] ?? "")));
        expect(ca && own?.verify(ca.publicKey)).toBe(true);
        expect(stack.stateText()).not.toContain(atob(data["tls.key"] ?? "").split("\n")[1]);
        return own?.subject;
      });
      expect(subjects).toEqual(["CN=typha-client", "CN=typha-server"]);

      const before = await reloads();
      const output = await using({ typha, installPackages: false }).up();
      expect(output).not.toContain("PRIVATE KEY");
      expect(await typhaSecrets()).toEqual(secrets);
      expect([before, await reloads()]).toEqual(["1\n", "1\n"]);
      expect(await b.run("sha256sum /usr/local/bin/calicoctl")).toContain(release.sha256);
    });

    it("makes no new certificates when it cannot read the old ones", async () => {
      const bundle = "/var/lib/podnet/calico/typha.pem";
      const secrets = await typhaSecrets();
      await a.run(`mv ${bundle} /root; ln -s /unmounted ${bundle}`);
      expect(await using({ typha }).upFailure()).toContain(`a: cannot read ${bundle} (No such file or directory)`);
      expect(await typhaSecrets()).toEqual(secrets);
      await a.run(`test -L ${bundle}; mv /root/typha.pem ${bundle}`);
    });

    it("shows in `podnet status` what has come in its way since", async () => {
      await a.run(`iptables -N cali-FORWARD; iptables -A FORWARD -m comment --comment "cali: first" -j cali-FORWARD
        iptables -A FORWARD -m comment --comment "the rest" -j DROP; touch /etc/cni/net.d/05-other.conf`);
      await b.run("mv /opt/cni/bin /opt/cni/aside");
      const { stdout } = await stack.podnet("status");
      await a.run("iptables -F FORWARD; rm /etc/cni/net.d/05-other.conf");
      await b.run("mv /opt/cni/aside /opt/cni/bin");
      for (const fault of [
        '"the rest" -j DROP` comes before',
        "05-other.conf sorts before",
        "Set cni.binDir to /usr/lib/cni",
      ]) {
        expect(stdout).toContain(fault);
      }
    });

    it("takes its files away on destroy", async () => {
      await stack.destroy();
      expect([await leftOn(a), await leftOn(b)]).toEqual(["", ""]);
    });
  });

  describe("with etcd", () => {
    let etcd: Etcd;
    const pool = { cidr: ranges.podCidr, encapsulation: "ipip" as const };
    const tor = { address: "192.0.2.250", asNumber: 65000 };
    const onEtcd = (changes: Partial<CalicoNetworkArgs>) =>
      using({
        etcd: { endpoints: [`https://${b.address}:2379`, etcd.endpoint], files: etcdFiles },
        pools: { pool },
        ...changes,
      });
    const withBgp = (asNumber: number | undefined, changes: Partial<CalicoNetworkArgs>) =>
      onEtcd({ nodes: { ...common.nodes, b: { ...common.nodes?.b, asNumber } }, ...changes });

    async function specOf(kind: string, name: string): Promise<unknown> {
      const { status, stdout, output } = await a.attempt(["calicoctl.sh", "get", kind, name, "--output=json"]);
      if (status === 0) return (JSON.parse(stdout) as { spec: unknown }).spec;
      expect(output).toContain("does not exist");
      return undefined;
    }

    beforeAll(async () => {
      etcd = await Etcd.create(site.lab);
      await etcd.enrol(a);
    });

    it("names a missing certificate, and each member that does not answer", async () => {
      const output = await onEtcd({ install: false, rolloutTimeoutSeconds: 1 }).upFailure(everyFailure);
      expect(output).toContain("b: /etc/ssl/etcd/ca.pem does not exist");
      expect(output).toMatch(/a: no etcd member is healthy after 1 s.*\n.*:2379: curl.*\n.*:12379: curl/);
    });

    it("links the certificates, waits for etcd, and writes the objects", async () => {
      await etcd.enrol(b);
      const up = withBgp(65002, { bgp: { peers: { tor, spine: { ...tor, address: "192.0.2.240" } } } }).startUp();
      await eventually(() => b.run("test -x /usr/local/bin/calicoctl.sh"), { timeout: 200_000 });
      await etcd.start();
      const { code, output } = await up.done;
      expect(code, output).toBe(0);

      expect(await b.run("stat -c '%U %a' /etc/calico/certs")).toBe("root 750\n");
      await b.run("test /etc/calico/certs/key.pem -ef /etc/ssl/etcd/node-b-key.pem");
      expect(await specOf("IPPool", "pool")).toMatchObject({ cidr: ranges.podCidr, ipipMode: "Always" });
      expect(await specOf("BGPPeer", "spine")).toMatchObject({ peerIP: "192.0.2.240", asNumber: 65000 });
      expect(await specOf("BGPConfiguration", "default")).toMatchObject({ nodeToNodeMeshEnabled: false });
      expect(await specOf("Node", "b")).toMatchObject({ bgp: { asNumber: 65002 } });
    });

    it("updates what changed, and deletes what was removed", async () => {
      await withBgp(undefined, { pools: { pool: { ...pool, encapsulation: "none" } }, bgp: { peers: { tor } } }).up();
      expect(await specOf("IPPool", "pool")).toMatchObject({ ipipMode: "Never" });
      expect(await specOf("BGPPeer", "spine")).toBeUndefined();
      expect(await specOf("BGPPeer", "tor")).toBeDefined();
      expect(JSON.stringify(await specOf("Node", "b"))).not.toContain("asNumber");
    });

    it("refuses a change of datastore", async () => {
      expect(await using({ pools: { pool } }).previewFailure()).toContain("would change the datastore from etcd");
    });

    it("deletes its objects on destroy, and leaves the hosts' own certificates", async () => {
      await a.run("cp -r /etc/calico /usr/local/bin /root");
      await stack.destroy();
      expect([await leftOn(a), await leftOn(b)]).toEqual(["", ""]);
      await b.run("test -s /etc/ssl/etcd/node-b-key.pem");
      await a.run("cp -r /root/calico /etc; cp /root/bin/* /usr/local/bin");
      expect([await specOf("IPPool", "pool"), await specOf("BGPPeer", "tor")]).toEqual([undefined, undefined]);
    });

    it("adopts a pool only as it is, and leaves it on destroy", async () => {
      const spec = { cidr: ranges.podCidr, blockSize: 24, ipipMode: "Always", natOutgoing: true };
      const stdin = JSON.stringify({
        apiVersion: "projectcalico.org/v3",
        kind: "IPPool",
        metadata: { name: "pool" },
        spec,
      });
      await a.run("calicoctl.sh apply --filename=-", { stdin });
      const adopting = (fields: object) =>
        onEtcd({ install: false, nodes: nodesOf(a), pools: { pool: { ...pool, adopt: true, ...fields } } });

      expect(await adopting({}).upFailure()).toContain("pools.pool.blockSize: cannot change from 24 to 26");
      await adopting({ blockSize: 24, nodeSelector: "has(a)" }).up();
      await stack.destroy();
      expect(await specOf("IPPool", "pool")).toMatchObject({ ...spec, nodeSelector: "has(a)" });
    });
  });
});
