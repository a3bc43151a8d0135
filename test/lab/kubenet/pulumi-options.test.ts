// Pulumi's own options and commands, on a live mesh. test/lab/lifecycle has those that all components share.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Ping, startPing } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";
import { nameOf } from "../../support/stack";

const source = `
  const { local } = require("@pulumi/command");
  const { KubenetMesh } = require("pulumi-podnet");
  const args = new (require("@pulumi/pulumi").Config)().requireObject("mesh");
  const { ignoreStep, deletedWithMachines, ...options } = JSON.parse(process.env.OPTIONS ?? "{}");
  const machines = new local.Command("machines", {});
  const mesh = new KubenetMesh("pods", args, {
    ...options,
    deletedWith: deletedWithMachines ? machines : undefined,
    transformations: [({ name, props, opts }) => name === ignoreStep ? { props, opts: { ...opts, ignoreChanges: ["*"] } } : undefined],
  });
  new local.Command("join", { triggers: [mesh.nodes.a.ready] });`;

describe.skipIf(skipped("Pulumi's options on a live mesh", linuxRoot))("a live mesh", () => {
  let mesh: LabMesh;
  let ping: Ping;
  const withOptions = (options: object) => ({ env: { OPTIONS: JSON.stringify(options) } });
  const urnOf = (name: string) => mesh.stack.state().find(({ urn }) => nameOf(urn) === name)?.urn ?? name;
  const each = (flag: string, ...names: string[]) => ({ args: names.flatMap((name) => [flag, urnOf(name)]) });
  const isClean = async (node: string) => !(await networkOf(mesh.host(node))).some((line) => /kube/i.test(line));
  const joinStep = async () => (await mesh.configured.preview()).steps.find(({ name }) => name === "join");

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 }, { source });
    mesh.args.usePresharedKey = true;
  });
  afterAll(() => mesh.dispose());

  it("is not ready in a preview before its first up, which works one step at a time", async () => {
    const c = mesh.drop("c");
    expect((await joinStep())?.newState?.inputs?.triggers).not.toEqual([true]);
    await mesh.configured.up({ args: ["--parallel", "1"] });
    ping = await startPing(await mesh.pod("a"), (await mesh.pod("b")).address);
    mesh.args.nodes.c = c;
  });

  it("stays ready in a preview that adds a node and changes this one", async () => {
    mesh.args.mtu = 1400;
    expect((await joinStep())?.op).toBe("same");
    mesh.args.mtu = undefined;
  });

  it("is left alone by --target on something else, with changes pending", async () => {
    await mesh.configured.preview(each("--target", "machines"));
    await mesh.configured.up(each("--target", "machines"));
    expect(await isClean("c")).toBe(true);
  });

  it("adds a node with --refresh, and with ignoreChanges on the component", async () => {
    await mesh.configured.up({ args: ["--refresh"], ...withOptions({ ignoreChanges: ["spec"] }) });
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("refuses in the preview to rotate a key with --target on that node alone, and is never green if made to", async () => {
    mesh.node("c").keyVersion = 2;
    const steps = ["prepare/attempt", "prepare", "cleanup", "apply"].map((step) => `pods/c/${step}`);
    const targeted = each("--target", ...steps, "pods/roster");
    const cure = /verify step of a, b and c is left out.*without --target/;
    expect(await mesh.configured.previewFailure(targeted)).toMatch(cure);
    expect(await mesh.configured.upFailure(targeted)).toMatch(cure);
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("says so if --exclude or ignoreChanges leaves a node's steps out of a change", async () => {
    mesh.args.keepaliveSeconds = 17;
    const excluded = await mesh.configured.previewFailure(each("--exclude", "pods/b/apply", "pods/b/verify"));
    expect(excluded).toContain("verify step of b is left out");
    mesh.args.verify = false;
    const ignored = await mesh.configured.previewFailure(withOptions({ ignoreStep: "pods/b/apply" }));
    expect(ignored).toContain("apply step of b is left out");
    Object.assign(mesh.args, { keepaliveSeconds: undefined, verify: undefined });
  });

  it("leaves a removed node's host as it is with retainOnDelete, and cleans it once it has come back without", async () => {
    const retained = withOptions({ retainOnDelete: true });
    await mesh.configured.up(retained);
    const c = mesh.drop("c");
    await mesh.configured.up(retained);
    expect(await isClean("c")).toBe(false);

    mesh.args.nodes.c = c;
    await mesh.up();
    await mesh.discardPod("c");
    mesh.drop("c");
    await mesh.up();
    expect(await isClean("c")).toBe(true);
  });

  it("follows `state move` to another stack, and has lost no packet", async () => {
    const key = await mesh.host("a").run("wg show kube-wg0 public-key");
    await mesh.stack.moveTo("moved", [urnOf("pods"), urnOf("join")]);
    await mesh.stack.destroy();
    await mesh.stack.up({ env: { PULUMI_STACK: "moved" } });
    expect(await mesh.host("a").run("head -n 1 /var/lib/kubenet/owner")).toBe("podnet/moved/pods/a\n");
    expect(await mesh.host("a").run("wg show kube-wg0 public-key")).toBe(key);
    expect(await ping.stop()).toMatchObject({ lost: 0 });
  });

  it("dials no host on destroy if it is deletedWith its machines", async () => {
    const env = { ...withOptions({ deletedWithMachines: true }).env, PULUMI_STACK: "moved" };
    await mesh.stack.up({ env });
    await mesh.stack.destroy({ env });
    expect(await mesh.brokenPairs()).toEqual([]);
  });
});
