// One virtual machine models two distributions in turn, since a boot is slow.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually, type Host, pendingReloads } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const keyFile = "/var/lib/kubenet/kube-wg0.privatekey";

const hideModules = "mount --bind /srv/minimal /usr/lib/modules";
const restoreModules = "! mountpoint -q /usr/lib/modules || umount --lazy /usr/lib/modules";
const unloadModules = String.raw`
  lsmod | awk '$1 ~ /^(nft_compat|xt_.*|br_netfilter)$/ { print $1 }' | xargs -r rmmod`;

/** A second tree of modules, without those that RHEL 10 keeps in a package of their own. */
const makeMinimalModules = String.raw`
  cp -al /usr/lib/modules /srv/minimal
  find /srv/minimal \( -name 'nft_compat.ko*' -o -name 'xt_*' -o -name 'ip_set*' -o -name 'br_netfilter.ko*' \) -delete
  ${hideModules}
  depmod`;

describe.skipIf(skipped("hosts with a kernel of their own", linuxRoot))("a host", () => {
  let mesh: LabMesh;
  let vm: Host;
  const cniFiles = () => vm.run("[ ! -d /etc/cni ] || find /etc/cni -type f");

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1 });
    vm = await mesh.lab.addVirtualMachine("vm", { debian: 13 });
    mesh.enlist(vm, { index: 2 });
    mesh.args.usePresharedKey = true;
  });
  afterAll(() => mesh.dispose());

  describe("that lacks netfilter's modules", () => {
    // With dnf and no apt, the host counts as one of Red Hat's kin.
    beforeAll(() => vm.run(`rm /usr/bin/apt-get\n${makeMinimalModules}\n${unloadModules}`));
    afterAll(() => vm.run(restoreModules));

    it("is refused in the first step, which names the package and writes no CNI file", async () => {
      const output = await mesh.configured.upFailure();
      expect(output).toMatch(/vm: this host cannot join.*\n.*lacks netfilter's modules.*kernel-modules-extra/);
      expect(await cniFiles()).toBe("");
      expect(await vm.run("ip -o link; ls /etc/systemd/system /usr/local/sbin")).not.toContain("kube");
    });

    it("gets no CNI file while its firewall fails, if the modules go after the first step", async () => {
      await vm.run(restoreModules);
      const lock = vm.spawn("mkdir -p /run/kubenet; flock /run/kubenet/lock sh -c 'echo held; sleep 600'");
      await lock.waitFor(/held/);
      const loseModules = async () => {
        await eventually(() => vm.run(["pgrep", "-f", "^flock -w"]), { timeout: 300_000, interval: 1000 });
        await vm.run(hideModules);
        await eventually(() => vm.run(unloadModules));
        await lock.stop();
      };
      const [output] = await Promise.all([mesh.configured.upFailure(), loseModules()]);
      expect(output).toMatch(/vm: iptables refuses the chain KUBENET-FORWARD.*kernel-modules-extra/);
      expect(await vm.attempt("kubenet sync")).toMatchObject({ status: 1 });
      expect(await cniFiles()).toBe("");

      await vm.run(`${restoreModules}; kubenet sync`);
      expect(await cniFiles()).toMatch(/\.conflist$/m);
    });
  });

  describe("whose wg may open files in /etc/wireguard only", () => {
    const liveKey = async () => (await vm.run("wg show kube-wg0 public-key")).trim();
    const presharedKeyOn = (host: Host) => host.run("wg show kube-wg0 preshared-keys | cut -f 2");

    async function expectTraffic(): Promise<void> {
      expect(await mesh.brokenPairs({ seconds: 30 })).toEqual([]);
      expect(await presharedKeyOn(vm)).toMatch(/^\S{43}=$/m);
      expect(await presharedKeyOn(vm)).toBe(await presharedKeyOn(mesh.host("a")));
      expect(await liveKey()).toBe((await mesh.outputs()).nodes.vm?.publicKey);
    }

    beforeAll(async () => {
      await mesh.stack.destroy();
      await vm.run(["apparmor_parser", "--add"], { stdin: await readFile(path.join(__dirname, "wg.apparmor")) });
    });

    it("joins with a preshared key, and keeps the key that it had", async () => {
      const publicKey = await vm.run(`
        umask 077; mkdir -p /var/lib/kubenet; wg genkey >/etc/wireguard/key
        cp /etc/wireguard/key ${keyFile}; wg pubkey </etc/wireguard/key`);
      expect((await vm.attempt(`wg pubkey <${keyFile}`)).status, "the profile must be in force").toBe(1);

      await mesh.up();
      expect(await liveKey()).toBe(publicKey.trim());
      await expectTraffic();
      expect(await pendingReloads([vm])).toEqual([]);
    });

    it("repairs a lost tunnel by its timer", async () => {
      await vm.run("ip link del kube-wg0");
      await eventually(expectTraffic, { timeout: 300_000 });
    });

    it.each(["steps", "atomic"] as const)("rotates its key with the rollout %s", async (rollout) => {
      const before = await liveKey();
      mesh.args.rollout = rollout;
      mesh.node("vm").keyVersion = (mesh.node("vm").keyVersion ?? 1) + 1;
      await mesh.up();
      expect(await liveKey()).not.toBe(before);
      await expectTraffic();
    });
  });
});
