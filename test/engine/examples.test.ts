import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { repoPath } from "../../tools/paths";
import { needsPython } from "../support/python";
import { skipped } from "../support/skip";
import { TestStack } from "../support/stack";

const examples = readdirSync(repoPath("examples"), { recursive: true, encoding: "utf8" })
  .filter((file) => /^[^/]+\/Pulumi\.yaml$/.test(file))
  .map((file) => file.replace(/\/.*/, ""));

const isInTypeScript = (example: string) => existsSync(repoPath("examples", example, "index.ts"));

describe("the examples", () => {
  // Here they would find the checkout's. A copy would get the SDK's own, which is too old for their tsconfig.json.
  it.each(examples.filter(isInTypeScript))("%s brings its TypeScript", (example) => {
    const manifest: unknown = JSON.parse(readFileSync(repoPath("examples", example, "package.json"), "utf8"));
    expect(manifest).toHaveProperty("devDependencies.typescript", expect.stringMatching(/^\^5\./));
  });

  it.for(examples)("%s previews", async (example, { skip }) => {
    skip(example === "python" && skipped("the preview of the Python example", needsPython));
    const stack = await TestStack.create({ program: repoPath("examples", example), name: "dev" });
    try {
      const { steps } = await stack.preview();
      expect(steps.filter(({ type }) => type.startsWith("podnet:index:"))).not.toEqual([]);
    } finally {
      await stack.dispose();
    }
  });

  it("kubeadm refuses a login that only the mesh understands, and names the cure", async () => {
    const config = { nodes: { control: { index: 1, host: "192.0.2.1", ssh: { sudoPassword: "open" } } } };
    const stack = await TestStack.create({ program: repoPath("examples", "kubeadm"), name: "dev", config });
    try {
      expect(await stack.previewFailure()).toContain("control: kubeadm's steps take no ssh.sudoPassword. Use root");
    } finally {
      await stack.dispose();
    }
  });
});
