import { writeFile } from "node:fs/promises";
import path from "node:path";
import { afterEach, describe, expect, it } from "vitest";
import { policies } from "../../../packages/policy";
import { repoPath } from "../../../tools/paths";
import { type StackOptions, TestStack } from "../../support/stack";
import { baseArgs } from "../../support/summaries";

const pack = ["--policy-pack", repoPath("policy-pack")];
const secret = "hunter2-hunter2";

const imports = `
  const { local } = require("@pulumi/command");
  const k8s = require("@pulumi/kubernetes");
  const pulumi = require("@pulumi/pulumi");
  const podnet = require("pulumi-podnet");
  const { mesh, calico, contiv, multus } = ${JSON.stringify(baseArgs)};
  const object = (name, apiVersion, kind, spec) =>
    new k8s.apiextensions.CustomResource(name, { apiVersion, kind, metadata: { name }, spec });
  const attachment = (name, config) =>
    object(name, "k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition", { config: pulumi.jsonStringify(config) });
  const unknown = new local.Command("server", { create: "true" }).stdout;
`;

/** `level policy (resource)` of each violation that the CLI printed. */
const reported = (output: string): string[] =>
  [...output.matchAll(/\[(mandatory|advisory)\] +(?:\[.*?\] +)?([a-z-]+) +\(.*: (.*)\)/g)].map(
    ([, level = "", policy = "", resource = ""]) => `${level} ${policy} (${resource})`,
  );

describe("the ready policy pack", () => {
  let stack: TestStack;
  const create = async (program: string, options?: StackOptions) =>
    (stack = await TestStack.create({ source: imports + program, ...options }));
  afterEach(() => stack.dispose());

  async function configured(config: object): Promise<string[]> {
    const file = path.join(stack.dir, "policy.json");
    await writeFile(file, JSON.stringify(config));
    return [...pack, "--policy-pack-config", file];
  }

  it("passes the networks, Multus and good objects, with the example's config, and only advises", async () => {
    await create(`
      const images = { registry: "registry.example.com/mirror" };
      const cluster = (name) => ({ providers: [new k8s.Provider(name, { kubeconfig: unknown })] });
      new podnet.KubenetMesh("mesh", { ...mesh, nodes: { a: { ...mesh.nodes.a, host: unknown } } });
      new podnet.MultusAttachments("multus", { ...multus, images });
      new podnet.CalicoNetwork("calico", { ...calico, images, nodes: { w1: {} } }, cluster("second"));
      new podnet.ContivNetwork("contiv", { ...contiv, images: { ...images, ovs: images.registry + "/ovs:1" } }, cluster("third"));
      object("tor", "crd.projectcalico.org/v1", "BGPPeer", { peerIP: unknown, asNumber: 65000 });
      attachment("lan", { cniVersion: "0.4.0", type: "macvlan", master: "eno3", ipam: { type: "dhcp" } });
    `);
    const config = ["--policy-pack-config", repoPath("examples", "github-actions", "policy.json")];
    const output = await stack.previewText({ args: [...pack, ...config] });
    expect(reported(output).sort()).toEqual([
      "advisory no-end-of-life (contiv)",
      "advisory no-risky-attachments (lan)",
      "advisory require-encryption (calico)",
      "advisory require-encryption (contiv)",
    ]);
  });

  it("finds a NetworkPolicy that nothing enforces, and waits for an enforcer that comes after it", async () => {
    await create(`
      new podnet.KubenetMesh("mesh", mesh);
      const policy = new k8s.networking.v1.NetworkPolicy("db", { spec: { podSelector: {} } });
      if (process.env.ENFORCE) policy.urn.apply(() => new podnet.NetworkPolicyEnforcer("policies", { version: "1.1.1" }));
    `);
    const args = await configured({ "require-policy-enforcer": "mandatory" });
    expect(await stack.previewFailure({ args })).toContain(
      '"mesh" enforces no policies, so nothing heeds NetworkPolicy "db"',
    );
    expect(await stack.previewText({ args, env: { ENFORCE: "1" } })).not.toContain("require-policy-enforcer");
  });

  it("stops a preview by each mandatory policy while hosts are unknown, and shows no secret", async () => {
    await create(`
      const nodes = { a: { index: 1, host: unknown } };
      new podnet.KubenetMesh("mesh", { ...mesh, nodes, ssh: { password: "${secret}" } });
      const cluster = { provider: new k8s.Provider("new", { kubeconfig: unknown }) };
      new podnet.CalicoNetwork("calico", { ...calico, podCidr: "172.18.0.0/17" });
      const role = new k8s.rbac.v1.ClusterRole("power", { rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }] }, cluster);
      const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role.metadata.name };
      new k8s.rbac.v1.ClusterRoleBinding("grant", { roleRef, subjects: [{ kind: "User", name: "system:node:a" }] }, cluster);
      object("tor", "crd.projectcalico.org/v1", "BGPPeer", { peerIP: unknown, password: pulumi.secret("${secret}") });
      attachment("lan", { cniVersion: "0.4.0", type: "macvlan", mode: "brigde", token: pulumi.secret("${secret}") });
    `);
    const args = await configured({
      "reserved-cidrs": { cidrs: ["10.100.0.0/16"] },
      "allowed-registries": { registries: ["registry.example.com"] },
      "no-ssh-passwords": "mandatory",
      "no-risky-attachments": "mandatory",
      "require-encryption": { exceptions: ["calico"] },
    });
    const output = await stack.previewFailure({ args: [...args, "--diff"] });
    expect(output).toMatch(/endpoints *: {\s*a: \[unknown\]/);
    const mandatory = policies.filter(({ enforcementLevel }) => enforcementLevel === "mandatory");
    expect(new Set(reported(output).map((line) => line.replace(/ \(.*/, "")))).toEqual(
      new Set(
        [...mandatory.map(({ name }) => name), "no-ssh-passwords", "no-risky-attachments"].map(
          (name) => `mandatory ${name}`,
        ),
      ),
    );
    expect(output).toContain('KubenetMesh "mesh" logs in to a with no pinned host key');
    expect(output).not.toContain(secret);
  });

  it("stops an update with no preview before the second of two colliding components is made", async () => {
    // Offline nodes are never dialled.
    await create(
      `
      const offline = (name) => ({ ...mesh, nodes: { [name]: { index: 1, host: name + ".invalid", offline: true } } });
      const first = new podnet.KubenetMesh("first", offline("a"));
      new podnet.KubenetMesh("second", offline("b"), { dependsOn: first });
      `,
      { plugins: ["command"] },
    );
    expect(reported(await stack.upFailure({ args: pack }))).toContain("mandatory no-overlapping-networks (second)");
    const urns = stack.state().map(({ urn }) => urn);
    expect(urns.filter((urn) => urn.includes("::first"))).not.toEqual([]);
    expect(urns.filter((urn) => urn.includes("::second"))).toEqual([]);
  });

  it("does not pass a component whose inputs the SDK withholds", async () => {
    const env = { PULUMI_NODEJS_SKIP_COMPONENT_INPUTS: "true" };
    await create(`new podnet.KubenetMesh("mesh", mesh);`, { plugins: ["command"], env });
    const output = await stack.previewFailure({ args: pack });
    expect(reported(output)).toContain("mandatory require-host-key (mesh)");
    expect(output).toContain("has no summary in its inputs");
  });
});
