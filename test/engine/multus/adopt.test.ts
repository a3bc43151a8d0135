// From kubectl's listing to a stack that owns the attachments, on a real API server.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { MultusAttachmentArgs, MultusAttachmentsArgs } from "../../../packages/multus";
import { attachmentKind } from "../../../packages/multus/manifests/multus";
import { Cluster, type KubeObject, needsCluster } from "../../support/cluster";
import { Lab } from "../../support/lab";
import { configOf, podnet } from "../../support/podnet";
import { skipped } from "../../support/skip";
import { TestStack } from "../../support/stack";

const resourceName = "k8s.v1.cni.cncf.io/resourceName";

const { group, kind, plural, shortNames, properties } = attachmentKind;
const crd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind, plural, shortNames },
    versions: [
      { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object", properties } } },
    ],
  },
};

const definition = (metadata: object, config?: object) => ({
  apiVersion: "k8s.cni.cncf.io/v1",
  kind,
  metadata,
  spec: config && { config: JSON.stringify({ cniVersion: "0.3.1", ...config }, undefined, 3) },
});

const lan = { type: "macvlan", master: "eno2", ipam: { type: "whereabouts", range: "10.7.0.50-10.7.0.99/24" } };
const written = [
  definition({ name: "lan", labels: { site: "office" } }, lan),
  definition({ name: "lan", namespace: "kube-public" }, lan),
  definition({ name: "vf.30", annotations: { [resourceName]: "example.com/fast" } }, { type: "sriov", vlan: 30 }),
  definition({ name: "other" }, { type: "acme", zone: 1 }),
  definition({ name: "on-nodes" }),
];

type Live = KubeObject & { metadata: { uid: string; generation: number }; spec?: { config: string } };

describe.skipIf(skipped("Adopted attachments", ...needsCluster))("adopted attachments", () => {
  let lab: Lab, cluster: Cluster, stack: TestStack, imported: MultusAttachmentsArgs, original: object;

  const specs = async () =>
    Object.fromEntries(
      (await cluster.list<Live>("net-attach-def")).map(({ metadata: { namespace, name, uid, generation }, spec }) => [
        `${namespace}/${name}`,
        { uid, generation, spec },
      ]),
    );

  /** The imported args, with some attachments changed, or removed by undefined. */
  function using(changes: Record<string, MultusAttachmentArgs | undefined> = {}, rest: object = {}): TestStack {
    const attachments: typeof changes = { ...imported.attachments };
    for (const [key, change] of Object.entries(changes))
      attachments[key] = change && { ...attachments[key], ...change };
    return stack.configure({ multus: JSON.parse(JSON.stringify({ ...imported, ...rest, attachments })) as object });
  }
  const moved = { "default-lan": { macvlan: { master: "eno3" }, ipam: { whereabouts: { range: "10.8.0.0/24" } } } };

  beforeAll(async () => {
    lab = await Lab.create();
    cluster = await Cluster.create(lab);
    await cluster.apply(crd);
    const stdin = JSON.stringify({ apiVersion: "v1", kind: "List", items: written });
    await cluster.kubectl(["apply", "--filename=-"], { stdin });
    original = await specs();
    const listing = await cluster.kubectl(["get", "net-attach-def", "-A", "-o", "yaml"]);
    imported = configOf(await podnet(["import", "live.yaml"], { "live.yaml": listing })).multus ?? {};
    stack = await TestStack.create({ namespace: lab.namespace, kubeconfig: cluster.kubeconfig });
  });
  afterAll(async () => {
    await stack.dispose();
    await lab.dispose();
  });

  it("are refused if they differ from the live ones, or are missing", async () => {
    expect(await using(moved).previewFailure()).toMatch(
      /attachments.default-lan: differs from the live default\/lan in .*plugins\[0\].master/,
    );
    expect(await using({ lost: { macvlan: { master: "eno9" } } }).previewFailure()).toMatch(
      /lost\/must-exist-unless-adopt-is-false[^]*'default\/lost' does not exist/,
    );
  });

  it("are taken over by patches alone, with not a byte of a spec changed", async () => {
    const env = { PULUMI_EXPERIMENTAL: "true" };
    await using().preview({ args: ["--save-plan=plan.json"], env });
    await stack.up({ args: ["--plan=plan.json"], env });
    const made = stack.state().filter(({ type, urn }) => type.startsWith("kubernetes:") && !urn.includes("must-exist"));
    expect(made.map(({ type }) => type.split(":").at(-1))).toEqual(written.map(() => `${kind}Patch`));
    expect(await specs()).toEqual(original);
    expect((await stack.preview({ args: ["--refresh"] })).changes.filter((one) => !one.startsWith("refresh"))).toEqual(
      [],
    );
    expect((await stack.outputs()).multus).toMatchObject({
      attachments: {
        "vf-30": { annotations: { "k8s.v1.cni.cncf.io/networks": '[{"name":"vf.30","namespace":"default"}]' } },
      },
    });
  });

  it("stay when they leave the args, and when the stack is destroyed", async () => {
    await using({ other: undefined }).up();
    await stack.destroy();
    expect(await specs()).toEqual(original);
    await using().up();
  });

  it("can then change and change back, but not lose what kubectl has set", async () => {
    const master = async () => /"master": ?"(\w+)"/.exec((await specs())["default/lan"]?.spec?.config ?? "")?.[1];
    await using(moved).up();
    expect(await master()).toBe("eno3");
    await using().up();
    expect(await master()).toBe("eno2");
    expect(await using({ "vf-30": { sriov: { deviceID: "0000:3d:00.1" } } }).previewFailure()).toContain(
      `kubectl annotate -n default net-attach-def vf.30 ${resourceName}-`,
    );
  });

  it("become the stack's own as they are, keep their object under a new key, and go with the stack", async () => {
    const before = await specs();
    const own = { adopt: undefined };
    await using({}, own).up();
    expect(await specs()).toEqual(before);
    expect((await cluster.get("net-attach-def", "lan")).metadata.labels).toMatchObject({ site: "office" });

    const renamed = { other: undefined, acme: { ...imported.attachments?.other, objectName: "other" } };
    expect((await using(renamed, own).preview()).changes).toEqual(["update multus"]);

    await using({ "vf-30": { sriov: { deviceID: "0000:3d:00.1" } } }, own).up();
    expect((await cluster.get("net-attach-def", "vf.30")).metadata.annotations).not.toHaveProperty([resourceName]);
    await stack.destroy();
    expect(await specs()).toEqual({});
  });
});
