// The options that leave a part of a mesh out. test/lab/lifecycle has the others.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const source = `
  const { local } = require("@pulumi/command");
  const { KubenetMesh } = require("pulumi-podnet");
  const config = new (require("@pulumi/pulumi").Config)();
  new local.Command("firewall", { stdin: process.env.RULE });
  const mesh = new KubenetMesh("pods", config.requireObject("mesh"));
  new local.Command("join", { triggers: [mesh.nodes.a.ready] });`;

describe.skipIf(skipped("Pulumi's options on an atomic mesh", linuxRoot))("an atomic mesh with a node to add", () => {
  let mesh: LabMesh;
  let before: string[][];
  const liveNetworks = async () => (await mesh.networks()).slice(0, 2);

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2, c: 3 }, { source });
    mesh.args.rollout = "atomic";
    const c = mesh.drop("c");
    await mesh.up();
    mesh.args.nodes.c = c;
    before = await liveNetworks();
  });
  afterAll(() => mesh.dispose());

  it("keeps its other nodes ready in the preview", async () => {
    expect((await mesh.configured.preview()).steps.find(({ name }) => name === "join")?.op).toBe("same");
  });

  it("is left alone by --target on something else", async () => {
    const options = { args: ["--target", "**::firewall"], env: { RULE: "open" } };
    await mesh.configured.preview(options);
    expect(await mesh.configured.up(options)).toMatch(/firewall updated/);
    expect(await liveNetworks()).toEqual(before);
  });

  it("changes no host if the roster is left out, and is not green if the rollout is", async () => {
    expect(await mesh.configured.upFailure({ args: ["--exclude", "**::pods/roster"] })).toContain(
      "The roster lacks c.",
    );
    const output = await mesh.configured.upFailure({ args: ["--exclude", "**::pods/rollout"] });
    expect(output).toContain("rollout is left out, so there is no pod network yet on c.");
    expect(await liveNetworks()).toEqual(before);
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("loses no host to a rename whose new steps are excluded", async () => {
    mesh.rename("c", "renamed");
    const { code, output } = await mesh.configured.pulumi(["up", "--yes", "--exclude", "**pods/renamed**"]);
    expect(code, output).not.toBe(0);
    expect(output).toContain("on the whole mesh");
    expect(await mesh.brokenPairs()).toEqual([]);
    await mesh.up();
  });
});
