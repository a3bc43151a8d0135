// What version 1.2.1 of the real command provider was seen to do. With PODNET_PLUGINS, this tests the real one.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { PropertyDiff } from "@pulumi/pulumi/proto/provider_pb";
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { isSecret, reveal, secret, unknown, type Properties } from "../../support/plugins/values";
import { run, start, which } from "../../../tools/run";
import { requirement, skipped } from "../../support/skip";
import { findPlugin } from "../../../tools/toolchain/plugins";
import { startPlugin, type PluginClient } from "./plugin-client";
import { keyPair, SshServer } from "./ssh-server";

const key = keyPair();
const lockedKey = keyPair("unlock");
const server = new SshServer([key.public, lockedKey.public]);
const scratch = mkdtempSync(path.join(os.tmpdir(), "podnet-command-"));
let plugin: PluginClient;

const endpoint = (settings: Properties) => ({
  host: "127.0.0.1",
  port: server.port,
  user: "root",
  dialErrorLimit: 1,
  perDialTimeout: 15,
  ...settings,
});
const via = (settings: Properties) => ({ connection: secret(endpoint(settings)) });
const command = (inputs: Properties) => ({ ...via({ privateKey: key.private }), ...inputs });
const stdoutOf = async (inputs: Properties) => (await plugin.create(inputs)).state.stdout;

beforeAll(async () => {
  await server.start();
  plugin = await startPlugin((await findPlugin("command")).executable, "command:remote:Command");
});
beforeEach(() => {
  plugin.logs.length = 0;
  Object.assign(server.seen, { connections: 0, tunnels: 0 });
});
afterAll(async () => {
  await plugin.stop();
  server.stop();
  rmSync(scratch, { recursive: true });
});

describe("configure and check", () => {
  it("accepts secrets, previews, resources and outputs", () => {
    expect(plugin.configured).toMatchObject({
      acceptsecrets: true,
      supportspreview: true,
      acceptresources: true,
      acceptoutputs: true,
    });
  });

  it("makes the connection secret, known or not, and passes a bad logging value", async () => {
    const connection = endpoint({});
    expect(await plugin.check({ connection, logging: "loud" })).toEqual({
      inputs: { connection: secret(connection), logging: "loud" },
      failures: [],
    });
    const { inputs } = await plugin.check({ connection: unknown });
    expect([isSecret(inputs.connection), reveal(inputs.connection)]).toEqual([true, unknown]);
  });

  it.each<[string, Properties, string]>([
    ["extra", { extra: 1 }, "Unrecognized field 'extra' on 'remote.CommandInputs'"],
    ["stdin", { stdin: 3 }, "Field 'stdin' on 'remote.CommandInputs' must be a 'string'"],
    ["connection", { connection: undefined }, "Missing required field 'connection' on 'remote.CommandInputs'"],
    ["connection", { connection: { host: "one", extra: 1 } }, "Unrecognized field 'extra' on 'remote.Connection'"],
    [
      "connection",
      { connection: { host: "one", proxy: { host: "two", proxy: {} } } },
      "Unrecognized field 'proxy' on 'remote.ProxyConnection'",
    ],
  ])("refuses a bad %s (%#)", async (property, inputs, reason) => {
    const { failures } = await plugin.check(command(inputs));
    expect(failures.map((failure) => failure.property)).toEqual([property]);
    expect(failures[0]?.reason).toContain(reason);
  });
});

