import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatFinding, InvalidArgsError } from "../../../packages/core/report";
import { withValueAt } from "../../../packages/core/shape";
import type { KubenetMeshArgs } from "../../../packages/kubenet";
import { checkKubenet } from "../../../packages/kubenet/rules";
import { planKubenet } from "../../../packages/kubenet/plan";
import { checkRoster } from "../../../packages/kubenet/plan/roster";
import { roleCluster } from "./meshes";

type Edits = Record<string, unknown>;

const edited = (edits: Edits) =>
  Object.entries(edits).reduce<unknown>(
    (args, [path, value]) => withValueAt(args, path.split("."), value),
    roleCluster,
  ) as KubenetMeshArgs;

const problemsOf = (edits: Edits) => checkKubenet(edited(edits)).report.problems.map(formatFinding);

const key = `${"A".repeat(43)}=`;
const hidden = { "nodes.master.behindNat": true, "nodes.dione.behindNat": true };

describe("the checks", () => {
  it("accept the Ansible role's cluster, with its Services and its zone inside the pod range", () => {
    expect(checkKubenet(roleCluster).report).toMatchObject({ problems: [], warnings: [] });
    expect(problemsOf({ "nodes.master.index": 190 })).toEqual([]);
  });

  it.each<Edits>([
    { tunnelCidr: "172.19.0.0/24", "nodes.master.podCidr": "172.18.0.0/24" },
    { tunnelCidr: "172.18.190.0/24", "nodes.master.podCidr": "172.18.0.0/22" },
    { tunnelCidr: "172.19.0.0/16", "nodes.master.podCidr": "172.18.0.0/29", "nodes.master.index": 4000 },
    { tunnelCidr: "172.19.0.0/24", serviceCidr: "172.18.0.0/24" },
    { "nodes.master.podCidr": "172.18.101.0/24", "nodes.dione.podCidr": "172.18.100.0/24" },
    { podCidrV6: "fd00:18::/56", tunnelCidrV6: "fd00:19::/64", "nodes.master.podCidrV6": "fd00:18::/64" },
    {
      podCidr: "10.1.0.0/24",
      tunnelCidr: "10.2.0.0/30",
      zones: undefined,
      nodes: { a: { index: 1, host: "a", podCidr: "10.1.0.0/26" } },
    },
  ])("accept subnets that the args name: %j", (edits) => {
    expect(problemsOf(edits)).toEqual([]);
  });

  it.each<[Edits, string]>([
    [{ "nodes.master.podCidr": "172.18.0.0/24" }, "overlaps the tunnel network 172.18.0.0/24. Set tunnelCidr"],
    [{ "nodes.master.podCidr": "172.19.0.0/24" }, "must be a part of the mesh's podCidr (172.18.0.0/16)"],
    [{ "nodes.master.podCidr": "172.18.7.0/30" }, "has no room for pods. Use a /29 or wider"],
    [{ "nodes.master.podCidr": "172.18.7.1/24" }, "has host bits set"],
    [
      { "nodes.master.podCidr": "172.18.101.0/25" },
      "the pods of dione (index 101, 172.18.101.0/24). Give dione another",
    ],
    [
      { "nodes.master.podCidr": "172.18.8.0/22", "nodes.dione.podCidr": "172.18.9.0/24" },
      "nodes.master.podCidr: 172.18.8.0/22 overlaps the pods of dione (172.18.9.0/24)",
    ],
    [{ "nodes.master.podCidr": "172.18.200.0/24" }, "overlaps the pods of master (172.18.200.0/24). Move the range."],
    [{ "nodes.master.podCidrV6": "fd00:18:0:1::/64" }, "the mesh has no IPv6"],
    [{ podCidrV6: "fd00:18::/56", "nodes.master.podCidrV6": "fd00:18::/64" }, "Set tunnelCidrV6"],
    [{ tunnelCidrV6: "fd00:19::/64" }, "the mesh has no IPv6"],
    [{ tunnelCidr: "172.18.100.0/24" }, "tunnelCidr: 172.18.100.0/24 overlaps the pods of master"],
    [{ tunnelCidr: "172.18.192.0/24" }, "overlaps tunnelCidr (172.18.192.0/24)"],
    [{ tunnelCidr: "172.19.0.0/25", "nodes.master.index": 127 }, "Use 1 to 126, or widen tunnelCidr"],
    [{ tunnelCidr: "169.254.0.0/24" }, "overlaps the link-local range"],
    [{ tunnelCidr: "172.19.0.0/24", "nodes.master.host": "172.19.0.9" }, "would swallow the SSH path"],
    [{ tunnelCidr: "172.19.0.0/24", "nodes.master.routes": ["172.19.0.0/16"] }, "overlaps tunnelCidr"],
    [{ "nodes.master.relays": ["dione", "helen"] }, 'nodes.master.relays[1]: "helen" is not a node. Did you mean'],
    [{ "nodes.master.relays": ["dione", "dione"] }, 'relays[1]: "dione" is in the list already'],
    [{ "nodes.master.relays": ["dione", "master"] }, 'relays[1]: "master" is the node itself'],
    [{ ...hidden, "nodes.master.relays": ["helene", "dione"] }, 'relays[1]: "dione" is behindNat'],
    [{ ...hidden, "nodes.master.relays": [] }, "are both behindNat"],
    [
      { "nodes.master.relays": ["dione"], "nodes.master.relay": "helene" },
      "has relay and relays, which exclude each other",
    ],
    [{ tunnelCidr: "172.19.0.0" }, "tunnelCidr: "],
    [{ podCidr: "172.18.0.1/16" }, 'podCidr: "172.18.0.1/16" has host bits set. Did you mean 172.18.0.0/16?'],
    [
      { "nodes.dione.endpoint": "gate.example.com.", "nodes.helene.endpoint": "Gate.example.com" },
      "gate.example.com.:51820 is also where helene would be dialled",
    ],
    [{ podCidr: "172.018.0.0/16" }, "is not an IPv4 network"],
    [{ podCidr: "fd00::/48" }, "is not an IPv4 network"],
    [{ podCidr: "127.0.0.0/16" }, "overlaps the loopback range"],
    [{ podCidr: "172.18.0.0/24" }, "has no room for two /24 slices"],
    [{ podCidrV6: "fd00:18::/64" }, "has no room for two /64 slices"],
    [{ nodePrefixLength: 30 }, "from 8 to 29"],
    [{ nodes: {}, zones: undefined }, "nodes: is empty"],
    [{ "nodes.master.index": 0 }, "nodes.master.index: 0 is out of range"],
    [{ "nodes.master.index": 1.5 }, "Give a whole number"],
    [{ "nodes.master.index": 101 }, "101 is also the index of nodes.master"],
    [{ "nodes.master.index": 191 }, "172.18.191.0/24 overlaps the pods of master (index 191"],
    [{ "nodes.master.index": 200 }, "serviceCidr: 172.18.192.0/18 overlaps the pods of master"],
    [{ "nodes.master.index": 256 }, "256 is past the last /24 slice of podCidr. Use 1 to 254"],
    [{ "nodes.master.index": 255, serviceCidr: undefined }, "255 is past the last host of the tunnel network"],
    [{ serviceCidr: "172.18.0.128/25" }, "overlaps the tunnel network 172.18.0.0/24"],
    [{ serviceCidrV6: "fd00:99::/112" }, "the mesh has no IPv6"],
    [{ "zones.encoder.transferCidr": "172.18.200.0/24" }, "overlaps serviceCidr (172.18.192.0/18)"],
    [
      { "zones.encoder.transferCidr": "10.9.0.0/25", "nodes.dione.index": 127 },
      "has no host number 127, the index of dione. Use a /24",
    ],
    [{ "zones.encoder.interfaces.dion": "eno2" }, '"dion" is not a node. Did you mean "dione"?'],
    [{ "zones.encoder.interfaces.dione": "eno2; reboot" }, "is not an interface name"],
    [{ "zones.encoder.interfaces.dione": "kube-wg0" }, "cannot carry a zone"],
    [
      { "zones.spare": { transferCidr: "10.9.0.0/24", interfaces: { dione: "eno3", helene: "eno3" } } },
      "dione and helene share the zones encoder and spare",
    ],
    [{ "nodes.a b": { index: 1, host: "a" } }, 'nodes["a b"]: this name is not valid'],
    [{ "nodes.master.host": "192.0.2.101" }, "is also the host of master"],
    [{ "nodes.master.host": "172.18.5.5" }, "would swallow the SSH path"],
    [{ "nodes.master.endpoint": "192.0.2.1:51820" }, "Give it bare"],
    [{ "nodes.master.endpoint": "127.0.0.1" }, "lies in the loopback range"],
    [
      { "nodes.master.endpoint": "2001:DB8:0::1", "nodes.dione.endpoint": "2001:db8::1" },
      "[2001:db8::1]:51820 is also where master",
    ],
    [{ "nodes.master.endpointPort": 65536 }, "from 1 to 65535"],
    [
      { "nodes.master.behindNat": true, "nodes.master.endpoint": "a.example" },
      "With a forwarded port, remove behindNat",
    ],
    [{ "nodes.master.behindNat": true, keepaliveSeconds: 0 }, "keepaliveSeconds: 0 lets the way"],
    [{ "nodes.master.behindnat": true }, 'Did you mean "behindNat"?'],
    [hidden, "dione and master are both behindNat"],
    [{ ...hidden, "nodes.dione.relay": "master" }, '"master" is behindNat, so nobody can dial it'],
    [{ "nodes.dione.relay": "dione" }, "is the node itself"],
    [
      { "nodes.dione.behindNat": true, "nodes.helene.behindNat": true, "zones.encoder.fallback": true },
      "have no tunnel to fall back on",
    ],
    [{ "nodes.dione.siteEndpoint": "10.0.0.1" }, "has no use without a site"],
    [{ "nodes.dione.routes": ["0.0.0.0/0"] }, "overlaps the unspecified range"],
    [{ "nodes.dione.routes": ["172.18.7.0/24"] }, "overlaps podCidr"],
    [
      { "nodes.dione.routes": ["10.7.0.0/16"], "nodes.helene.routes": ["10.7.1.0/24"] },
      "overlaps nodes.dione.routes (10.7.0.0/16)",
    ],
    [{ "nodes.dione.routes": ["192.0.2.100/32"] }, "nodes.master.host: 192.0.2.100 lies in nodes.dione.routes"],
    [{ "nodes.dione.routes": ["192.0.2.101/32"] }, "nodes.dione.host: 192.0.2.101 lies in nodes.dione.routes"],
    [
      { "nodes.dione.routes": ["10.7.0.0/24"], "nodes.master.endpoint": "10.7.0.1" },
      "would swallow the tunnel's own packets",
    ],
    [
      { "zones.encoder.transferCidr": "192.0.2.0/24", "nodes.dione.index": 100, "nodes.master.index": 7 },
      "would give dione the address 192.0.2.100, which master has",
    ],
    [{ externalPeers: { laptop: { index: 101, publicKey: key } } }, "is also the index of externalPeers.laptop"],
    [{ externalPeers: { laptop: { index: 1, publicKey: "abc" } } }, "is not a WireGuard public key"],
    [{ externalPeers: { dione: { index: 1, publicKey: key } } }, "has the name of a node"],
    [{ externalPeers: { a: { index: 1, publicKey: key }, b: { index: 2, publicKey: key } } }, "is also the key of b"],
    [{ podCidrV6: "fd00:18::/48", mtu: 1200 }, "too small for IPv6"],
    [{ cniConfigDir: "/etc/../x y" }, "is not a plain absolute path"],
    [{ adopt: true, "nodes.dione.leaveToAnsible": true, tunnelCidr: "172.19.0.0/24" }, "knows nothing of tunnelCidr"],
    [{ "nodes.dione.leaveToAnsible": true }, "Set adopt to true"],
    [{ adopt: true, "nodes.dione.leaveToAnsible": true, usePresharedKey: true }, "knows nothing of usePresharedKey"],
  ])("find the one problem of %j", (edits, expected) => {
    expect(problemsOf(edits)).toEqual([expect.stringContaining(expected)]);
  });

  it.each<Edits>([
    { ...hidden, "nodes.dione.relay": "helene" },
    { ...hidden, "nodes.dione.site": "hq", "nodes.master.site": "hq" },
    { "nodes.dione.behindNat": true, "nodes.helene.behindNat": true },
    { "nodes.dione.behindNat": true, "nodes.dione.routes": ["192.0.2.101/32"] },
    { "nodes.dione.endpoint": "a.example", "nodes.helene.endpoint": "a.example", "nodes.helene.endpointPort": 51821 },
    { "zones.encoder.transferCidr": "192.0.2.0/24" },
  ])("accept %j", (edits) => {
    expect(problemsOf(edits)).toEqual([]);
  });

  it.each<[Edits, string]>([
    [{ externalPeers: { laptop: { index: 200, publicKey: key } } }, 'lower index. Set relay to "master"'],
    [{ masquerade: false, "nodes.dione.routes": ["10.7.0.0/24"] }, "only if their devices route podCidr"],
    [
      {
        "nodes.x": { index: 1, host: "x", behindNat: true, relay: "master" },
        "nodes.y": { index: 2, host: "y", behindNat: true, relays: ["dione", "master"] },
      },
      "nodes.y.relays: gives no standby to its pairs with x",
    ],
  ])("accept %j with a warning", (edits, expected) => {
    const { problems, warnings } = checkKubenet(edited(edits)).report;
    expect([problems, warnings.map(formatFinding)]).toEqual([[], [expect.stringContaining(expected)]]);
  });

  it("list problems of every kind at once, and show no credential", () => {
    const args = edited({
      mtu: "big",
      podcidr: "x",
      "nodes.master.index": 101,
      "zones.encoder.transferCidr": "10.9/24",
      ssh: { privateKey: "hunter2", passwd: "hunter2" },
    });
    expect(() => planKubenet(args)).toThrow(InvalidArgsError);
    expect(() => planKubenet(args)).toThrow(/^KubenetMesh has 6 problems:(?![^]*hunter2)/);
  });

  it("take 1,000 nodes, and refuse more before looking at them", () => {
    const nodes = (count: number) =>
      Object.fromEntries(Array.from({ length: count }, (_, i) => [`n${i}`, { index: i + 1, host: `n${i}` }]));
    expect(checkKubenet({ podCidr: "10.0.0.0/12", nodePrefixLength: 22, nodes: nodes(1000) }).report.problems).toEqual(
      [],
    );
    expect(problemsOf({ nodes: nodes(1001) })).toEqual([
      "nodes: has 1001 entries, and the limit is 1000. Split the cluster.",
    ]);
  });

  it("report any value in any place, and never throw", () => {
    const paths = [
      "podCidr",
      "nodePrefixLength",
      "podCidrV6",
      "ssh",
      "nodes",
      "nodes.dione",
      "nodes.dione.index",
      "nodes.dione.routes",
      "nodes.dione.relay",
      "zones",
      "zones.encoder.interfaces",
      "externalPeers",
    ];
    const edits = fc.dictionary(fc.constantFrom(...paths), fc.anything({ maxDepth: 2 }), { maxKeys: 3 });
    fc.assert(
      fc.property(edits, (drawn) => {
        const { spec, report } = checkKubenet(edited(drawn));
        expect(spec === undefined).toBe(report.problems.length > 0);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it("hold the addresses that hosts report to the same rules", () => {
    const roster = {
      dione: { publicKey: "a", endpoint: "10.0.2.15" },
      helene: { publicKey: "b", endpoint: "10.0.2.15" },
    };
    expect(checkRoster(planKubenet(roleCluster).spec, roster).problems.map(formatFinding)).toEqual([
      expect.stringContaining("10.0.2.15:51820 is also where helene would be dialled"),
    ]);
  });
});
