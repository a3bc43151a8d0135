import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Ping, startPing } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const source = `
  const { KubenetMesh } = require("pulumi-podnet");
  const args = new (require("@pulumi/pulumi").Config)().requireObject("mesh");
  new KubenetMesh(process.env.MESH_NAME ?? "mesh", args, { aliases: process.env.OLD_NAME && [{ name: process.env.OLD_NAME }] });`;

describe.skipIf(skipped("renaming a live mesh", linuxRoot))("a mesh that is renamed", () => {
  let mesh: LabMesh;
  let ping: Ping;
  const renamed = { env: { MESH_NAME: "net" } };
  const aliased = { env: { MESH_NAME: "pods", OLD_NAME: "net" } };
  const moved = { env: { ...aliased.env, PULUMI_STACK: "moved" } };
  const owner = () => mesh.host("a").run("head -n 1 /var/lib/kubenet/owner");

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2 }, { source });
    await mesh.up();
    ping = await startPing(await mesh.pod("a"), (await mesh.pod("b")).address);
  });
  afterAll(() => mesh.dispose());

  it("is refused by its hosts if it has no alias, and they name the cure", async () => {
    expect(await mesh.configured.upFailure(renamed)).toMatch(
      /belongs to the mesh podnet\/test\/mesh.*set adopt to true/,
    );
  });

  it("takes them along with adopt", async () => {
    mesh.args.adopt = true;
    await mesh.configured.up(renamed);
    expect(await owner()).toBe("podnet/test/net/a\n");
  });

  it("is known to them again through an alias, without adopt", async () => {
    mesh.args.adopt = false;
    await mesh.configured.up(aliased);
    expect(await owner()).toBe("podnet/test/pods/a\n");
  });

  it("is so in a renamed stack too, and has lost no packet", async () => {
    expect(await mesh.stack.pulumi(["stack", "rename", "moved"])).toMatchObject({ code: 0 });
    await mesh.stack.up(moved);
    expect(await owner()).toBe("podnet/moved/pods/a\n");
    expect(await ping.stop()).toMatchObject({ lost: 0 });
  });

  it("still cleans up after itself", async () => {
    await mesh.discardPod("a");
    await mesh.stack.destroy(moved);
    expect((await networkOf(mesh.host("a"))).filter((line) => /kube|172\.18/i.test(line))).toEqual([]);
  });
});
