import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { repoPath } from "../../../tools/paths";
import { tryRun } from "../../../tools/run";
import { secret, TestStack } from "../../support/stack";
import { baseArgs } from "../../support/summaries";

it("podnet diff puts real previews into words", async () => {
  const stack = await TestStack.create();
  onTestFinished(() => stack.dispose());

  // Nothing is dialled: the nodes are offline, and Kubernetes objects go to files.
  const node = (index: number, more?: object) => ({ index, host: `192.0.2.${index}`, offline: true, ...more });
  const laptop = { index: 9, publicKey: `${"A".repeat(43)}=` };
  const configure = (nodes: object, multus: object) =>
    stack.configure({
      "kubernetes:renderYamlToDirectory": path.join(stack.dir, "objects"),
      mesh: { podCidr: "172.18.0.0/16", ssh: { password: secret("hunter2") }, nodes, externalPeers: { laptop } },
      multus: { ...baseArgs.multus, ...multus },
    });
  async function diff(...options: string[]) {
    const { stdout: input } = await stack.pulumi(["preview", "--json"]);
    return tryRun(process.execPath, [repoPath("dist", "cli", "main.js"), "diff", ...options], { input });
  }

  await configure({ a: node(1), b: node(2) }, {}).up();
  expect(await diff("--fail-on", "any")).toMatchObject({ code: 0, output: "The network does not change.\n" });

  laptop.publicKey = `${"B".repeat(42)}A=`;
  configure({ a: node(1, { endpoint: "a.example" }), x: node(2), c: node(3) }, { version: "4.3.1", attachments: {} });
  const { code, output } = await diff("--fail-on", "disruptive");
  expect(code).toBe(2);
  expect(output.split("\n")).toEqual(
    expect.arrayContaining([
      'KubenetMesh "mesh"',
      "! Node a: endpoint is set to a.example.",
      expect.stringMatching(/^! External peer laptop: publicKey changes from A+= to B+A=/),
      "~ Node b is renamed to x.",
      "+ Node c is added (index 3).",
      'MultusAttachments "multus"',
      "! Attachment storage is removed (namespace default).",
      "~ version changes from 4.3.0 to 4.3.1.",
      '~ DaemonSet "multus/multus" restarts its pods.',
    ]),
  );
  expect(output).toContain("; 3 may interrupt traffic.");
  expect(output).not.toContain("hunter2");

  configure({ a: node(0) }, {});
  expect(await diff()).toMatchObject({ code: 1, stderr: expect.stringContaining("a preview that failed") as string });
});
