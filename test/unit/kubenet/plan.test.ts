import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cidrOf, contains, overlaps } from "../../../packages/core/addresses";
import { entryOf, mapRecord, pairsOf } from "../../../packages/core/records";
import type { KubenetMeshArgs } from "../../../packages/kubenet";
import { toDot, toMermaid } from "../../../packages/kubenet/plan/graph";
import { type KubenetPlan, planKubenet } from "../../../packages/kubenet/plan";
import { Views } from "../../../packages/kubenet/plan/view";
import { meshes, roleCluster } from "./meshes";

function forAllMeshes(check: (plan: KubenetPlan, args: KubenetMeshArgs) => void): void {
  fc.assert(
    fc.property(meshes, (args) => {
      check(planKubenet(args), args);
    }),
    { seed: 20_180_204, numRuns: 100 },
  );
}

/** The peer lines of a node's view. */
function peersIn(plan: KubenetPlan, node: string) {
  const roster = mapRecord({ ...plan.nodes, ...plan.externalPeers }, (_, name) => ({ publicKey: `key-of-${name}` }));
  const lines = new Views(plan, roster)
    .of(node)
    .split("\n")
    .filter((line) => line.startsWith("peer "));
  return lines.map((line) => {
    const [, name = "", , key, , relay = "", , zone, prefixes = ""] = line.split(" ");
    return { name, hasTunnel: key !== "-", relay, hasZone: zone !== "-", prefixes: prefixes.split(",") };
  });
}

