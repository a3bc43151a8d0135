import { output } from "@pulumi/pulumi";
import { describe, expect, it } from "vitest";
import { checkHosts } from "../../../packages/core/host-rules";
import { type HostArgs, hostFacts, mergeSsh, type SshArgs } from "../../../packages/core/hosts";
import { formatFinding, Report } from "../../../packages/core/report";

it("lets a node override the shared login key by key, but not with undefined", () => {
  expect(mergeSsh({ user: "admin", port: 22 }, { user: undefined, port: 2222 })).toEqual({ user: "admin", port: 2222 });
});

it("tells of a login without its values, and knows that a bastion inherits the password", () => {
  const facts = hostFacts({ hostKey: "the key" }, { password: "the password", proxy: { host: "bastion" } });
  expect(facts).toEqual({
    hostKeyPinned: true,
    passwordLogin: true,
    offline: false,
    proxy: { hostKeyPinned: false, passwordLogin: true },
  });
});

describe("two nodes on one machine", () => {
  function problemsOf(nodes: Record<string, Partial<HostArgs>>, shared?: SshArgs): string[] {
    const report = new Report();
    checkHosts(nodes, shared, report);
    return report.problems.map(formatFinding);
  }

  it("are refused, however the name and the port are written", () => {
    const nodes = { a: { host: "one.example.com" }, b: { host: "ONE.example.com", ssh: { port: 22 } } };
    expect(problemsOf(nodes)).toEqual([expect.stringMatching(/^nodes\.a\.host: is also the host of b\./)]);
  });

  it("are refused, however the address is written", () => {
    expect(problemsOf({ a: { host: "2001:db8::1" }, b: { host: "2001:DB8:0:0::01" } })).toHaveLength(1);
    expect(problemsOf({ a: { host: "one.example.com" }, b: { host: "one.example.com." } })).toHaveLength(1);
  });

  it("are not seen behind other ports or bastions, or where there is no address yet", () => {
    const host = "192.0.2.1";
    expect(problemsOf({ a: { host }, b: { host, ssh: { port: 22 } } }, { port: 2201 })).toEqual([]);
    expect(problemsOf({ a: { host }, b: { host, ssh: { proxy: { host: "bastion" } } } })).toEqual([]);
    expect(problemsOf({ a: { host: output("a") }, b: { host: output("b") }, c: {}, d: {} })).toEqual([]);
  });
});
