import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ansibleBaseline, playRole } from "../../support/ansible-baseline";
import { eventually, startPing } from "../../support/lab";
import { breakOurChains, LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("taking over from the Ansible role", linuxRoot, ansibleBaseline))(
  "hosts that run the role",
  () => {
    let mesh: LabMesh;
    let keys: string[];
    const names = ["stats", "dione", "helene"];
    const onAll = (script: string) => Promise.all(names.map((name) => mesh.host(name).run(script)));
    const roleFiles = "cd /etc; ls cni/net.d systemd/system/multi-user.target.wants | grep -E 'k8s|kubenet-' || :";
    const leave = (...left: string[]) =>
      names.forEach((name) => (mesh.node(name).leaveToAnsible = left.includes(name)));

    async function upWithoutLoss(): Promise<void> {
      const pairs = [
        ["stats", "dione"],
        ["dione", "helene"],
        ["helene", "stats"],
      ] as const;
      const pings = await Promise.all(
        pairs.map(async ([from, to]) => startPing(await mesh.pod(from), (await mesh.pod(to)).address)),
      );
      await mesh.up();
      for (const ping of pings) expect(await ping.stop()).toMatchObject({ lost: 0 });
    }

    beforeAll(async () => {
      mesh = await LabMesh.create({ stats: 120, dione: 101, helene: 102 }, { debian: 12 });
      await mesh.lab.cable("eno2", [mesh.host("dione"), mesh.host("helene")]);
      mesh.args.zones = { encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2" } } };
      await playRole(mesh.lab, mesh.args);
      // host-local goes round its range, so an old cluster has pods on the address that we reserve.
      await mesh.host("dione").writeFile("/var/lib/cni/networks/k8s/last_reserved_ip.0", "172.18.101.253");
      expect(await mesh.brokenPairs({ seconds: 10 })).toEqual([]);
      expect((await mesh.pod("dione")).address).toBe("172.18.101.254");
      keys = await onAll("wg show kube-wg0 public-key");
    });
    afterAll(() => mesh.dispose());

    it("are refused, unchanged, without adopt or with a plan that differs", async () => {
      const networks = () => Promise.all(names.map((name) => networkOf(mesh.host(name))));
      const before = await networks();
      expect(await mesh.configured.upFailure()).toContain("the Ansible role runs its pod network. Set adopt to true");

      const right = mesh.args;
      mesh.args = {
        ...right,
        adopt: true,
        bridge: "cni0",
        nodes: { ...right.nodes, stats: { ...mesh.node("stats"), index: 121 } },
      };
      const output = await mesh.configured.upFailure({ args: ["--continue-on-error"] });
      mesh.args = right;
      expect(output).toContain("its pods are in 172.18.120.0/24, and the plan says 172.18.121.0/24");
      expect(output).toContain("its pods are on the bridge kube-br0. Set bridge to that.");
      expect(await networks()).toEqual(before);
    });

    it("are not cut off from a peer that the args forgot", async () => {
      const forgotten = mesh.drop("stats");
      mesh.args.adopt = true;
      mesh.node("helene").leaveToAnsible = true;
      expect(await mesh.configured.upFailure()).toContain("the role's peer stats (172.18.120.0/24) is not in the mesh");
      mesh.args.nodes.stats = forgotten;
    });

    it("move one node first, with no packet lost", async () => {
      const untouched = await networkOf(mesh.host("helene"));
      leave("stats", "helene");
      await upWithoutLoss();
      expect(await mesh.host("dione").run(roleFiles)).toBe("");
      expect(await networkOf(mesh.host("helene"))).toEqual(untouched);
    });

    it("go back to the role, with their pods still running, also from a take-over that failed halfway", async () => {
      await breakOurChains(mesh.host("helene"));
      leave("stats");
      expect(await mesh.configured.upFailure()).toContain("helene: iptables refuses the chain");
      await mesh.host("helene").run("rm /usr/local/sbin/iptables-restore");

      leave(...names);
      await mesh.up();
      expect(await mesh.host("dione").run(roleFiles)).toMatch(/k8s.json[^]*kubenet-peer-helene/);
      expect(await mesh.host("dione").run("systemctl is-active kubenet-peer-helene; ls /usr/local/sbin")).not.toContain(
        "kubenet",
      );
      expect(await mesh.brokenPairs({ seconds: 20 })).toEqual([]);
    });

    it("all move, with no packet lost and the same keys and leases", async () => {
      leave();
      await upWithoutLoss();
      expect(await onAll("wg show kube-wg0 public-key")).toEqual(keys);
      expect(await onAll(roleFiles)).toEqual(["", "", ""]);
      expect((await mesh.host("helene").startPod("second")).address).toBe("172.18.102.3");
    });

    it("are right after a reboot, and ours alone once adopt is dropped", async () => {
      await mesh.discardPod("dione");
      await mesh.host("dione").reboot();
      await eventually(async () => expect(await mesh.brokenPairs({ seconds: 1 })).toEqual([]));

      mesh.args.adopt = undefined;
      await upWithoutLoss();
      await mesh.stack.destroy();
      for (const name of names)
        expect((await networkOf(mesh.host(name))).filter((line) => /kube|172\.18/i.test(line))).toEqual([]);
    });
  },
);
