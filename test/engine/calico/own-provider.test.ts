// The checks of the live cluster, where the program gives the component a Kubernetes provider of its own.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { needsCluster } from "../../support/cluster";
import { skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";
import { ranges, Site } from "./support";

const source = `
  const pulumi = require("@pulumi/pulumi");
  const { local } = require("@pulumi/command");
  const k8s = require("@pulumi/kubernetes");
  const { CalicoNetwork } = require("pulumi-podnet");

  const { args, isNewCluster } = new pulumi.Config().requireObject("test");
  const kubeconfig = isNewCluster ? new local.Command("cluster", { create: "true" }).stdout : process.env.KUBECONFIG;
  new CalicoNetwork("calico", args, { providers: [new k8s.Provider("cluster", { kubeconfig })] });`;

describe.skipIf(skipped("a provider of the program's own", ...needsCluster))("a provider of the program's own", () => {
  let site: Site, stack: TestStack;

  const withVersion = (version: string, isNewCluster = false) =>
    stack.configure({ test: { args: { version, ...ranges, verify: false }, isNewCluster } });

  beforeAll(async () => {
    site = await Site.create();
    await site.cluster.addFakeNode("a");
    site.startStandIns();
    stack = await TestStack.create({ namespace: site.lab.namespace, kubeconfig: site.cluster.kubeconfig, source });
    await withVersion("3.32.1").up();
  });
  afterAll(async () => {
    await stack.dispose();
    await site.dispose();
  });

  it("lets the preview ask the cluster, although it has no context", async () => {
    expect(await withVersion("3.31.7").previewFailure()).toContain("version: goes back from 3.32.1 to 3.31.7");
  });

  it("does not fall back on KUBECONFIG while its own kubeconfig is unknown", async () => {
    const { output } = await withVersion("3.31.7", true).pulumi(["preview"]);
    expect(output).toMatch(/command:local:Command cluster create/);
    expect(output).not.toMatch(/goes back|could not finish|SKIPPED/);
  });
});
