import { describe, expect, it } from "vitest";
import type { z } from "zod";
import { cniPluginsShape } from "../../../packages/core/cni-plugins";
import * as fields from "../../../packages/core/fields";
import { hostKeyRule, loginRules } from "../../../packages/core/hosts";

const hostKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA+/";

describe.each<[name: string, rule: z.ZodType, good: unknown[], bad: unknown[]]>([
  ["port", fields.port, [1, 65535], [0, 65536, 22.5, "22", NaN]],
  ["nonEmptyText", fields.nonEmptyText, ["0"], ["", " \n"]],
  ["cidr", fields.cidr(), ["10.0.0.0/8", "fd00::/48"], ["10.0.0.0", "10.0.0.1/8"]],
  ["cidr(6)", fields.cidr(6), ["fd00::/48"], ["10.0.0.0/8"]],
  ["ipAddress(4)", fields.ipAddress(4), ["192.0.2.1"], ["::1", "192.0.2.1/32", "example.com"]],
  [
    "hostAddress",
    fields.hostAddress,
    ["192.0.2.1", "2001:db8::1", "node1", "1a.example.com.", "my_host"],
    ["192.0.2", "192.0.2.300", "root@a", "a:22", "[::1]", "-oProxyCommand", "a..b", "a\n", "a".repeat(64), ""],
  ],
  ["dnsLabel", fields.dnsLabel, ["a", "0-a", "a".repeat(63)], ["A", "a.b", "a-", "a".repeat(64)]],
  ["dnsSubdomain", fields.dnsSubdomain, ["a.b-c.d", "a".repeat(253)], ["a_b", "a.", ".a", "a".repeat(254)]],
  ["interfaceName", fields.interfaceName, ["eno2.100", "a".repeat(15)], ["a".repeat(16), "-a", "a/b", "a b", "a:1"]],
  [
    "absolutePath",
    fields.absolutePath,
    ["/opt/cni/bin", "/etc/cni/net.d/", "/a/.b"],
    ["/", "a/b", "/a/../b", "/a/.", "/a//b", "/a b", "/a/$HOME", "/a\n"],
  ],
  [
    "hostKey",
    hostKeyRule,
    [hostKey, `${hostKey} root@a\r\n`],
    [`a ${hostKey}`, "SHA256:abc", `${hostKey}\n${hostKey}`],
  ],
  [
    "cniPlugins",
    cniPluginsShape,
    [
      { version: "v1.10.0" },
      { version: "1.9.0-rc.1", url: "http://mirror/{arch}.tgz", sha256: { arm64: "0".repeat(64) } },
    ],
    [
      {},
      { version: "../1.10.0" },
      { version: "1.10.0", url: "https://me:secret@mirror/a.tgz" },
      { version: "1.10.0", sha256: { x86_64: "0".repeat(64) } },
      { version: "1.10.0", sha256: { amd64: "0" } },
    ],
  ],
  ["user", loginRules.user, ["admin", "CORP\\a.b", "a@example.com"], ["", "a b", "a;b"]],
  ["privateKey", loginRules.privateKey, ["-----BEGIN OPENSSH PRIVATE KEY-----"], ["~/.ssh/id_ed25519", hostKey]],
])("%s", (_, rule, good, bad) => {
  it("takes the good values and no others", () => {
    expect([...good, ...bad].filter((value) => rule.safeParse(value).success)).toEqual(good);
  });
});

it("offers the network that was meant", () => {
  expect(fields.cidr().safeParse("10.1.2.3/16").error?.issues[0]?.message).toContain("Did you mean 10.1.0.0/16?");
});
