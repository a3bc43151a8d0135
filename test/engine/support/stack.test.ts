import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { secret, TestStack } from "../../support/stack";

const source = `
  const pulumi = require("@pulumi/pulumi");
  const { local } = require("@pulumi/command");
  const random = require("@pulumi/random");
  require.resolve("pulumi-podnet");

  const config = new pulumi.Config();
  const { script, token } = config.requireObject("job");
  exports.stdout = new local.Command("job", { create: script }).stdout;
  exports.token = pulumi.secret(token);
  exports.bytes = new random.RandomBytes("bytes", { length: 32, keepers: { script } }).base64;
  exports.password = new random.RandomPassword("password", { length: 20, special: false }).result;
`;

describe("a test stack", () => {
  let stack: TestStack;
  const job = (script: string) => ({ job: { script, token: secret("hush-hush") } });

  beforeAll(async () => {
    stack = await TestStack.create({ source, config: job("echo one"), plugins: ["command", "random"] });
  });
  afterAll(() => stack.dispose());

  it("deploys from its config, and keeps secrets out of the state", async () => {
    await stack.up();
    const outputs = await stack.outputs<Record<"stdout" | "token" | "bytes" | "password", string>>();
    expect(outputs).toMatchObject({ stdout: "one", token: "hush-hush" });
    expect(Buffer.from(outputs.bytes, "base64")).toHaveLength(32);
    expect(outputs.password).toMatch(/^[A-Za-z0-9]{20}$/);
    for (const value of [outputs.token, outputs.bytes, outputs.password])
      expect(stack.stateText()).not.toContain(value);
  });

  it("previews what changes and nothing else", async () => {
    const preview = await stack.configure(job("echo two")).preview();
    expect(preview.changes).toEqual(["replace bytes", "update job"]);
    expect(preview.steps).toContainEqual(expect.objectContaining({ op: "same", name: "password" }));
    expect(preview.diagnostics).toEqual([]);
    expect(preview.text).not.toContain("hush-hush");
  });

  it("hands over the text of a failure", async () => {
    expect(await stack.configure(job("echo oh no; exit 3")).upFailure()).toContain("exit status 3");
  });

  it("destroys everything", async () => {
    await stack.destroy();
    expect(stack.state()).toEqual([]);
  });
});
