import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const rollouts = ["steps", "atomic"] as const;

describe.skipIf(skipped("podnet status", linuxRoot)).each(rollouts)("podnet status of a mesh with %s", (rollout) => {
  let mesh: LabMesh;

  /** Runs the command that the report ends with. */
  async function repair(report: string): Promise<void> {
    const { code, output } = await mesh.stack.paste(/^To repair: (.*)$/m.exec(report)?.[1] ?? "false");
    expect(code, output).toBe(0);
    expect(await mesh.stack.podnet("status")).toMatchObject({ code: 0 });
    expect(await mesh.brokenPairs()).toEqual([]);
  }

  async function failingReport(...args: string[]): Promise<string> {
    const { code, stdout, output } = await mesh.stack.podnet("status", ...args);
    expect(code, output).toBe(1);
    return stdout;
  }

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 });
    Object.assign(mesh.args, { rollout, usePresharedKey: true });
    mesh.args.nodes.planned = { index: 9, host: "192.0.2.99", offline: true };
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("has a row for each node, and changes nothing", async () => {
    const before = await mesh.networks();
    const { code, stdout } = await mesh.stack.podnet("status", "--stack", "test");
    expect([code, ...stdout.trim().split("\n")]).toEqual([
      0,
      'KubenetMesh "mesh"',
      "NODE     REACHABLE  HEALTH   PROGRAM  VIEW  KEY",
      "a        yes        healthy  same     same  same",
      "b        yes        healthy  same     same  same",
      "c        yes        healthy  same     same  same",
      "planned  -          offline  -        -     -",
    ]);
    expect(await mesh.networks()).toEqual(before);
    mesh.drop("planned");
    await mesh.up();
  });

  it("finds an edited view and an edited program, which Pulumi does not", async () => {
    await mesh.host("b").run("sed -i 's/^tunnel 51820 1420 10/tunnel 51820 1420 9/' /var/lib/kubenet/view");
    await mesh.host("c").run("echo '# edited' >>/usr/local/sbin/kubenet");
    expect((await mesh.configured.preview()).changes).toEqual([]);
    const report = await failingReport();
    expect(report).toMatch(/\n\nb: its view is not as in the state\nc: its program is not as in the state\n/);
    await repair(report);
  });

  it("finds a host whose files were wiped, and the repair keeps its pod", async () => {
    await mesh.host("b").run("rm -r /var/lib/kubenet /usr/local/sbin/kubenet");
    const report = await failingReport();
    expect(report).toMatch(/^b +yes +unhealthy +missing +missing +missing$/m);
    await repair(report);
  });

  it("finds a machine that is down, and one that was rebuilt", async () => {
    await mesh.discardPod("c");
    await mesh.host("c").stop();
    expect(JSON.parse(await failingReport("--json"))).toMatchObject({
      healthy: false,
      components: [{ nodes: { a: { reachable: true, deadPeers: ["c"] }, c: { reachable: false } } }],
    });
    expect(await failingReport()).toMatch(/^c: .* set `offline` on it/m);
    await mesh.host("c").rebuild();
    const report = await failingReport();
    expect(report).toContain("c: /var/lib/kubenet/owner does not name podnet/test/mesh/c");
    expect(/^To repair: .*/m.exec(report)?.[0]).not.toMatch(/mesh\/[ab]\//);
    await repair(report);
  });

  it("marks a dead pair, and no other, in the graph", async () => {
    await mesh.host("a").run(`iptables -A INPUT -s ${mesh.host("b").address} -j DROP`);
    const graph = await failingReport("--format", "mermaid");
    expect(graph.split("\n").filter((line) => line.includes("DEAD"))).toEqual(['  v0 x--x|"DEAD: tunnel"| v1']);
  });

  it("passes on why Pulumi cannot read a stack", async () => {
    const { code, stderr } = await mesh.stack.podnet("status", "--stack", "mistyped");
    expect([code, stderr]).toEqual([1, expect.stringMatching(/mistyped[^]*The stack cannot be read/)]);
  });
});
