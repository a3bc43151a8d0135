// The package as users get it. PODNET_PEERS=oldest or newest picks other peer versions; Node is the one on PATH.
import { readFileSync } from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LabMesh } from "../../support/mesh";
import { repoPath } from "../../../tools/paths";
import { run, tryRun } from "../../../tools/run";
import { linuxRoot, skipped } from "../../support/skip";
import { environmentOf, pulumiToolchain } from "../../../tools/toolchain/pulumi";
import { gitUrl, installInto, packTarball, scratchFolder } from "../../support/user-project";

// The other components are only previewed, which loads their scripts and builds their objects.
const program = `
const config = new pulumi.Config();
const mesh = new podnet.KubenetMesh("mesh", config.requireObject("mesh"));
if (config.getBoolean("all")) {
  const ranges = { podCidr: "10.233.64.0/18", serviceCidr: "10.233.0.0/18" };
  const node = { host: "192.0.2.10", address: "192.0.2.10" };
  new podnet.CalicoNetwork("calico", { version: "3.32.1", ...ranges });
  new podnet.ContivNetwork("contiv", {
    version: "1.2.1", acceptEndOfLife: true, containerRuntime: "docker", ...ranges,
    apiServer: { host: node.host, port: 6443 }, nodes: { m1: { ...node, controlPlane: true } },
  });
  new podnet.MultusAttachments("multus", { version: "4.3.0", nodes: { m1: { host: node.host } } });
}
`;

const project = (main: string) =>
  JSON.stringify({ name: "podnet", main, runtime: { name: "nodejs", options: { typescript: main.endsWith(".ts") } } });

const files = {
  "ts/Pulumi.yaml": project("index.ts"),
  "ts/tsconfig.json": readFileSync(repoPath("examples", "basic", "tsconfig.json"), "utf8"),
  "ts/index.ts": `import * as pulumi from "@pulumi/pulumi";\nimport * as podnet from "pulumi-podnet";${program}export const { graph } = mesh;`,
  "js/Pulumi.yaml": project("index.js"),
  "js/index.js": `const pulumi = require("@pulumi/pulumi");\nconst podnet = require("pulumi-podnet");${program}`,
  "own-pack/PulumiPolicy.yaml": "runtime: nodejs",
  "own-pack/package.json": '{ "version": "1.0.0" }',
  "own-pack/index.js": `
    const { policies } = require("pulumi-podnet/policy");
    const config = { "reserved-cidrs": { enforcementLevel: "mandatory", cidrs: ["172.16.0.0/12"] } };
    new (require("@pulumi/policy").PolicyPack)("own", { policies }, config);`,
};

describe.skipIf(skipped("the installed package on real hosts", linuxRoot))("the package", () => {
  let folder: string;
  let mesh: LabMesh;
  let keepaliveSeconds = 20;

  beforeAll(async () => {
    folder = await scratchFolder();
    const toolchain = await pulumiToolchain();
    const plugins = toolchain.plugins.map(({ folderName }) => path.join(toolchain.home, "plugins", folderName));
    const env = {
      // Nothing of the checkout can be found.
      NODE_PATH: undefined,
      // A plugin on PATH serves whichever version of its SDK is installed.
      PATH: [...plugins, environmentOf(toolchain).PATH].join(path.delimiter),
      PULUMI_IGNORE_AMBIENT_PLUGINS: undefined,
    };
    mesh = await LabMesh.create({ a: 1, b: 2 }, { plugins: undefined, typeCheck: true, env });
    for (const [name, { hostKey }] of mesh.hosts) mesh.node(name).hostKey = hostKey;
  });
  afterAll(async () => {
    await mesh.dispose();
    await rm(folder, { recursive: true, force: true });
  });

  describe.each([
    ["a tarball", packTarball],
    ["a git URL", gitUrl],
  ])("from %s", (title, source) => {
    const inProject = (...parts: string[]) => path.join(folder, title.replaceAll(" ", "-"), ...parts);
    const readyPack = () => ["--policy-pack", inProject("node_modules", "pulumi-podnet", "policy-pack")];
    const podnet = () => inProject("node_modules", ".bin", "podnet");

    /** The CLI's options for running one of the project's programs on the lab's stack, with a change to make. */
    async function changedIn(language: string, all = false): Promise<string[]> {
      const ssh = { privateKey: mesh.lab.ssh.privateKey };
      mesh.stack.configure({ all, mesh: { ...mesh.args, ssh, keepaliveSeconds: ++keepaliveSeconds } });
      await copyFile(path.join(mesh.stack.dir, "Pulumi.test.yaml"), inProject(language, "Pulumi.test.yaml"));
      return ["--cwd", inProject(language)];
    }

    async function expectApplied(): Promise<void> {
      expect(await mesh.host("a").run("wg show kube-wg0 persistent-keepalive")).toContain(`\t${keepaliveSeconds}\n`);
      expect(await mesh.brokenPairs()).toEqual([]);
    }

    beforeAll(async () => installInto(inProject(), await source(folder), files));

    it("deploys a mesh from TypeScript", async () => {
      await mesh.stack.up({ args: await changedIn("ts") });
      await expectApplied();
    });

    it("deploys from JavaScript, under the ready pack", async () => {
      expect(await mesh.stack.up({ args: [...(await changedIn("js")), ...readyPack()] })).toMatch(/podnet@v\d/);
      await expectApplied();
    });

    it("has a podnet that plans, and reads a preview", async () => {
      const { stdout: input } = await mesh.stack.pulumi(["preview", "--json", ...(await changedIn("js"))]);
      expect(await run(podnet(), ["diff"], { input })).toMatch(/~ keepaliveSeconds changes from \d+ to \d+/);
      const config = JSON.stringify({ config: { "podnet:mesh": mesh.args } });
      expect((await tryRun(podnet(), ["plan", "-"], { input: config })).output).toContain("172.18.2.0/24");
    });

    // Once is enough, as npm packs a git dependency by the same rules.
    if (source !== packTarball) return;
    it("stops a preview of several components with its policies in a pack of the user's", async () => {
      const args = [...(await changedIn("js", true)), "--policy-pack", inProject("own-pack")];
      const output = await mesh.stack.previewFailure({ args });
      expect(output).toMatch(/\[mandatory\] +reserved-cidrs +\(.*mesh\)/);
      expect(output).toContain("the primary network of a cluster that has");
      expect(output).toContain('MultusAttachments "multus" logs in to m1');
      expect(output).not.toMatch(/error: (?!preview failed$)/m);
    });
  });
});