describe("the plan", () => {
  // Running pods hold these addresses. No release may change them.
  it("gives the Ansible role's addresses", () => {
    const { nodes, tunnelCidr } = planKubenet(roleCluster);
    expect(tunnelCidr).toBe("172.18.0.0/24");
    expect(nodes.dione).toEqual({
      index: 101,
      podCidr: "172.18.101.0/24",
      tunnelAddress: "172.18.0.101",
      zones: { encoder: { interface: "eno2", address: "172.18.191.101" } },
      peers: { helene: { via: "zone", zone: "encoder" }, master: { via: "tunnel" } },
    });
  });

  it("cuts other slice sizes and IPv6 by the same index", () => {
    const args = {
      podCidr: "10.0.0.0/12",
      nodePrefixLength: 22,
      podCidrV6: "FD00:0018::/48",
      nodes: { a: { index: 1000, host: "a" } },
    };
    expect(planKubenet(args).nodes.a).toMatchObject({
      podCidr: "10.15.160.0/22",
      tunnelAddress: "10.0.3.232",
      podCidrV6: "fd00:18:0:3e8::/64",
      tunnelAddressV6: "fd00:18::3e8",
    });
  });

  it("follows the subnets that the args name, and leaves the other nodes their slices", () => {
    const plan = planKubenet({
      podCidr: "10.244.0.0/16",
      podCidrV6: "fd00:18::/56",
      tunnelCidr: "172.19.0.0/24",
      tunnelCidrV6: "FD00:19::/112",
      nodes: {
        a: { index: 7, host: "a", podCidr: "10.244.0.0/23", podCidrV6: "FD00:18::/64" },
        b: { index: 2, host: "b" },
      },
    });
    expect(plan).toMatchObject({
      tunnelCidr: "172.19.0.0/24",
      nodes: {
        a: {
          podCidr: "10.244.0.0/23",
          podCidrV6: "fd00:18::/64",
          tunnelAddress: "172.19.0.7",
          tunnelAddressV6: "fd00:19::7",
        },
        b: { podCidr: "10.244.2.0/24", podCidrV6: "fd00:18:0:2::/64", tunnelAddress: "172.19.0.2" },
      },
    });
    expect(toDot(plan)).toContain("10.244.0.0/23");
  });

  it("gives every pair a path, the same both ways", () => {
    forAllMeshes(({ nodes }) => {
      for (const [a, b] of pairsOf(Object.keys(nodes))) {
        expect(entryOf(entryOf(nodes, a).peers, b)).toEqual(entryOf(entryOf(nodes, b).peers, a));
      }
    });
  });

  it("allows no range to two peers, and none of a node's own to any", () => {
    forAllMeshes((plan) => {
      for (const [name, { podCidr, tunnelAddress }] of Object.entries(plan.nodes)) {
        const ranges = [podCidr, tunnelAddress, ...peersIn(plan, name).flatMap((peer) => peer.prefixes)].map(cidrOf);
        expect([...pairsOf(ranges)].filter(([a, b]) => overlaps(a, b))).toEqual([]);
        expect(contains(cidrOf(plan.spec.podCidr), cidrOf(podCidr))).toBe(true);
      }
    });
  });

  it("relays only through a node that has a direct path to both ends", () => {
    forAllMeshes((plan) => {
      for (const name of Object.keys(plan.nodes)) {
        for (const peer of peersIn(plan, name).filter(({ relay }) => relay !== "-")) {
          for (const relay of peer.relay.split(",")) {
            const ends = peersIn(plan, relay).filter((end) => [name, peer.name].includes(end.name));
            expect(ends.map((end) => end.relay === "-" && (end.hasTunnel || end.hasZone))).toEqual([true, true]);
          }
        }
      }
    });
  });

  it("takes a pair's relays from its lower index, and leaves those that are offline out of the views", () => {
    const nodes = {
      a: { index: 1, host: "a", offline: true },
      b: { index: 2, host: "b" },
      c: { index: 3, host: "c" },
      x: { index: 12, host: "x", behindNat: true, relay: "c" },
      y: { index: 11, host: "y", behindNat: true, relays: ["a", "c", "b"] },
    };
    const plan = planKubenet({ podCidr: "10.1.0.0/16", nodes });
    expect(plan.nodes.x?.peers.y).toEqual({ via: "relay", relay: "a", standby: ["c", "b"] });
    expect(toDot(plan)).toContain("relay a, else c, else b");
    expect(peersIn(plan, "x").find(({ name }) => name === "y")?.relay).toBe("c,b");
  });

  it("moves no other node when one is added", () => {
    forAllMeshes((before, args) => {
      const after = planKubenet({ ...args, nodes: { added: { index: 124, host: "added" }, ...args.nodes } });
      for (const [name, node] of Object.entries(before.nodes)) {
        expect(after.nodes[name]).toEqual({ ...node, peers: { ...node.peers, added: { via: "tunnel" } } });
      }
    });
  });

  it("moves no other node or pair when one changes", () => {
    forAllMeshes((before, args) => {
      const [changed = "", ...others] = Object.keys(args.nodes);
      const node = {
        ...entryOf(args.nodes, changed),
        index: 123,
        behindNat: false,
        keyVersion: 2,
        site: "north",
        routes: [],
      };
      const after = planKubenet({ ...args, nodes: { ...args.nodes, [changed]: node } });
      const withoutChanged = ({ nodes }: KubenetPlan) =>
        others.map((name) => ({ ...nodes[name], peers: { ...nodes[name]?.peers, [changed]: undefined } }));
      expect(withoutChanged(after)).toEqual(withoutChanged(before));
    });
  });

  it("does not depend on the order of the args", () => {
    const reversed = (value: unknown): unknown =>
      typeof value !== "object" || value === null || Array.isArray(value)
        ? value
        : Object.fromEntries(
            Object.entries(value)
              .reverse()
              .map(([key, field]) => [key, reversed(field)]),
          );
    forAllMeshes((plan, args) =>
      expect(JSON.stringify(planKubenet(reversed(args) as KubenetMeshArgs))).toBe(JSON.stringify(plan)),
    );
  });

  it("takes names that JavaScript objects already have", () => {
    const nodes = { constructor: { index: 1, host: "a" }, toString: { index: 2, host: "b" } };
    expect(peersIn(planKubenet({ podCidr: "10.1.0.0/16", nodes }), "constructor").map(({ name }) => name)).toEqual([
      "toString",
    ]);
  });
});

describe("the graph", () => {
  it("draws each pair's path, LANs and external peers, and keeps names as text", () => {
    const plan = planKubenet({
      ...roleCluster,
      nodes: {
        ...roleCluster.nodes,
        end: { index: 1, host: "a", behindNat: true, relay: "master", routes: ["10.7.0.0/24"] },
        a__b: { index: 2, host: "b", behindNat: true },
      },
      externalPeers: { laptop: { index: 200, publicKey: `${"A".repeat(43)}=` } },
    });
    const mermaid = toMermaid(plan);
    expect(mermaid).toContain('v0["a#95;#95;b<br/>172.18.2.0/24<br/>behind NAT"]');
    expect(mermaid.split("\n").filter((line) => !/^(flowchart LR| {2}v\d+)/.test(line))).toEqual([]);
    for (const edge of ['v1 ===|"zone encoder"| v3', 'v0 -.-|"relay master"| v2', '|"LAN"|', '|"external"| v4'])
      expect(mermaid).toContain(edge);
    expect(toDot(plan).match(/ -- /g)).toHaveLength(10 + 2);
  });

  it("grows with the nodes of a large mesh, not with its pairs", () => {
    const nodes = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`n${i}`, { index: i + 1, host: `n${i}` }]));
    expect(toDot(planKubenet({ podCidr: "10.1.0.0/16", nodes })).match(/ -- /g)).toHaveLength(100);
  });
});
