import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("deployments that go wrong", linuxRoot))("a mesh", () => {
  let mesh: LabMesh;
  const survivors = { nodes: ["a", "b"] };

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 });
    mesh.args.ssh = { ...mesh.lab.ssh, dialErrorLimit: 1 };
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("keeps its last good configuration on a full disk, and is whole again after a revert", async () => {
    const before = await Promise.all(["a", "b", "c"].map((name) => networkOf(mesh.host(name))));
    await mesh.host("c").run(`
      cp -a /var/lib/kubenet /tmp/saved; mount -t tmpfs -o size=64k full /var/lib/kubenet; cp -a /tmp/saved/. /var/lib/kubenet
      cat /dev/zero >/var/lib/kubenet/filler 2>/dev/null || :`);
    // A failed rename, with a change that reaches the other hosts.
    mesh.rename("c", "renamed");
    mesh.args.keepaliveSeconds = 7;
    // Pulumi starts no step after a failure, so the full host is held back until another has applied.
    const markLock = mesh.host("c").spawn("flock /run sh -c 'echo held; sleep 600'");
    await markLock.waitFor(/held/);
    const failure = mesh.configured.upFailure();
    await eventually(() => mesh.host("a").run("wg show kube-wg0 persistent-keepalive | grep -w '7$'"), {
      timeout: 120_000,
    });
    await markLock.stop();
    expect(await failure).toMatch(
      /renamed: cannot write \/var\/lib\/kubenet\/\S+ \(No space left on device\)\. Free some space/,
    );
    await mesh.host("c").run("ip link del kube-br0; kubenet sync");
    expect(await mesh.brokenPairs()).toEqual([]);

    await mesh.host("c").run("rm /var/lib/kubenet/filler");
    mesh.rename("renamed", "c");
    mesh.args.keepaliveSeconds = undefined;
    await mesh.up();
    expect(await Promise.all(["a", "b", "c"].map((name) => networkOf(mesh.host(name))))).toEqual(before);
  });

  it("undoes a change whose step failed halfway, when the program is reverted", async () => {
    const failing = '#!/bin/sh\n[ "$1" != set ] || exit 1\nexec /usr/bin/wg "$@"\n';
    await mesh.host("b").writeFile("/usr/local/bin/wg", failing, "755");
    Object.assign(mesh.args, { keepaliveSeconds: 7, masquerade: false });
    expect(await mesh.configured.upFailure()).toContain("b: cannot configure kube-wg0");
    expect(await mesh.host("b").run("iptables -t nat -S")).not.toContain("MASQUERADE");

    await mesh.host("b").run("rm /usr/local/bin/wg");
    Object.assign(mesh.args, { keepaliveSeconds: undefined, masquerade: undefined });
    await mesh.up();
    expect(await mesh.host("b").run("iptables -t nat -S")).toContain("MASQUERADE");
  });

  it.each(["SIGINT", "SIGKILL"] as const)(
    "converges after an `up` that got %s in the middle of a key rotation",
    async (signal) => {
      const lock = mesh.host("b").spawn("flock /run/kubenet/lock sh -c 'echo held; sleep 600'");
      await lock.waitFor(/held/);
      const keyVersion = (mesh.node("a").keyVersion ?? 1) + 1;
      mesh.node("a").keyVersion = keyVersion;
      const up = mesh.configured.startUp();
      await eventually(() => mesh.host("a").run(`grep -x ${keyVersion} /var/lib/kubenet/key-version`), {
        timeout: 120_000,
      });
      up.child.kill(signal);
      await lock.stop();
      await up.done;

      await mesh.stack.pulumi(["cancel", "--yes"]);
      await mesh.up();
      expect(await mesh.brokenPairs()).toEqual([]);
    },
  );

  it("goes on without a node that is offline, or that never existed", async () => {
    await mesh.discardPod("c");
    await mesh.host("c").stop();
    Object.assign(mesh.node("c"), { offline: true });
    mesh.args.nodes.planned = { index: 9, host: "192.0.2.99", offline: true };
    mesh.args.keepaliveSeconds = 8;
    await mesh.up();
    expect(await mesh.brokenPairs(survivors)).toEqual([]);
    expect((await mesh.outputs()).nodes).toMatchObject({
      a: { ready: true },
      c: { ready: false },
      planned: { publicKey: "" },
    });
    const { healthy, peers } = await mesh.status("a");
    expect([healthy, Object.keys(peers), peers.c?.state]).toEqual([true, ["b", "c"], "offline"]);
  });

  it("lets that node catch up", async () => {
    await mesh.host("c").start();
    mesh.node("c").offline = undefined;
    mesh.drop("planned");
    await mesh.up();
    expect(await mesh.host("c").run("wg show kube-wg0 persistent-keepalive")).toMatch(/\t8$/m);
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("names the cure for a machine that was rebuilt unannounced, and can abandon it", async () => {
    await mesh.discardPod("c");
    await mesh.host("c").rebuild();
    mesh.args.keepaliveSeconds = 9;
    expect(await mesh.configured.upFailure()).toContain(
      "c: this host does not have the key that its peers know. If it was rebuilt, give the node a new instanceId.",
    );

    await mesh.host("c").stop();
    mesh.node("c").offline = true;
    await mesh.up();
    mesh.drop("c");
    await mesh.up();
    expect(Object.keys((await mesh.status("a")).peers)).toEqual(["b"]);
    expect(await mesh.brokenPairs(survivors)).toEqual([]);
  });
});
