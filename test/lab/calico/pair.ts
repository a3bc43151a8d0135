// A cluster of real kubelets for Calico's own programs.
import { expect, onTestFailed } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { ranges, Site } from "../../engine/calico/support";
import { nodesOf, serveCalicoctl } from "../../support/calico";
import { type KubePod, needsCluster } from "../../support/cluster";
import { eventually, type Host, reaches } from "../../support/lab";
import { requirement, skipped } from "../../support/skip";
import type { TestStack } from "../../support/stack";
import { addCalicoImages, hasPrograms, machineFolders, programAt, registry } from "./images";

const programs = requirement(
  hasPrograms("calico-node", "calico", "install", "kube-controllers", "calicoctl"),
  "PODNET_CALICO_BIN, a folder with Calico 3.32's programs",
  { unobtainableInCi: true },
);
export const isSkipped = skipped("Calico's own programs", ...needsCluster, programs);
export const patiently = { timeout: 180_000 };

/** Two nodes that are NotReady for want of a CNI. */
export class Pair {
  args!: CalicoNetworkArgs;
  site!: Site;
  stack!: TestStack;
  a!: Host;
  b!: Host;

  async create(): Promise<void> {
    const { lab, cluster } = (this.site = await Site.create());
    [this.a, this.b, this.stack] = await Promise.all([lab.addHost("a"), lab.addHost("b"), this.site.addStack()]);
    await addCalicoImages(cluster);
    for (const host of [this.a, this.b]) await this.join(host);
    const { url } = await serveCalicoctl(this.a);
    const hosts = { ssh: lab.ssh, nodes: nodesOf(this.a, this.b), calicoctl: { url } };
    this.args = { version: "3.32.1", ...ranges, ...hosts, images: { registry }, rolloutTimeoutSeconds: 400 };
  }

  async join(host: Host): Promise<void> {
    await host.run(machineFolders);
    const nodeIp = `${host.address},${host.address6}`;
    await this.site.cluster.join(host, { nodeIp, cniPlugins: ["loopback", "portmap"] });
  }

  /** The stack with changes that are not kept. */
  trying(changes: Partial<CalicoNetworkArgs>): TestStack {
    return this.stack.configure({ calico: { ...this.args, ...changes } });
  }

  /** Runs Calico's BIRD on a host outside the cluster, with these protocols beside the basic ones. */
  async startRouter(router: Host, protocols: string): Promise<void> {
    const basics = `router id ${router.address}; protocol device {} protocol kernel { export all; }`;
    await router.writeFile("/etc/bird.conf", `${basics}\n${protocols}`);
    await this.site.lab.run(["cp", programAt("bird"), `${router.rootPath}/usr/local/bin`]);
    router.spawn("bird -f -c /etc/bird.conf -s /run/bird.ctl");
  }

  up(changes: Partial<CalicoNetworkArgs>): Promise<string> {
    onTestFailed(async () =>
      console.error(await this.site.cluster.kubectl(["describe", "pods", "-A"]), await this.logs(40)),
    );
    return this.stack.configure({ calico: (this.args = { ...this.args, ...changes }) }).up();
  }

  async logs(lines = -1): Promise<string> {
    const which = ["--namespace=kube-system", "--selector=app.kubernetes.io/part-of=calico", "--all-containers"];
    return (await this.site.cluster.tryKubectl(["logs", ...which, "--ignore-errors", "--prefix", `--tail=${lines}`]))
      .output;
  }

  /** The log lines about a missing right or an ignored object. */
  async complaints(): Promise<string[]> {
    return (await this.logs()).split("\n").filter((line) => /forbidden|validation failed/i.test(line));
  }

  startPods(name: string): Promise<[KubePod, KubePod]> {
    const start = (node: string) => this.site.cluster.startPod(`${name}-${node}`, { node, labels: { node } });
    return Promise.all([start("a"), start("b")]);
  }

  async expectPolicyToCut(from: KubePod, to: KubePod): Promise<void> {
    const spec = { podSelector: { matchLabels: { node: to.host.name } }, policyTypes: ["Ingress"] };
    const { cluster } = this.site;
    await cluster.apply({
      apiVersion: "networking.k8s.io/v1",
      kind: "NetworkPolicy",
      metadata: { name: "shut" },
      spec,
    });
    await eventually(async () => !(await reaches(from, to.address)), patiently);
    expect(await reaches(to, from.address)).toBe(true);
    await cluster.kubectl(["delete", "networkpolicy", "shut"]);
    await eventually(() => reaches(from, to.address), patiently);
  }
}