describe("diff", () => {
  const { ADD, DELETE, UPDATE, ADD_REPLACE, DELETE_REPLACE } = PropertyDiff.Kind;
  const host = (name: string) => secret({ host: name });

  it.each<[string, Properties, Properties, Record<string, number>, string[]?]>([
    ["nothing", { create: "a" }, { create: "a" }, {}],
    ["two values", { create: "a", delete: "a" }, { create: "b", delete: "b" }, { create: UPDATE, delete: UPDATE }],
    ["an added input", {}, { stdin: "a" }, { stdin: ADD }],
    ["a removed input", { delete: "a" }, {}, { delete: DELETE }],
    ["stdin to unknown", { stdin: "a" }, { stdin: unknown }, { stdin: UPDATE }],
    ["stdin to secret", { stdin: "a" }, { stdin: secret("a") }, { stdin: UPDATE }],
    ["stdin to an unknown secret", { stdin: "a" }, { stdin: secret(unknown) }, {}],
    ["a variable", { environment: { A: "1" } }, { environment: { A: "2" } }, { "environment.A": UPDATE }],
    ["the host", {}, { connection: host("other") }, { connection: UPDATE }],
    ["a trigger", { triggers: ["a"] }, { triggers: ["b"] }, { "triggers[0]": UPDATE }],
    ["a trigger to unknown", { triggers: ["a"] }, { triggers: [unknown] }, { "triggers[0]": UPDATE }],
    ["an appended trigger", { triggers: ["a"] }, { triggers: ["a", "b"] }, { "triggers[1]": ADD }],
    ["added triggers", {}, { triggers: ["a"] }, { triggers: ADD_REPLACE }, ["triggers"]],
    ["removed triggers", { triggers: ["a"] }, {}, { triggers: DELETE_REPLACE }, ["triggers"]],
  ])("of %s", async (_, olds, news, expected, replaces = []) => {
    const diff = await plugin.diff({ connection: host("one"), ...olds }, { connection: host("one"), ...news });
    expect(Object.fromEntries(diff.detaileddiffMap.map(([name, { kind }]) => [name, kind]))).toEqual(expected);
    expect(diff).toMatchObject({ hasdetaileddiff: true, deletebeforereplace: false, replacesList: replaces });
  });

  it("sees no change in a connection that becomes unknown", async () => {
    const { inputs } = await plugin.check({ connection: unknown });
    expect((await plugin.diff({ connection: host("one") }, inputs)).detaileddiffMap).toEqual([]);
  });
});

describe("without dialling", () => {
  it("previews a create with unknown output", async () => {
    const { id, state } = await plugin.create(command({ stdin: unknown }), true);
    expect(id).toMatch(/^step[0-9a-f]{8}$/);
    expect(state).toMatchObject({ stdin: unknown, stdout: unknown, stderr: unknown });
    expect(server.seen.connections).toBe(0);
  });

  it.each<[string, Properties, string]>([
    ["changes", { create: "b" }, unknown],
    ["removes", {}, unknown],
    ["only adds", { create: "a", stdin: "more" }, "old"],
  ])("previews an update that %s an input", async (_, inputs, stdout) => {
    const state = command({ create: "a", stdout: "old", stderr: "" });
    expect(await plugin.update(state, command(inputs), true)).toMatchObject({ stdout });
    expect(server.seen.connections).toBe(0);
  });

  it("creates, updates, reads and deletes a Command that has nothing to run", async () => {
    expect((await plugin.create(command({}))).state).toMatchObject({ stdout: "", stderr: "" });
    const state = command({ stdout: "old", stderr: "" });
    expect(await plugin.update(state, command({ delete: "false" }))).toMatchObject({ stdout: "old" });
    expect((await plugin.read(state, command({}))).state).toMatchObject({ stdout: "old" });
    await plugin.delete(state);
    expect(server.seen.connections).toBe(0);
  });
});

describe("running", () => {
  it("echoes inputs, trims one newline, and keeps stdout plain after a secret stdin", async () => {
    const { state } = await plugin.create(command({ create: "cat; echo é >&2", stdin: secret(" a\n\n") }));
    expect(state).toMatchObject({ create: "cat; echo é >&2", stdin: secret(" a\n\n"), stdout: " a\n", stderr: "é" });
    expect(isSecret(state.connection)).toBe(true);
    expect(plugin.logs).toEqual(expect.arrayContaining(["info:  a", "info: é"]));
  });

  it("streams a large stdin", async () => {
    expect(await stdoutOf(command({ create: "wc -c | tr -d ' '", stdin: "x".repeat(3_000_000) }))).toBe("3000000");
  });

  it("updates with `update`, or else `create`, and warns that the last output cannot be passed on", async () => {
    const state = command({ stdout: "old", stderr: "" });
    const quiet = command({ create: "echo c", update: "echo u", addPreviousOutputInEnv: false, logging: "none" });
    expect(await plugin.update(state, quiet)).toMatchObject({ stdout: "u" });
    expect(plugin.logs).toEqual([]);
    expect(await plugin.update(state, command({ create: "echo c" }))).toMatchObject({ stdout: "c" });
    expect(plugin.logs[0]).toMatch(/^warning: Unable to set 'PULUMI_COMMAND_STDOUT'\./);
  });

  it("deletes with the stored stdin", async () => {
    const file = path.join(scratch, "deleted");
    await plugin.delete(command({ delete: `cat > '${file}'`, stdin: "stored", stdout: "", stderr: "" }));
    expect(readFileSync(file, "utf8")).toBe("stored");
  });

  it("sets a variable that the server accepts, and runs nothing after one that it refuses", async () => {
    expect(await stdoutOf(command({ create: "echo $LC_X", environment: { LC_X: "set" } }))).toBe("set");
    const file = path.join(scratch, "ran");
    await expect(plugin.create(command({ create: `touch '${file}'`, environment: { FOO: "1" } }))).rejects.toThrow(
      'could not set environment variable "FOO": ssh: setenv failed',
    );
    expect(existsSync(file)).toBe(false);
  });

  it.each([
    ['echo "no" >&2\nexit 3', 'Process exited with status 3: running "echo \\"no\\" >&2\\nexit 3":\nno\n'],
    ["kill -9 $$", 'Process exited with status 137 from signal KILL: running "kill -9 $$":\n'],
  ])("reports the failure of %j", async (create, message) => {
    await expect(plugin.create(command({ create, stdin: "unquoted", logging: "none" }))).rejects.toEqual(
      new Error(message),
    );
  });
});

