import { afterEach, describe, expect, it } from "vitest";
import { secret, type StackOptions, TestStack } from "../../support/stack";

describe("a preview of MultusAttachments", () => {
  let stack: TestStack;
  const open = async (options: StackOptions) => (stack = await TestStack.create(options));
  afterEach(() => stack.dispose());

  const storage = { macvlan: { master: "eno2" }, ipam: { whereabouts: { range: "10.56.0.0/24" } } };

  // Stored states hold these names. A release that changed one would delete a live object, or clean a live node.
  it("needs no cluster, has names that never change, and shows no credential", async () => {
    const multus = {
      version: "4.3.0",
      ssh: { password: secret("from-config") },
      nodes: { w1: { host: "192.0.2.1" } },
      attachments: { storage: { macvlan: { master: "eno2" }, nodes: { w1: {} } } },
    };
    const { steps, text } = await (await open({ config: { multus } })).preview();
    const children = steps.filter(({ urn, op }) => urn.includes("MultusAttachments$") && op === "create");
    expect(children.map(({ type, name }) => `${name} ${type.replace(/.*:/, "")}`).sort()).toEqual([
      "multus/installed Command",
      "multus/multus ClusterRole",
      "multus/multus ClusterRoleBinding",
      "multus/multus DaemonSet",
      "multus/multus ServiceAccount",
      "multus/multus-check DaemonSet",
      "multus/multus-cluster NamespacePatch",
      "multus/multus-owner NamespacePatch",
      "multus/network-attachment-definitions.k8s.cni.cncf.io CustomResourceDefinitionPatch",
      "multus/storage NetworkAttachmentDefinition",
      "multus/w1/apply Command",
      "multus/w1/apply/attempt Command",
      "multus/w1/cleanup Command",
      "multus/w1/labels NodePatch",
      "multus/w1/prepare Command",
      "multus/w1/prepare/attempt Command",
    ]);
    expect(text).not.toContain("from-config");
  });

  it("fails once, with every problem, no stack trace and no child", async () => {
    await open({ config: { multus: { attachments: { a: storage, b: { ...storage, macvlan: { mastr: "eno3" } } } } } });
    const output = await stack.previewFailure();
    expect(output).toMatch(
      /"multus" has 3 problems:\n.*Did you mean "master".*\n.*version: is required.*\n.*gives out 10.56.0.1 to/,
    );
    expect(output).not.toMatch(/\n\s+at |kubernetes:/);
  });

  it("fails for a pod that asks for an unknown attachment", async () => {
    const source = `
      const { MultusAttachments } = require("pulumi-podnet");
      new MultusAttachments("m", ${JSON.stringify({ install: false, attachments: { storage } })}).podAnnotations([{ name: "storag" }]);`;
    const output = await (await open({ source })).previewFailure();
    expect(output).toContain('"storag" is not an attachment. Did you mean "storage"?');
    expect(output).not.toMatch(/\n\s+at /);
  });
});
