// The change is a key rotation, since a pair whose ends disagree about that is cut. Most of the time goes into waiting
// for the hosts' deadline, so each case has a lab of its own and all wait together.
import { describe, it } from "vitest";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { holdAt, killAll, killPulumi, type Phase, phases, settled } from "../../support/rollout";
import { linuxRoot, skipped } from "../../support/skip";

async function withMesh(test: (mesh: LabMesh) => Promise<void>): Promise<void> {
  const mesh = await LabMesh.create({ a: 1, b: 2, c: 3 });
  try {
    mesh.args.rollout = "atomic";
    await mesh.up();
    await test(mesh);
  } finally {
    await mesh.dispose();
  }
}

const keyOf = (mesh: LabMesh) => mesh.host("b").run("wg show kube-wg0 public-key");

/** Starts to rotate b's key, and returns when b is in the middle of that phase. */
async function rotateUntil(mesh: LabMesh, phase: Phase) {
  const [oldKey, hold] = [await keyOf(mesh), await holdAt(mesh.host("b"), phase)];
  // Its own firewall must not keep a host from asking its peers.
  await mesh.host("b").run("iptables -A INPUT -p icmp -j DROP");
  mesh.node("b").keyVersion = 2;
  const up = mesh.configured.startUp();
  await hold.reached();
  if (phase === "confirm") await eventually(() => mesh.host("a").run("test -d /var/lib/kubenet/confirmed"));
  return { oldKey, hold, up };
}

async function revertArgs(mesh: LabMesh): Promise<void> {
  await mesh.stack.pulumi(["cancel", "--yes"]);
  mesh.node("b").keyVersion = undefined;
  await mesh.up();
}

describe.skipIf(skipped("interrupted rollouts", linuxRoot)).concurrent("an atomic rollout", () => {
  it.for(phases)("that is killed as it has hosts %s leaves all on one configuration", (phase, { expect }) =>
    withMesh(async (mesh) => {
      const { oldKey, hold, up } = await rotateUntil(mesh, phase);
      await killAll(up);
      await hold.release();
      await settled(mesh);
      expect((await keyOf(mesh)) === oldKey).toBe(phase !== "confirm");
      expect((await mesh.stack.podnet("status")).code).toBe(phase === "confirm" ? 1 : 0);

      await revertArgs(mesh);
      expect(await mesh.brokenPairs()).toEqual([]);
      expect(await mesh.stack.podnet("status")).toMatchObject({ code: 0 });
    }),
  );

  it.for(phases)("that loses its network as it has hosts %s does so too", (phase, { expect }) =>
    withMesh(async (mesh) => {
      const { oldKey, hold, up } = await rotateUntil(mesh, phase);
      await mesh.lab.run(
        "nft 'add table inet cut; add chain inet cut out { type filter hook output priority 0; }; add rule inet cut out tcp dport 22 drop'",
      );
      await mesh.lab.run(
        "nft 'add chain inet cut in { type filter hook input priority 0; }; add rule inet cut in tcp sport 22 drop'",
      );
      await hold.release();
      const { code, output } = await up.done;
      expect(code, output).not.toBe(0);
      expect(output).toContain("b: the connection was lost");
      await settled(mesh);
      expect((await keyOf(mesh)) === oldKey).toBe(phase !== "confirm");
    }),
  );

  it("that is killed and reverted at once ends with the old key", ({ expect }) =>
    withMesh(async (mesh) => {
      const { oldKey, hold, up } = await rotateUntil(mesh, "verify");
      await killAll(up);
      await hold.release();
      await revertArgs(mesh);
      expect(await keyOf(mesh)).toBe(oldKey);
      expect(await mesh.brokenPairs()).toEqual([]);
    }));

  it("whose Pulumi alone is killed does not go on to confirm", ({ expect }) =>
    withMesh(async (mesh) => {
      const { oldKey, hold, up } = await rotateUntil(mesh, "verify");
      await killPulumi(up);
      await hold.release();
      await settled(mesh);
      expect(await keyOf(mesh)).toBe(oldKey);
    }));

  it("is rolled back if a host reboots before any confirm, and that one comes up on the old configuration", ({
    expect,
  }) =>
    withMesh(async (mesh) => {
      const { oldKey, hold, up } = await rotateUntil(mesh, "verify");
      expect(await keyOf(mesh)).not.toBe(oldKey);
      await mesh.host("b").reboot();
      await hold.release();
      expect(await eventually(() => keyOf(mesh).then((key) => key.includes("=") && key))).toBe(oldKey);
      expect((await up.done).output).toContain("there is no word of that from b");
      await settled(mesh);
    }));

  it("leaves a host behind that is down at the confirm, which status names and a revert repairs", ({ expect }) =>
    withMesh(async (mesh) => {
      const { oldKey, hold, up } = await rotateUntil(mesh, "confirm");
      await mesh.host("b").reboot();
      await hold.release();
      expect((await up.done).output).toContain("The change is in force, but b may differ.");
      expect(await eventually(() => keyOf(mesh).then((key) => key.includes("=") && key))).toBe(oldKey);
      const { code, stdout } = await mesh.stack.podnet("status");
      expect([code, stdout]).toEqual([1, expect.stringContaining("b: it has missed a rollout that a and c confirmed")]);

      await revertArgs(mesh);
      expect(await mesh.brokenPairs()).toEqual([]);
    }));

  it("makes a second `up` wait until it has ended", ({ expect }) =>
    withMesh(async (mesh) => {
      const { hold, up } = await rotateUntil(mesh, "verify");
      // As someone does who takes the first for dead.
      await mesh.stack.pulumi(["cancel", "--yes"]);
      mesh.args.keepaliveSeconds = 7;
      const second = mesh.configured.startUp();
      await eventually(() => second.output().includes("begin: 0 of 1 hosts done, waiting for a"), { timeout: 180_000 });
      const keepalives = () => mesh.host("c").run("wg show kube-wg0 persistent-keepalive | cut -f 2");
      expect(await keepalives()).toBe("10\n10\n");

      await hold.release();
      expect((await up.done).output).toMatch(/mesh\/rollout updated/);
      expect((await second.done).output).toMatch(/mesh\/rollout updated/);
      expect(await keepalives()).toBe("7\n7\n");
      expect(await mesh.brokenPairs()).toEqual([]);
    }));
});
