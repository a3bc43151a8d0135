// The components that work in the cluster, through the plugin, on a real API server. The nodes are fake.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Cluster, needsCluster } from "../../support/cluster";
import { Fakes } from "../../support/contiv/fakes";
import { addContivHost } from "../../support/contiv/hosts";
import { Lab } from "../../support/lab";
import { skipped } from "../../support/skip";
import { secret, TestStack } from "../../support/stack";
import { base, master } from "../../unit/contiv/args";

describe.skipIf(skipped("the plugin on an API server", ...needsCluster))("the plugin on an API server", () => {
  const system = { namespace: "kube-system" };
  let lab: Lab, cluster: Cluster, stack: TestStack;

  /** With a provider of the program's own, and no kubeconfig anywhere else. */
  const program = (type: string, properties: object, output: string) =>
    stack.rewrite({
      config: { kubeconfig: { type: "string", secret: true }, sshKey: { type: "string", secret: true } },
      resources: {
        cluster: { type: "pulumi:providers:kubernetes", properties: { kubeconfig: "${kubeconfig}" } },
        network: { type: `podnet:${type}`, properties, options: { providers: ["${cluster}"] } },
      },
      outputs: { result: `\${network.${output}}` },
    });

  async function expectLife(deployed: TestStack, agent: string, result: unknown): Promise<void> {
    expect(await deployed.up()).not.toContain("SKIPPED");
    expect(await cluster.exists("daemonset", agent, system)).toBe(true);
    expect(await deployed.outputs()).toMatchObject({ result });
    expect((await deployed.preview()).changes).toEqual([]);
    await deployed.destroy();
    expect(await cluster.exists("daemonset", agent, system)).toBe(false);
  }

  beforeAll(async () => {
    lab = await Lab.create();
    cluster = await Cluster.create(lab);
    await cluster.addFakeNode("m1", { labels: { "node-role.kubernetes.io/master": "" } });
    cluster.startFakeKubelet();
    const config = { kubeconfig: secret(readFileSync(cluster.kubeconfig, "utf8")), sshKey: secret(lab.ssh.privateKey) };
    stack = await TestStack.create({ namespace: lab.namespace, yaml: {}, config });
  });
  afterAll(async () => {
    await stack.dispose();
    await lab.dispose();
  });

  it("deploys CalicoNetwork, whose preview asks the cluster through that provider", async () => {
    const args = { podCidr: "10.233.64.0/18", serviceCidr: "10.96.0.0/16", verify: false };
    const pools = { main: { cidr: "10.233.64.0/19", encapsulation: "vxlan" } };
    const calico = (version: string) => program("CalicoNetwork", { ...args, pools, version }, "pools");
    await calico("3.32.1").up();
    expect(await calico("3.31.7").previewFailure()).toContain("version: goes back");
    await expectLife(calico("3.32.1"), "calico-node", { main: { blockSize: 26 } });
  });

  it("deploys MultusAttachments", async () => {
    const args = { version: "4.3.0", attachments: { lan: { macvlan: { master: "eno2" } } } };
    const annotations = { "k8s.v1.cni.cncf.io/networks": expect.stringContaining("lan") as string };
    await expectLife(program("MultusAttachments", args, "attachments"), "multus", { lan: { annotations } });
  });

  it("deploys NetworkPolicyEnforcer, whose verify reaches the cluster through that provider", async () => {
    const args = { version: "1.1.1", timeoutSeconds: 10, nodeAgent: { nodeSelector: { absent: "true" } } };
    const output = await program("NetworkPolicyEnforcer", args, "ready").upFailure();
    expect(output).toMatch(
      /NetworkPolicyEnforcer "network" has 1 problem:\s+- verify: finds no node that could enforce/,
    );
    expect(output).not.toMatch(/^\s+at /m);
    await expectLife(
      program("NetworkPolicyEnforcer", { version: "1.1.1", verify: false }, "ready"),
      "kube-network-policies",
      true,
    );
  });

  it("deploys ContivNetwork, against the fake netmaster", async ({ onTestFinished }) => {
    const [fakes, host] = [new Fakes(), await addContivHost(lab, "m1")];
    onTestFinished(() => fakes.close());
    await fakes.serveOn(host, { etcd: true });
    const args = { ...base, verify: false, ssh: { privateKey: "${sshKey}" }, nodes: { m1: master(host.address) } };
    const urls = [expect.stringContaining(host.address) as string];
    await expectLife(program("ContivNetwork", args, "apiProxyUrls"), "contiv-netplugin", urls);
  });
});
