// What core asks of the engine, seen through Pulumi's mocks.
import * as pulumi from "@pulumi/pulumi";
import { beforeAll, describe, expect, it } from "vitest";
import type { HostArgs, SshArgs } from "../../../packages/core/hosts";
import { Report } from "../../../packages/core/report";
import { summarize } from "../../../packages/core/resources/checked";
import { connectionTo } from "../../../packages/core/resources/connection";
import { Host } from "../../../packages/core/resources/host";
import { hostKey } from "../../support/summaries";

const valueOf = <T>(value: pulumi.Input<T>) => new Promise((resolve) => pulumi.output(value).apply(resolve));
let parent: pulumi.Resource;

beforeAll(async () => {
  await pulumi.runtime.setMocks({
    newResource: ({ name, inputs }) => ({
      id: name,
      state: { ...(inputs as object), stdout: "podnet:started\npodnet:passed" },
    }),
    call: () => ({}),
  });
  parent = new pulumi.ComponentResource("test:index:Parent", "parent");
});

it("a summary has the spec and the addresses, and no credential", () => {
  const args = { nodes: { a: { host: "192.0.2.1", ssh: { password: "hidden" } }, b: {} } };
  expect(summarize({ report: new Report(), spec: { mtu: 1420 } }, args)).toEqual({
    summaryVersion: 1,
    spec: { mtu: 1420 },
    endpoints: { a: "192.0.2.1" },
  });
});

it("a bastion inherits the credentials, but not the node's port or host key", () => {
  const node = { host: "192.0.2.1", hostKey: "the node's", ssh: { port: 2222 } };
  const shared: SshArgs = { user: "admin", privateKey: "key", proxy: { host: "bastion", user: "jump" } };
  expect(connectionTo("a", node, shared, parent)).toEqual({
    ...{ host: "192.0.2.1", hostKey: "the node's", port: 2222, user: "admin", privateKey: "key" },
    proxy: { host: "bastion", user: "jump", privateKey: "key" },
  });
});

it("a connection has the pinned keys, and neither the file nor the sudo password", async () => {
  const knownHosts = `192.0.2.1,bastion ${hostKey}`;
  for (const file of [knownHosts, pulumi.output(knownHosts)]) {
    const shared = { knownHosts: file, sudoPassword: "hidden", proxy: { host: "bastion" } };
    expect(await valueOf(connectionTo("a", { host: "192.0.2.1" }, shared, parent))).toEqual({
      ...{ host: "192.0.2.1", hostKey },
      proxy: { host: "bastion", hostKey },
    });
  }
});

describe("a host", () => {
  const work = { script: () => "true" };
  const hostNamed = (node: string, args: Partial<HostArgs> = {}) =>
    new Host({ component: "c", node, args: { host: "192.0.2.1", ...args }, ssh: undefined, parent });

  async function commandsOf(host: Host) {
    const step = host.step("step", work);
    const commands = [step.command, host.cleanup(step, "cleanup", work).command];
    return valueOf(commands.map((each) => pulumi.all([each.create, each.delete]).apply((all) => all.map(Boolean))));
  }

  it("has steps that never delete, and a cleanup that claims the host when it is created", async () => {
    expect(await commandsOf(hostNamed("online"))).toEqual([
      [true, false],
      [true, true],
    ]);
  });

  it("has nothing to dial for while it is offline", async () => {
    expect(await commandsOf(hostNamed("offline", { offline: true }))).toEqual(Array(2).fill([false, false]));
  });

  it("gives a rebuilt machine other input, so that its steps run again", async () => {
    const inputOn = (instanceId: string) =>
      valueOf(hostNamed("a", { instanceId }).step(instanceId, work).command.stdin);
    expect(await inputOn("first")).not.toBe(await inputOn("second"));
  });

  it("makes a secret of a plain sudo password, and not of a step's answer", async () => {
    const { command, answer } = hostNamed("c", { ssh: { sudoPassword: "hidden" } }).step("step", work);
    expect([await pulumi.isSecret(command.stdin), await pulumi.isSecret(answer)]).toEqual([true, false]);
  });

  it("keeps a secret variable secret, and off the command line", async () => {
    const step = hostNamed("b").step("step", { ...work, variables: { key: pulumi.secret("hidden") } }).command;
    expect(await pulumi.isSecret(step.stdin)).toBe(true);
    expect(await valueOf(step.create)).not.toContain("hidden");
  });
});
