import { writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

/** It exports nothing: the CLI prints an output that changes whole, and no option of a resource shortens that. */
const source = `
  const { KubenetMesh } = require("pulumi-podnet");
  new KubenetMesh("mesh", new (require("@pulumi/pulumi").Config)().requireObject("mesh"));`;

const packedText = /[\w+/]{60}/;

describe.skipIf(skipped("previews of a live mesh", linuxRoot))("the preview of a live mesh", () => {
  let mesh: LabMesh;

  async function previewWith(change: () => unknown): Promise<string> {
    const args = structuredClone(mesh.args);
    change();
    // A slow preview would otherwise print one more line.
    return mesh.configured.previewText({ args: ["--suppress-progress"] }).finally(() => (mesh.args = args));
  }
  const addNode = () => (mesh.args.nodes.d = { index: 4, host: "192.0.2.99" });

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 }, { source });
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("has no packed text with steps", async () => {
    expect(await previewWith(addNode)).not.toMatch(packedText);
    expect(await previewWith(() => (mesh.node("b").keyVersion = 2))).not.toMatch(packedText);
  });

  it("shows an added node in at most 60 lines with atomic, and in as many in a larger mesh", async () => {
    mesh.args.rollout = "atomic";
    await mesh.up();
    const small = await previewWith(addNode);
    expect(small).toMatch(/host +: "192.0.2.99"\n +podCidr *: "172.18.4.0\/24"/);
    expect(small).not.toMatch(packedText);
    expect(small.trim().split("\n").length, small).toBeLessThanOrEqual(60);

    for (const index of [5, 6, 7]) mesh.enlist(await mesh.lab.addHost(`n${index}`), { index });
    await mesh.up();
    expect((await previewWith(addNode)).split("\n")).toHaveLength(small.split("\n").length);
  });

  it("is followed by an `up` in which an old node probes the new one, and only four of the others", async () => {
    const spy = '#!/bin/sh\nfor last; do :; done; echo "$last" >>/run/pinged; exec /usr/bin/ping "$@"\n';
    await mesh.host("a").writeFile("/usr/local/sbin/ping", spy, "755");
    mesh.enlist(await mesh.lab.addHost("n8"), { index: 8 });
    expect(await mesh.up()).not.toContain("warning");
    const pinged = (await mesh.host("a").run("grep '254$' /run/pinged | sort -u")).trim().split("\n");
    expect([pinged.length, pinged.at(-1)]).toEqual([5, "172.18.8.254"]);
  });

  it("has the rollout run for a release that only writes views differently", async () => {
    const release = path.join(mesh.lab.folder, "release.js");
    const patch = `const { prototype } = require(${JSON.stringify(repoPath("dist/kubenet/plan/view.js"))}).Views;
      const { of } = prototype;
      prototype.of = function (node) { return of.call(this, node) + "\\nnovelty"; };`;
    await writeFile(release, patch);
    const { changes } = await mesh.configured.preview({ env: { NODE_OPTIONS: `--require ${release}` } });
    expect(changes).toEqual(["update mesh/rollout", "update mesh/roster"]);
  });

  it("shows each changed setting, of the mesh and of a node", async () => {
    const text = await previewWith(() => {
      Object.assign(mesh.args, { mtu: 1400, listenPort: 4000 });
      Object.assign(mesh.node("a"), { host: "192.0.2.41", keyVersion: 2 });
      Object.assign(mesh.node("b"), { behindNat: true, index: 12 });
      mesh.node("c").offline = true;
    });
    const changed = text.split("\n").map((line) => line.trim().replace(/ +:/, ":"));
    expect(changed).toEqual(
      expect.arrayContaining([
        "~ mtu: 1420 => 1400",
        "+ listenPort: 4000",
        '~ host: "192.0.2.1" => "192.0.2.41"',
        "~ version: 1 => 2",
        "+ behindNat: true",
        '~ podCidr: "172.18.2.0/24" => "172.18.12.0/24"',
        "+ offline: true",
      ]),
    );
  });
});
