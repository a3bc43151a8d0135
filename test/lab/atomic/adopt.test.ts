import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ansibleBaseline, playRole } from "../../support/ansible-baseline";
import { breakOurChains, LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("an atomic take-over", linuxRoot, ansibleBaseline))("hosts that run the Ansible role", () => {
  let mesh: LabMesh;
  const onAll = (script: string) => Promise.all([...mesh.hosts.values()].map((host) => host.run(script)));
  const installed =
    "ls /etc/cni/net.d /etc/systemd/system /usr/local/sbin | grep -E 'k8s|kubenet'; wg show kube-wg0 public-key";

  beforeAll(async () => {
    mesh = await LabMesh.create({ stats: 120, dione: 101, helene: 102 }, { debian: 12 });
    await mesh.lab.cable("eno2", [mesh.host("dione"), mesh.host("helene")]);
    mesh.args.zones = { encoder: { transferCidr: "172.18.191.0/24", interfaces: { dione: "eno2", helene: "eno2" } } };
    await playRole(mesh.lab, mesh.args);
    expect(await mesh.brokenPairs({ seconds: 10 })).toEqual([]);
    Object.assign(mesh.args, { adopt: true, rollout: "atomic" });
  });
  afterAll(() => mesh.dispose());

  it("all go back to the role, with their keys and pods, if one of them fails", async () => {
    const before = await onAll(installed);
    await breakOurChains(mesh.host("helene"));
    const output = await mesh.configured.upFailure();
    await mesh.host("helene").run("rm /usr/local/sbin/iptables-restore");
    expect(output).toMatch(/helene: iptables refuses the chain[^]*The change is rolled back: every host/);
    expect(await onAll(installed)).toEqual(before);
    expect(await mesh.brokenPairs({ seconds: 20 })).toEqual([]);
  });

  it("are taken over, one of them first, with no packet lost", async () => {
    const losses = await mesh.lossesDuring(async () => {
      for (const leaveToAnsible of [true, false]) {
        for (const node of ["stats", "helene"]) Object.assign(mesh.node(node), { leaveToAnsible });
        await mesh.up();
        expect(await mesh.stack.podnet("status")).toMatchObject({ code: 0 });
      }
    });
    expect(losses).toEqual([]);
    expect((await onAll(installed)).join()).not.toMatch(/k8s.json|kubenet-peer/);
  });

  it("are handed back one at a time", async () => {
    mesh.node("stats").leaveToAnsible = true;
    await mesh.up();
    expect(await mesh.host("stats").run(installed)).toContain("k8s.json");
    expect(await mesh.brokenPairs({ seconds: 20 })).toEqual([]);
  });
});
