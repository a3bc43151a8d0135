import { cp, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { generateKey, pendingReloads, type Ping, startPing } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { repoPath } from "../../../tools/paths";
import { linuxRoot, skipped } from "../../support/skip";
import type { Preview } from "../../support/stack";

/** A copy of the package, which a test can turn into a later release. */
async function copyPackage(): Promise<string> {
  const copy = await mkdtemp(path.join(os.tmpdir(), "podnet-release-"));
  for (const part of ["dist", "packages", "Pulumi.yaml", "package.json"])
    await cp(repoPath(part), path.join(copy, part), { recursive: true });
  await symlink(repoPath("node_modules"), path.join(copy, "node_modules"));
  return copy;
}

describe.skipIf(skipped("changes to a live mesh", linuxRoot))("while other nodes' pods ping each other", () => {
  let mesh: LabMesh;
  let release: string;
  let pings: Ping[];
  const zone = (...members: string[]) => ({
    rack: { transferCidr: "10.9.0.0/24", interfaces: Object.fromEntries(members.map((name) => [name, "eno2"])) },
  });
  const peersOf = async (name: string) =>
    (await mesh.host(name).run("wg show kube-wg0 allowed-ips")).trim().split("\n");

  async function change(): Promise<Preview> {
    const preview = await mesh.configured.preview();
    await mesh.stack.up();
    return preview;
  }

  beforeAll(async () => {
    release = await copyPackage();
    mesh = await LabMesh.create({ a: 1, b: 2, z: 3, c: 4 }, { program: release });
    await mesh.lab.cable(
      "eno2",
      ["a", "z", "c"].map((name) => mesh.host(name)),
    );
    mesh.args.zones = zone("a", "z");
    mesh.args.usePresharedKey = true;
    await mesh.up();
  });
  afterAll(async () => {
    await mesh.dispose();
    await rm(release, { recursive: true });
  });

  // One ping crosses a tunnel, the other a zone.
  beforeEach(async () => {
    const from = await mesh.pod("a");
    pings = await Promise.all(["b", "z"].map(async (name) => startPing(from, (await mesh.pod(name)).address)));
  });
  afterEach(async () => {
    for (const report of await Promise.all(pings.map((ping) => ping.stop()))) expect(report).toMatchObject({ lost: 0 });
    expect(await mesh.brokenPairs({ seconds: 10 })).toEqual([]);
    expect(await pendingReloads(mesh.hosts.values())).toEqual([]);
  });

  it("a node is added, another joins a zone, and every tunnel gets a new keepalive", async () => {
    mesh.enlist(await mesh.lab.addHost("d"), { index: 5 });
    mesh.args.zones = zone("a", "z", "c");
    mesh.args.keepaliveSeconds = 15;
    const { changes, warnings } = await change();
    expect(changes).toEqual(expect.arrayContaining(["create mesh/d", "create mesh/d/key", "update mesh/rack"]));
    expect(changes.filter((step) => step.startsWith("update") && step.endsWith("/prepare"))).toEqual([
      "update mesh/c/prepare",
    ]);
    expect(warnings).toEqual([]);
    expect(await mesh.host("a").run("ip route get 172.18.4.2")).toContain("dev eno2");
  });

  it("a node leaves its zone with a new index, and another gets a new endpoint and port", async () => {
    await mesh.discardPod("c");
    mesh.args.zones = zone("a", "z");
    mesh.node("c").index = 40;
    Object.assign(mesh.node("d"), { endpoint: mesh.host("d").address6, listenPort: 51000 });
    const { changes, warnings } = await change();
    expect(changes).toEqual(expect.arrayContaining(["update mesh/c", "update mesh/d", "update mesh/rack"]));
    expect(warnings).toEqual([expect.stringMatching(/pods must be restarted.*172\.18\.40\.0\/24/)]);
    expect((await networkOf(mesh.host("c"))).filter((line) => /^address (kube|eno2)/.test(line))).toEqual([
      "address kube-br0 172.18.40.1/24",
      "address kube-wg0 172.18.0.40/24",
    ]);
    // d still dials over IPv4, and the pair talks by whichever end calls first.
    expect(["[2001:db8::5]:51000", "192.0.2.5:51000"]).toContain((await mesh.status("a")).peers.d?.endpoint);
    expect(await mesh.host("a").run("grep '^peer d ' /var/lib/kubenet/view")).toContain(" [2001:db8::5]:51000 ");
  });

  it("a node is renamed and keeps its key, and another's key is rotated", async () => {
    const before = (await mesh.outputs()).nodes;
    const renamed = await startPing(await mesh.pod("a"), (await mesh.pod("d")).address);
    mesh.rename("d", "e");
    mesh.node("c").keyVersion = 2;
    const { changes } = await change();
    expect(changes).toEqual(expect.arrayContaining(["create mesh/e", "delete mesh/d", "update mesh/c/key"]));
    expect(await renamed.stop()).toMatchObject({ lost: 0 });

    const { nodes } = await mesh.outputs();
    expect(nodes.e?.publicKey).toBe(before.d?.publicKey);
    expect(nodes.c?.publicKey).not.toBe(before.c?.publicKey);
    expect(await peersOf("b")).toHaveLength(4);
    expect(await peersOf("b")).toContainEqual(expect.stringContaining(`${nodes.c?.publicKey ?? ""}\t172.18.`));
  });

  it("the SSH key is rotated, and the host program upgraded", async () => {
    const keyFile = path.join(mesh.lab.folder, "second-key");
    const { privateKey } = await generateKey(keyFile);
    for (const host of mesh.hosts.values())
      await host.run("cp /root/.ssh/authorized_keys /root/first-key; cat >/root/.ssh/authorized_keys", {
        stdin: await readFile(`${keyFile}.pub`),
      });
    mesh.args.ssh = { privateKey };
    for (const [file, from, to] of [
      ["program/main.sh", "usage:", "Usage:"],
      ["kubenet.timer", "Repair the", "Mend the"],
    ] as const) {
      const source = path.join(release, "packages/kubenet/host", file);
      await writeFile(source, (await readFile(source, "utf8")).replace(from, to));
    }
    const { steps, changes } = await change();
    expect(changes).toEqual(expect.arrayContaining(["update mesh/a/prepare", "update mesh/a/cleanup"]));
    const { oldState, newState } = steps.find((step) => step.name === "mesh") ?? {};
    expect(newState?.inputs?.hostProgram).not.toBe(oldState?.inputs?.hostProgram);
    expect((await mesh.host("a").attempt("kubenet")).stderr).toContain("Usage:");
    expect(await mesh.host("a").run("systemctl show -P Description kubenet.timer")).toContain("Mend the");
    for (const host of mesh.hosts.values()) await host.run("cat /root/first-key >>/root/.ssh/authorized_keys");
    mesh.args.ssh = undefined;
  });

  it("a machine is rebuilt, and another node removed", async () => {
    await mesh.discardPod("c");
    await mesh.discardPod("e");
    await mesh.host("c").rebuild();
    mesh.node("c").instanceId = "second";
    mesh.drop("e");
    const { changes } = await change();
    expect(changes).toEqual(expect.arrayContaining(["update mesh/c/prepare", "delete mesh/e/cleanup"]));
    expect(await peersOf("b")).toHaveLength(3);
    expect((await networkOf(mesh.host("e"))).filter((line) => /kube|172\.18/i.test(line))).toEqual([]);
  });

  it("the preshared key is replaced, which is verified", async () => {
    const output = await mesh.stack.up({ args: ["--replace", "**::mesh/preshared-key"] });
    expect(output).toMatch(/mesh\/a\/verify updated/);
  });

  it("and afterwards, every host is as a fresh install would be", async () => {
    const preshared = (await mesh.host("b").run("wg show kube-wg0 preshared-keys | cut -f 2 | sort -u")).trim();
    expect(preshared).toMatch(/^\S{43}=$/);
    expect(mesh.stack.stateText()).not.toContain(preshared);
    for (const ping of pings.splice(0)) await ping.stop();

    // Keys and the ids of claims are random, so only the files that hold them may differ.
    const describe = async (name: string) =>
      (await networkOf(mesh.host(name)))
        .map((line) => line.replace(/\S{43}=/, "KEY").replace(/^\w+(?= .*(privatekey|view|owner)$)/, ""))
        .sort();
    const names = Object.keys(mesh.args.nodes);
    const changed = await Promise.all(names.map(describe));
    await Promise.all(names.map((name) => mesh.discardPod(name)));
    await mesh.stack.destroy();
    await mesh.up();
    expect(await Promise.all(names.map(describe))).toEqual(changed);
  });
});