describe("logging in", () => {
  const hello = (settings: Properties) => stdoutOf({ ...via(settings), create: "echo hello" });

  it.each<[string, Properties]>([
    ["a password", { password: server.password }],
    ["a locked key", { privateKey: lockedKey.private, privateKeyPassword: "unlock" }],
    ["a pinned host key", { privateKey: key.private, hostKey: server.hostKey.public }],
  ])("works with %s", async (_, settings) => {
    expect(await hello(settings)).toBe("hello");
  });

  it("works through a proxy", async () => {
    expect(await hello({ privateKey: key.private, proxy: endpoint({ password: server.password }) })).toBe("hello");
    expect(server.seen).toEqual({ connections: 2, tunnels: 1 });
  });

  const hasAgent = requirement(which("ssh-agent") !== undefined, "OpenSSH's ssh-agent");
  it.skipIf(skipped("logging in with an agent", hasAgent))("works with an agent", async ({ onTestFinished }) => {
    const socket = path.join(scratch, "agent");
    const agent = start("ssh-agent", ["-D", "-a", socket]);
    onTestFinished(() => void agent.child.kill());
    await vi.waitFor(() => run("ssh-add", ["-"], { input: key.private, env: { SSH_AUTH_SOCK: socket } }), 60_000);
    expect(await hello({ agentSocketPath: socket })).toBe("hello");
    await expect(hello({ agentSocketPath: socket, privateKey: keyPair().private })).rejects.toThrow(
      "unable to authenticate",
    );
  });

  const handshake = "after 1 failed attempts: ssh: handshake failed: ssh:";
  it.each<[string, Properties, string, number]>([
    [
      "a stranger's key",
      { privateKey: keyPair().private },
      `${handshake} unable to authenticate, attempted methods [none publickey], no supported methods remain`,
      2,
    ],
    ["a wrong host key", { privateKey: key.private, hostKey: key.public }, `${handshake} host key mismatch`, 2],
    ["a malformed key", { privateKey: "junk" }, "ssh: no key found", 0],
    ["a key left locked", { privateKey: lockedKey.private }, "ssh: this private key is passphrase protected", 0],
    [
      "a stale agent",
      { privateKey: key.private, agentSocketPath: `${scratch}/gone` },
      `dial unix ${scratch}/gone: connect: no such file or directory`,
      0,
    ],
  ])("fails with %s", async (_, settings, message, connections) => {
    await expect(hello(settings)).rejects.toEqual(new Error(message));
    expect(server.seen.connections).toBe(connections);
  });

  it("retries a refused port up to the limit", async () => {
    const closed = new SshServer([]);
    await closed.start();
    const { port } = closed;
    closed.stop();
    const refusal = `after 1 failed attempts: dial tcp 127.0.0.1:${port}: connect: connection refused`;
    await expect(hello({ port })).rejects.toEqual(new Error(refusal));
    expect(plugin.logs).toEqual(["info: Dial 1/1 failed: retrying"]);
    await expect(hello({ proxy: endpoint({ port }) })).rejects.toEqual(new Error(`proxy: ${refusal}`));
  });
});
