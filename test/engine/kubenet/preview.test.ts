import { afterEach, describe, expect, it } from "vitest";
import { secret, type StackOptions, TestStack } from "../../support/stack";
import { hostKey } from "../../support/summaries";
import { roleCluster } from "../../unit/kubenet/meshes";

describe("a preview of a mesh", () => {
  let stack: TestStack;
  const open = async (options: StackOptions) =>
    (stack = await TestStack.create({ plugins: ["command", "random"], ...options }));
  afterEach(() => stack.dispose());

  // Stored states hold these URNs. A release that changed one would delete a live node's cleanup, or run it.
  it("has nodes, keys and zones in its tree, under URNs that never change, and shows no credential", async () => {
    const ssh = { password: secret("from-config"), proxy: { host: "192.0.2.250", password: "in-clear" } };
    await open({ config: { mesh: { ...roleCluster, ssh, usePresharedKey: true } } });
    const { steps, text } = await stack.preview();
    const urns = steps.map(({ urn }) => urn.replace("urn:pulumi:test::podnet::", "").replaceAll("podnet:index:", ""));
    expect(urns.filter((urn) => urn.startsWith("KubenetMesh") && !/helene|master/.test(urn)).sort()).toEqual([
      "KubenetMesh$KubenetNode$KubenetKey$command:remote:Command::mesh/dione/prepare",
      "KubenetMesh$KubenetNode$KubenetKey::mesh/dione/key",
      "KubenetMesh$KubenetNode$command:local:Command::mesh/dione/pod-settings",
      "KubenetMesh$KubenetNode$command:local:Command::mesh/dione/prepare/attempt",
      "KubenetMesh$KubenetNode$command:remote:Command::mesh/dione/apply",
      "KubenetMesh$KubenetNode$command:remote:Command::mesh/dione/cleanup",
      "KubenetMesh$KubenetNode$command:remote:Command::mesh/dione/verify",
      "KubenetMesh$KubenetNode::mesh/dione",
      "KubenetMesh$KubenetSettings::mesh/settings",
      "KubenetMesh$KubenetZone::mesh/encoder",
      "KubenetMesh$command:local:Command::mesh/applied",
      "KubenetMesh$command:local:Command::mesh/roster",
      "KubenetMesh$random:index/randomBytes:RandomBytes::mesh/preshared-key",
      "KubenetMesh::mesh",
    ]);
    expect(text).not.toContain("from-config");
    // Pulumi itself echoes config that is not marked secret.
    expect(JSON.stringify(steps)).not.toContain("in-clear");
  });

  it("fails once, with every problem, no stack trace and no child", async () => {
    await open({
      config: { mesh: { ...roleCluster, mtu: 7, nodes: { ...roleCluster.nodes, twin: { index: 101, hots: "a" } } } },
    });
    const output = await stack.previewFailure();
    expect(output).toMatch(
      /KubenetMesh "mesh" has 3 problems:\n.*nodes.twin.host: is required.*\n.*Did you mean "host".*\n.*mtu: 7/,
    );
    expect(output).not.toMatch(/\n\s+at |KubenetNode/);
  });

  it("looks hosts up in a knownHosts from another resource once it is known, and never names a secret host", async () => {
    const source = `
      const pulumi = require("@pulumi/pulumi");
      const { local } = require("@pulumi/command");
      const knownHosts = process.env.KNOWN ? pulumi.output(process.env.KNOWN) : new local.Command("scan", { create: "true" }).stdout;
      new (require("pulumi-podnet").KubenetMesh)("mesh", {
        podCidr: "172.18.0.0/16",
        ssh: { knownHosts },
        nodes: { a: { index: 1, host: "192.0.2.1" }, b: { index: 2, host: pulumi.secret("192.0.2.2") } },
      });`;
    await open({ source });
    expect((await stack.preview()).changes).toContain("create mesh/b/prepare");
    const output = await stack.previewFailure({ env: { KNOWN: `192.0.2.1 ${hostKey}` } });
    expect(output).toContain("nodes.b.host: ssh.knownHosts has no key for this host.");
    expect(output).not.toContain("192.0.2.2");
  });

  it("checks a value from another resource by the same rule, once it is known", async () => {
    const source = `
      const { KubenetMesh } = require("pulumi-podnet");
      const endpoint = require("@pulumi/pulumi").output("a.example:51820");
      new KubenetMesh("m", { podCidr: "10.1.0.0/16", nodes: { a: { index: 1, host: "192.0.2.1", endpoint } } });`;
    const output = await (await open({ source })).previewFailure();
    expect(output).toContain('nodes.a.endpoint: "a.example:51820" is not an IP address or a DNS name');
    expect(output).not.toMatch(/\n\s+at /);
  });

  it("is refused by the ready stack with no component, or with a mistyped key", async () => {
    await open({});
    expect(await stack.previewFailure()).toContain("No component is configured");
    expect(await stack.configure({ mehs: roleCluster }).previewFailure()).toContain('Did you mean "mesh"?');
  });

  it("reads quoted numbers, `yes` and empty keys in the config as they were meant", async () => {
    const nodes = { a: { index: "7", host: "192.0.2.1", behindNat: "yes" } };
    await open({ config: { mesh: { podCidr: "10.1.0.0/16", zones: null, masquerade: "False", nodes } } });
    const { steps } = await stack.preview();
    expect(steps.find(({ name }) => name === "mesh")?.newState?.inputs?.spec).toMatchObject({
      masquerade: false,
      nodes: { a: { index: 7, behindNat: true } },
    });
  });
});
