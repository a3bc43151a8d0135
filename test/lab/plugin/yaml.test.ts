// examples/yaml on real hosts, in a folder with no Node project.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { LabMesh } from "../../support/mesh";
import { readYaml } from "../../support/pulumi/project";
import { linuxRoot, skipped } from "../../support/skip";
import { secret } from "../../support/stack";

interface Example {
  resources: { pods: { type: string; properties: object } };
  outputs: object;
}

describe.skipIf(skipped("the YAML example", linuxRoot))("the YAML example", () => {
  const { resources, outputs } = readYaml(repoPath("examples", "yaml", "Pulumi.yaml")) as Example;
  let mesh: LabMesh;

  /** The example, with the lab's hosts and login in place of its own. */
  function example(changes: object = {}) {
    const own = { nodes: mesh.args.nodes, ssh: { privateKey: "${sshKey}" } };
    const pods = { ...resources.pods, properties: { ...resources.pods.properties, ...own, ...changes } };
    return mesh.stack.rewrite({ config: { sshKey: { type: "string", secret: true } }, resources: { pods }, outputs });
  }

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 }, { yaml: {} });
    mesh.stack.configure({ sshKey: secret(mesh.lab.ssh.privateKey) });
  });
  afterAll(() => mesh.dispose());

  it("deploys with the atomic rollout, and pods reach each other", async () => {
    await example().up();
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(await mesh.stack.outputs()).toMatchObject({ nodes: { c: { ready: true, tunnelAddress: "172.18.0.3" } } });
    expect((await mesh.stack.preview()).changes).toEqual([]);
    expect(mesh.stack.stateText()).not.toContain("PRIVATE KEY");
  });

  it("is healthy to podnet status", async () => {
    const { code, output } = await mesh.stack.podnet("status");
    expect(code, output).toBe(0);
  });

  it("rolls back a port that a firewall blocks", async () => {
    await mesh
      .host("b")
      .run("iptables -I INPUT -p udp --dport 51900 -j DROP; iptables -I OUTPUT -p udp --dport 51900 -j DROP");
    const output = await example({ listenPort: 51900 }).upFailure();
    expect(output).toMatch(/rolled back/i);
    expect(output).not.toMatch(/^\s+at /m);
    expect(await mesh.brokenPairs({ seconds: 20 })).toEqual([]);
  });

  it("changes the mesh in steps as well, and destroys it", async () => {
    mesh.args.mtu = 1380;
    await example({ rollout: "steps", mtu: 1380 }).up();
    expect(await mesh.host("a").run("cat /sys/class/net/*/mtu")).toContain("1380");
    expect(await mesh.brokenPairs()).toEqual([]);
    await mesh.stack.destroy();
    expect(await mesh.host("a").run("ls /etc/cni/net.d")).toBe("");
  });
});
