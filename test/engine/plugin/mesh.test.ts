// The plugin under the real engine and the real Pulumi YAML. Nothing is dialled: these are previews, or offline nodes.
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { repoPath } from "../../../tools/paths";
import { tryRun } from "../../../tools/run";
import { secret, TestStack } from "../../support/stack";

const password = "a-login-password";
const node = (index: number, more: object = {}) => ({ index, host: `192.0.2.${index}`, ...more });
const args = { podCidr: "172.18.0.0/16", nodes: { a: node(1), b: node(2) } };
const mesh = (changes: object = {}) => ({ type: "podnet:KubenetMesh", properties: { ...args, ...changes } });

describe("a mesh in Pulumi YAML", () => {
  let stack: TestStack;

  const withResources = (resources: object, outputs: object = {}) =>
    stack.rewrite({ config: { password: { type: "string", secret: true } }, resources, outputs });

  beforeAll(async () => {
    stack = await TestStack.create({
      yaml: {},
      plugins: ["command", "random"],
      config: { password: secret(password), login: { password: secret(password) } },
    });
  });
  afterAll(() => stack.dispose());

  it("knows the planned addresses in its first preview", async () => {
    const text = await withResources(
      { pods: mesh() },
      { address: '${pods.addresses["b"].tunnelAddress}' },
    ).previewText();
    expect(text).toMatch(/address\s*: "172\.18\.0\.2"/);
  });

  it("has the resources and the errors of the same mesh in TypeScript", async () => {
    const twin = await TestStack.create({ plugins: ["command"], config: { mesh: args } });
    onTestFinished(() => twin.dispose());
    const urnsOf = async (one: TestStack) =>
      (await one.preview()).steps.flatMap(({ urn, type }) => (type.startsWith("pulumi:") ? [] : [urn])).sort();
    expect(await urnsOf(withResources({ mesh: mesh() }))).toEqual(await urnsOf(twin));

    const faults = { podCidr: "172.18.0.1/16", nodes: { a: node(1), b: node(2, { index: 1 }) } };
    const errorIn = (output: string) =>
      /KubenetMesh "mesh" has 2 problems:\n(\s+- .*\n)+/.exec(output.split("Diagnostics:")[1] ?? "")?.[0];
    const own = await withResources({ mesh: mesh(faults) }).previewFailure();
    expect(errorIn(own)).toBe(errorIn(await twin.configure({ mesh: faults }).previewFailure()));
    expect(errorIn(own)).toContain("podCidr");
    expect(own).not.toMatch(/^\s+at /m);
  });

  describe("with another resource's output", () => {
    const other = mesh({ podCidr: "172.19.0.0/16", nodes: { z: node(9) } });
    const withHost = (host: string) => withResources({ other, pods: mesh({ nodes: { a: { index: 1, host } } }) });

    it("previews while that is unknown", async () => {
      const { steps } = await withHost('${other.nodes["z"].endpoint}').preview();
      expect(steps.map(({ name }) => name)).toContain("pods/a");
    });

    it("checks it once it is known, and says so plainly", async () => {
      const output = await withHost('${other.addresses["z"].podCidr}').previewFailure();
      expect(output).toContain('nodes.a.host: "172.19.9.0/24" is not an IP address');
      expect(output).not.toMatch(/^\s+at |error serializing/m);
    });
  });

  it("inherits protect and retainOnDelete, and takes deletedWith", async () => {
    const site = { ...mesh(), options: { protect: true, retainOnDelete: true } };
    const pods = { ...mesh(), options: { parent: "${site}", deletedWith: "${site}" } };
    const { stdout, output } = await withResources({ site, pods }).pulumi(["preview", "--json"]);
    const { steps } = JSON.parse(stdout) as { steps: { urn: string; newState: object }[] };
    expect(steps.find(({ urn }) => urn.endsWith("::pods/a/cleanup"))?.newState, output).toMatchObject({
      protect: true,
      retainOnDelete: true,
      deletedWith: "urn:pulumi:test::podnet::podnet:index:KubenetMesh::site",
    });
  });

  it("fails if --exclude leaves a node out of the rollout", async () => {
    const output = await withResources({ pods: mesh({ rollout: "atomic" }) }).previewFailure({
      args: ["--exclude", "**::pods/b/cleanup"],
    });
    expect(output).toContain("the steps of b are left out");
  });

  it("says why a config object that holds a secret is refused", async () => {
    const output = await withResources({ pods: mesh({ ssh: "${login}" }) }).previewFailure();
    expect(output).toMatch(/ssh: must be a plain value.* Give each secret its own config key/);
    expect(output).not.toContain(password);
  });

  it("is judged by the policy pack", async () => {
    const output = await withResources({ pods: mesh() }).previewFailure({
      args: ["--policy-pack", repoPath("policy-pack")],
    });
    expect(output).toMatch(/require-host-key.*pods/);
  });

  it("keeps secrets out of the preview and the state, and podnet diff tells its changes", async () => {
    const laptop = { index: 9, publicKey: `${"A".repeat(43)}=` };
    const deployed = (nodes: object) => {
      const pods = mesh({ nodes, ssh: { password: "${password}" }, usePresharedKey: true, externalPeers: { laptop } });
      return withResources({ pods }, { file: '${pods.externalPeers["laptop"].config}' });
    };
    const a = node(1, { offline: true });
    const printed = [await deployed({ a }).previewText(), await stack.up()];
    expect(JSON.stringify(stack.state().find(({ type }) => type === "pulumi:pulumi:Stack"))).toContain("ciphertext");

    const { stdout: input } = await deployed({ a, c: node(3) }).pulumi(["preview", "--json"]);
    const { output } = await tryRun(process.execPath, [repoPath("dist", "cli", "main.js"), "diff"], { input });
    expect(output).toContain("+ Node c is added (index 3).");
    expect([...printed, input, stack.stateText()].join()).not.toContain(password);
  });
});
