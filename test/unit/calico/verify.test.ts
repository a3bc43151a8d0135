import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { planCalico } from "../../../packages/calico/plan";
import { sessionsInTable } from "../../../packages/calico/rollout/sessions";
import { checkProbes, type Probe, ringOf } from "../../../packages/calico/rules/live/packets";
import * as bgp from "../../../packages/calico/rules/live/sessions";
import type { LiveNode } from "../../../packages/core/cluster/objects";
import { formatFinding, Report } from "../../../packages/core/report";

const podCidr = "10.233.64.0/18";
const specOf = (args: Partial<CalicoNetworkArgs> = {}) => planCalico({ version: "3.32.1", podCidr, ...args }).spec;

function findings(check: (report: Report) => void) {
  const report = new Report();
  check(report);
  return { problems: report.problems.map(formatFinding), warnings: report.warnings.map(formatFinding) };
}

describe("the probes", () => {
  const probe = (node: string, last: number, failures?: string): Probe => ({
    node,
    nodeAddress: `192.0.2.${last}`,
    addresses: [`10.233.64.${last}`],
    failures,
  });
  const problemsOf = (probes: Probe[], args?: Partial<CalicoNetworkArgs>) =>
    findings((report) => checkProbes(probes, specOf(args), report)).problems;
  const cutOff = [probe("a", 1, "lost 4 1450\n"), probe("b", 2, "unheard 4 1450\n"), probe("c", 3)];

  it("send once and receive once, and cross every split of the cluster", () => {
    const sides = fc.array(fc.boolean(), { minLength: 2, maxLength: 50 });
    const property = fc.property(sides, (isLeft) => {
      const ring = ringOf([...isLeft.keys()]);
      expect(ring.map(([, to]) => to).sort((a, b) => a - b)).toEqual([...isLeft.keys()]);
      expect(ring.some(([from, to]) => isLeft[from] !== isLeft[to])).toBe(new Set(isLeft).size === 2);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each<[string, Partial<CalicoNetworkArgs>]>([
    ["UDP 8472 (VXLAN)", { felix: { vxlanPort: 8472 } }],
    ["IP protocol 4 (IPIP) and TCP 179 (BGP)", { pools: { p: { cidr: podCidr, encapsulation: "ipip" } } }],
    ["packets with pods' own addresses and TCP 179 (BGP)", { pools: { p: { cidr: podCidr, encapsulation: "none" } } }],
    ["UDP 51820 (WireGuard)", { wireguard: true }],
  ])("name %s", (opening, args) => {
    expect(problemsOf(cutOff, args)).toEqual([
      `verify: no packet passes from 10.233.64.1 on a to 10.233.64.2 on b. Let ${opening} pass both ways between a (192.0.2.1) and b (192.0.2.2).`,
    ]);
  });

  it("take a firewall's refusal for no answer of the pod", () => {
    expect(problemsOf([probe("a", 1), probe("b", 2, "unheard 4 1450\n")])).toEqual([
      expect.stringContaining("no packet passes from 10.233.64.1 on a to 10.233.64.2 on b"),
    ]);
  });

  it("take a crash for no pass", () => {
    expect(problemsOf([probe("a", 1, "bash: not found"), probe("b", 2)])).toEqual([
      "verify: the probe pod on a gave no result: bash: not found",
    ]);
  });
});

describe("BGP sessions", () => {
  const node = (name: string, last: number, labels = {}): LiveNode => ({
    metadata: { name, labels, annotations: { "projectcalico.org/IPv4Address": `192.0.2.${last}/24` } },
  });
  const nodes = [node("a", 1, { rack: "x" }), node("b", 2), node("rr", 3, { "i-am-a-route-reflector": "true" })];
  const tor = { address: "2001:db8:0::FE", asNumber: 65000, nodeSelector: "rack == 'x'", required: true };
  const spec = specOf({
    podCidrV6: "fd00:10::/56",
    bgp: { peers: { tor } },
    nodes: { rr: { routeReflectorClusterId: "244.0.0.1" } },
  });
  const wanted = bgp.wantedSessions(spec, { tor: tor.address }, nodes);
  const session = (address: string, state = "Established", isMesh = false) => ({ address, state, isMesh });

  it("are wanted where the selectors say", () => {
    const addresses = [...wanted].map(([name, sessions]) => [name, sessions.map(({ address }) => address)]);
    expect(Object.fromEntries(addresses)).toEqual({ a: ["192.0.2.3", "2001:db8::fe"], b: ["192.0.2.3"], rr: [] });
  });

  it("are read from calicoctl's tables, with a port and with a reason", () => {
    const table = `
      | PEER ADDRESS | PEER TYPE | STATE | SINCE | INFO |
      | 192.0.2.2    | node-to-node mesh | up    | 10:01:02 | Established |
      | 192.0.2.9.port.1790 | global | start | 10:01:02 | Active Socket: Connection |
      |              |        |       |          | refused |
      | 2001:db8::fe:port:1790 | node specific | start | 2026-01-01 | Connect |`.replace(/^ +/gm, "");
    expect(sessionsInTable(table)).toEqual([
      session("192.0.2.2", "Established", true),
      session("192.0.2.9", "Active"),
      session("2001:db8::fe", "Connect"),
    ]);
  });

  it("that are required fail on a node that does not answer, and others warn", () => {
    const silent = (name: string) => [{ node: name, wanted: wanted.get(name) ?? [], answer: { silence: "why." } }];
    expect(findings((report) => bgp.checkSessions(silent("a"), spec, report)).problems).toEqual([
      "bgp.peers.tor: is required, but the BGP sessions of a are not known: why.",
    ]);
    expect(findings((report) => bgp.checkSessions(silent("b"), spec, report))).toEqual({
      problems: ["bgp.peers.tor: is required, but gives no running node a session. Correct its selectors."],
      warnings: ["verify: the BGP sessions of b are not known: why."],
    });
  });

  it("of hand-written peers can replace the mesh, but the mesh's own cannot", () => {
    const mesh = session("192.0.2.2", "Established", true);
    expect(bgp.lackWithoutMesh([mesh, session("192.0.2.9")], [], [4])).toBeUndefined();
    expect(bgp.lackWithoutMesh([mesh, session("192.0.2.9", "Active")], [], [4])).toBe("any IPv4 peer");
  });

  it("replace the mesh only in their own family", () => {
    const sessions = [session("192.0.2.9"), session("2001:db8::2", "Established", true)];
    expect(bgp.lackWithoutMesh(sessions, [], [4, 6])).toBe("any IPv6 peer");
    expect(bgp.lackWithoutMesh(sessions, [], [4])).toBeUndefined();
  });
});
