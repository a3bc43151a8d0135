import { BlockList } from "node:net";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  addressAt,
  canonicalCidr,
  canonicalHost,
  cidrOf,
  comparableHost,
  contains,
  formatAddress,
  formatCidr,
  joinHostPort,
  overlaps,
  parseAddress,
  parseCidr,
  parseInterfaceAddress,
  sizeOf,
  specialUse,
  subnetAt,
} from "../../../packages/core/addresses";

const seeded = { seed: 1, numRuns: 300 };

describe("parsing", () => {
  it.each([
    ...["010.0.0.1", "10.1", "10.0.1", "0x0a.0.0.1", "167772161", "10.0.0.256", " 10.0.0.1", "10.0.0.1\n", ""],
    ...["fe80::1%eth0", "[::1]", "fd00::1x", "1:2:3:4::5:6:7:8", "::ffff:10.1", "::ffff:010.0.0.1"],
  ])("refuses the address %j, which tools read in different ways", (text) => {
    expect([parseAddress(text), parseInterfaceAddress(`${text}/32`)]).toEqual([undefined, undefined]);
  });

  it.each([
    ...["10.0.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/08", "10.0.0.0/24x", "10.0.0.1/24", "10.0.0.0/8/8"],
    ...["10/8", "10.0.0.0/255.0.0.0", "10.0.0.0/+8", "fd00::/129", "fd00::/8.5", "fd00::1/64"],
  ])("refuses the network %j", (text) => expect(parseCidr(text)).toBeUndefined());

  it.each([
    ["0.0.0.0/0", 2n ** 32n],
    ["10.0.0.0/30", 4n],
    ["10.0.0.0/31", 2n],
    ["255.255.255.255/32", 1n],
    ["::/0", 2n ** 128n],
    ["fd00::/127", 2n],
  ])("counts every address of %s", (text, size) => expect(sizeOf(cidrOf(text))).toBe(size));

  it("tells an interface's address from its network", () => {
    expect(parseInterfaceAddress("10.0.1.5/23")).toEqual({
      address: cidrOf("10.0.1.5"),
      network: { family: 4, first: 0x0a000000n, last: 0x0a0001ffn, prefixLength: 23 },
    });
  });

  it("throws for text that was thought to be checked", () => {
    expect(() => cidrOf("10.0.0.1/8")).toThrow('"10.0.0.1/8" is not a network or an address');
  });
});

describe("the spelling of IPv6, which states and hosts hold", () => {
  it.each([
    ["FD00:0:0:0001:0:0:0:0", "fd00:0:0:1::"],
    ["0:0:0:0:0:0:0:0", "::"],
    ["1:0:0:2:3:0:0:4", "1::2:3:0:0:4"],
    ["1::3:4:5:6:7:8", "1:0:3:4:5:6:7:8"],
    ["64:ff9b::192.0.2.1", "64:ff9b::c000:201"],
    ["::ffff:192.0.2.1", "::ffff:c000:201"],
    ["::192.0.2.1", "::ffff:c000:201"],
  ])("of %s is %s", (text, spelling) => expect(canonicalHost(text)).toBe(spelling));

  it("is that of a URL's host, wherever the zeros are", () => {
    const group = fc.oneof(fc.constant(0), fc.nat(0xffff)).map((value) => value.toString(16).padStart(4, "0"));
    const property = fc.property(fc.array(group, { minLength: 8, maxLength: 8 }), (groups) => {
      const text = groups.join(":");
      expect(`[${canonicalHost(text)}]`).toBe(new URL(`http://[${text}]`).hostname);
    });
    fc.assert(property, seeded);
  });
});

describe.each([
  { family: 4, bits: 32, type: "ipv4" },
  { family: 6, bits: 128, type: "ipv6" },
] as const)("any $type network", ({ family, bits, type }) => {
  const address = fc.bigInt(0n, (1n << BigInt(bits)) - 1n);
  const network = fc.tuple(address, fc.nat(bits)).map(([value, prefixLength]) => {
    const hostBits = (1n << BigInt(bits - prefixLength)) - 1n;
    return { family, first: value & ~hostBits, last: value | hostBits, prefixLength };
  });

  it("reads back as it was written", () => {
    for (const cidr of fc.sample(network, seeded)) expect(parseCidr(formatCidr(cidr))).toEqual(cidr);
  });

  it("ends where Node's own block list says", () => {
    const property = fc.property(network, (cidr) => {
      const list = new BlockList();
      list.addSubnet(addressAt(cidr, 0), cidr.prefixLength, type);
      for (const edge of [cidr.first - 1n, cidr.first, cidr.last, cidr.last + 1n]) {
        if (edge < 0n || edge >> BigInt(bits)) continue;
        const text = formatAddress(family, edge);
        expect(contains(cidr, cidrOf(text))).toBe(list.check(text, type));
      }
    });
    fc.assert(property, seeded);
  });

  it("is cut into slices that fill it and do not overlap", () => {
    const property = fc.property(network, (cidr) => {
      fc.pre(cidr.prefixLength < bits);
      const [low, high] = [subnetAt(cidr, cidr.prefixLength + 1, 0), subnetAt(cidr, cidr.prefixLength + 1, 1)];
      expect([contains(cidr, low), contains(cidr, high), overlaps(low, high)]).toEqual([true, true, false]);
      expect(sizeOf(low) + sizeOf(high)).toBe(sizeOf(cidr));
    });
    fc.assert(property, seeded);
  });
});

it("gives a network one spelling, and leaves malformed text for the checks", () => {
  expect(["FD00:0::/48", "10.0.0.1/8"].map(canonicalCidr)).toEqual(["fd00::/48", "10.0.0.1/8"]);
});

it("keeps a name's last dot for dialling, and drops it for comparing", () => {
  const hosts = ["Gate.Example.com.", "FD00:0::1"];
  expect(hosts.map(canonicalHost)).toEqual(["gate.example.com.", "fd00::1"]);
  expect(hosts.map(comparableHost)).toEqual(["gate.example.com", "fd00::1"]);
});

it("lets a slice past the last address overlap nothing", () => {
  expect(overlaps(subnetAt(cidrOf("255.255.0.0/16"), 24, 256), cidrOf("0.0.0.0/0"))).toBe(false);
});

it("never mixes the families", () => {
  const [all4, all6] = [cidrOf("0.0.0.0/0"), cidrOf("::/0")];
  expect([overlaps(all4, all6), contains(all6, all4)]).toEqual([false, false]);
});

it.each([
  ["127.0.0.53", "the loopback range 127.0.0.0/8"],
  ["169.0.0.0/8", "the link-local range 169.254.0.0/16"],
  ["::ffff:192.0.2.1", "the IPv4-mapped range ::ffff:0:0/96"],
  ["ff02::1", "the multicast range ff00::/8"],
  ["100.64.0.0/10", undefined],
  ["240.0.0.0/8", undefined],
  ["fd00::/8", undefined],
])("the special use of %s is %s", (text, use) => expect(specialUse(cidrOf(text))).toBe(use));

it("puts brackets around an IPv6 host alone", () => {
  expect([joinHostPort("fd00::1", 443), joinHostPort("example.com", 443)]).toEqual([
    "[fd00::1]:443",
    "example.com:443",
  ]);
});
