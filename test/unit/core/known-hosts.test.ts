import { createHmac } from "node:crypto";
import { output } from "@pulumi/pulumi";
import { describe, expect, it } from "vitest";
import { checkHosts } from "../../../packages/core/host-rules";
import type { HostArgs, SshArgs } from "../../../packages/core/hosts";
import { knownHostsRule, pinOf, type Server } from "../../../packages/core/pins";
import { formatFinding, Report } from "../../../packages/core/report";

function keyOf(type: string, content: string): string {
  const fields = [type, content].flatMap((field) => [Buffer.from([0, 0, 0, field.length]), Buffer.from(field)]);
  return `${type} ${Buffer.concat(fields).toString("base64")}`;
}

const [key, other] = [keyOf("ssh-ed25519", "one"), keyOf("ssh-ed25519", "two")];
const [ecdsa, rsa] = [keyOf("ecdsa-sha2-nistp256", "three"), keyOf("ssh-rsa", "four")];
const hashed = (name: string) => `|1|${btoa("salt")}|${createHmac("sha1", "salt").update(name).digest("base64")}`;
const host = "a.example";

describe("a known_hosts file", () => {
  it("may have 4 MiB, and no more", () => {
    const faultAt = (length: number) => knownHostsRule.safeParse(`a ${key} `.padEnd(length, "x")).error?.message;
    expect([faultAt(2 ** 22), faultAt(2 ** 22 + 1)]).toEqual([undefined, expect.stringContaining("4 MiB, the limit")]);
  });

  it.each<[string, string, Partial<Server>?]>([
    ["a name in a list", `b.example,a.example,192.0.2.1 ${key} a comment`],
    ["a hashed name", `${hashed("b.example")} ${other}\n${hashed(host)} ${key}`, { host: "A.Example." }],
    ["a hashed port", `${hashed(host)} ${other}\n${hashed("[a.example]:2222")} ${key}`, { port: 2222 }],
    ["a port", `[a.example]:2222 ${key}\n[a.example]:222 ${other}\na.example ${other}`, { port: 2222 }],
    ["port 22 spelled out", `[a.example]:22 ${key}`],
    ["another letter case", `A.EXAMPLE ${key}`],
    ["IPv6 in another spelling", `2001:DB8:0::01 ${key}`, { host: "2001:db8::0:1" }],
    ["IPv6 with a port", `${hashed("[2001:db8::1]:2222")} ${key}`, { host: "2001:DB8:0::1", port: 2222 }],
    ["wildcards", `?.Ex* ${key}\n??.example ${other}`],
    ["a wildcard with a port", `[*.example]:2222 ${key}`, { port: 2222 }],
    ["a wildcard that has to try again", `*a*e ${key}\n*a*a*a ${other}`],
    ["a key beside many wildcards", `${"*a".repeat(30)}b ${other}\n* ${key}`, { host: "a".repeat(60) }],
    ["a negation", `*.example,!b.example ${key}\n*.example,!a.* ${other}`],
    ["its name before a wildcard", `a.example ${key}\n* ${other}`],
    ["the best of several types", `a.example ${rsa}\na.example ${key}\na.example ${ecdsa}`],
    ["the same key twice", `a.example ${key}\n${hashed(host)} ${key} again`],
    ["a key beside a revoked one", `a.example ${key}\na.example ${other}\n@revoked * ${other}`],
    ["a key beside an authority", `a.example ${key}\n@cert-authority a.example ${other}`],
    ["a file from Windows", `\uFEFFa.example\t${key}\r\n\r\n  # a.example ${other}\r\n`],
    [
      "a key among damaged lines",
      `nonsense\n|1|x\n@revoked\n([ ${other}\n(* ${other}\na.example ${key}\na.example ssh-ed25519 AAAA`,
    ],
    ["hostKey, whatever it says", `a.example ${other}`, { hostKey: key }],
    ["hostKey, where it lacks the host", "", { hostKey: key }],
  ])("pins by %s", (_, text, server) => {
    expect(pinOf(text, { host, ...server })).toEqual({ hostKey: key });
  });

  it.each<[string, string, string, Partial<Server>?]>([
    [`a.example ${rsa}`, rsa, "only an RSA key for a.example"],
    [`a.example ${other}\na.example ${key}`, key, "different ssh-ed25519 keys for a.example (lines 1 and 2)"],
    [`a.example ${key}`, key, "no key for [a.example]:2222, so the one for port 22", { port: 2222 }],
  ])("warns of a pin that may not hold: %#", (text, hostKey, warning, server) => {
    expect(pinOf(text, { host, ...server })).toEqual({ hostKey, warning: expect.stringContaining(warning) as string });
  });

  it.each<[string, string, Partial<Server>?]>([
    [`aXexample,a.example.org,[a.example]:2222 ${key}\na?example? ${key}`, "has no key for a.example. "],
    [`*,!a.example ${key}`, "has no key for a.example. "],
    [`b.example ${key}`, "`ssh-keyscan -p 2222 a.example`", { port: 2222 }],
    [`@revoked *.example ${key}\na.example ${key}`, "only a key that is @revoked (line 2)"],
    [`@revoked a.example ${key}\n[a.example]:2222 ${key}`, "only a key that is @revoked", { port: 2222 }],
    [`@revoked * ${key}`, "its hostKey is @revoked in ssh.knownHosts (line 1)", { hostKey: `${key} root@a\n` }],
    [`@cert-authority * ${key}`, "only a @cert-authority, and the command provider cannot check certificates (line 1)"],
    [`\na.example ${key.slice(0, -4)}`, "only a key that is damaged, or is not Ed25519, ECDSA or RSA (line 2)"],
    [`a.example ${keyOf("ssh-dss", "five")}`, "is not Ed25519, ECDSA or RSA"],
  ])("says why it pins nothing: %#", (text, problem, server) => {
    expect(pinOf(text, { host, ...server })).toEqual({ problem: expect.stringContaining(problem) as string });
  });

  it("is told from its path, a bare key and UTF-16", () => {
    const faultOf = (text: string) => knownHostsRule.safeParse(text).error?.issues[0]?.message;
    expect([faultOf("~/.ssh/known_hosts"), faultOf(key)]).toEqual(
      Array(2).fill(expect.stringContaining("not its path")),
    );
    expect(faultOf(Buffer.from(`a ${key}`, "utf16le").toString())).toContain("Save it as UTF-8");
    expect([faultOf(`a ${key}\nnonsense`), faultOf("# none yet\n")]).toEqual([undefined, undefined]);
  });
});

describe("the check of the args", () => {
  function pathsAtFault(nodes: Record<string, Partial<HostArgs>>, shared: SshArgs): string[] {
    const report = new Report();
    checkHosts(nodes, shared, report);
    return report.problems.map((problem) => formatFinding(problem).replace(/: ssh.knownHosts has no key.*/, ""));
  }
  const knownHosts = `a.example ${key}`;

  it("names every node that the file lacks, and a shared bastion once", () => {
    const nodes = { a: { host }, b: { host: "b" }, c: { host: "c", ssh: { proxy: { host: "own" } } } };
    expect(pathsAtFault(nodes, { knownHosts, proxy: { host: "shared" } })).toEqual([
      "ssh.proxy.host",
      "nodes.b.host",
      "nodes.c.host",
      "nodes.c.ssh.proxy.host",
    ]);
  });

  it("passes a node that is offline, has no host, is not known yet, or has a file of its own", () => {
    const own = { host: "e", ssh: { knownHosts: `e ${other}` } };
    const nodes = { b: { host: "b", offline: true }, c: {}, d: { host: output("d") }, e: own };
    expect(pathsAtFault(nodes, { knownHosts })).toEqual([]);
  });
});
