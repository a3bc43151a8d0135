// The real program and the real probes on real kubelets, whose kernel is this machine's.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Cluster, importImage } from "../../support/cluster";
import { enforcerArgs, needsEnforcer, packEnforcer, probeObjects } from "../../support/enforcer";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";

describe.skipIf(skipped("the enforcer on real kubelets", ...needsEnforcer))("the enforcer's verify", () => {
  const nodes = ["a", "b"];
  let mesh: LabMesh, cluster: Cluster, stack: TestStack;
  let canQueue: boolean;

  /** Stands in for enforcement: drops what pods on that node send to these ports. */
  const drop = (node: string, ports: string, tools = "iptables ip6tables") =>
    mesh.host(node).run(`
      for tool in iptables ip6tables; do $tool -t mangle -F FORWARD; done
      for tool in ${tools}; do $tool -t mangle -A FORWARD -p tcp --dport ${ports} -j DROP; done`);

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2 });
    mesh.args.podCidrV6 = "fd00:18::/48";
    const packing = packEnforcer();
    [cluster] = await Promise.all([Cluster.create(mesh.lab), mesh.up()]);
    await Promise.all(
      nodes.map(async (node) => {
        await cluster.join(mesh.host(node), { cniPlugins: [] });
        await importImage(mesh.host(node), await packing);
        await cluster.waitUntilReady(node);
      }),
    );
    const trial = "add table inet trial; add chain inet trial trial; add rule inet trial trial queue";
    canQueue = (await mesh.host("a").attempt(["nft", "--check", trial])).status === 0;
    const config = { enforcer: { ...enforcerArgs, timeoutSeconds: 120 } };
    stack = await TestStack.create({ namespace: mesh.lab.namespace, kubeconfig: cluster.kubeconfig, config });
  });
  afterAll(async () => {
    await stack.dispose();
    await mesh.dispose();
  });

  it("names the kernel option where Ready pods enforce nothing, and passes on a kernel that has it", async () => {
    const { code, output } = await stack.startUp().done;
    const { status } = await cluster.get("daemonset", "kube-network-policies", { namespace: "kube-system" });
    expect(status.numberReady).toBe(2);
    expect(code === 0, output).toBe(canQueue);
    if (!canQueue)
      expect(output).toMatch(/denies passes on a and b\. The kernel needs CONFIG_NFT_QUEUE.* on a logs: .*nftables/);
    await eventually(async () => expect(await probeObjects(cluster)).toEqual([]));
  });

  it("takes neither a node that drops everything nor one that filters IPv4 alone for enforcing", async () => {
    await Promise.all([drop("a", "8080:8081"), drop("b", "8081", "iptables")]);
    const output = await stack.configure({ enforcer: { ...enforcerArgs, timeoutSeconds: 10 } }).upFailure();
    expect(output).toContain("a policy allows is dropped on a.");
    expect(output.includes("a policy denies passes on b."), output).toBe(!canQueue);
  });

  it("passes once every node drops the one port and passes the other", async () => {
    await Promise.all(nodes.map((node) => drop(node, "8081")));
    await stack.configure({ enforcer: enforcerArgs }).up();
    expect(await stack.outputs()).toEqual({ enforcer: { ready: true } });
  });
});
